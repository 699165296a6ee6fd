#ifndef LOWBIT_OPS_ANTI_QUANTIZE_OP_H_
#define LOWBIT_OPS_ANTI_QUANTIZE_OP_H_

#include "core/operator.h"
#include "lowbit/anti_quantize.h"
#include "ops/anti_quantize/plan.h"

namespace lowbit::internal {

struct AntiQuantizeOp {
  using Inputs = AntiQuantizeInputs;
  using Attributes = AntiQuantizeAttributes;
  using Plan = AntiQuantizePlan;

  static constexpr std::string_view kName = "AntiQuantize";
  static constexpr std::string_view kKey = "anti_quantize";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"src", &Inputs::src},
      InputField<Inputs>{"scale", &Inputs::scale},
      InputField<Inputs>{"offset", &Inputs::offset, Presence::kOptional},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"policy", &Attributes::policy, Presence::kRequired},
      AttributeField{"k_dim", &Attributes::k_dim},
      AttributeField{"group_size", &Attributes::group_size},
      AttributeField{"dst_type", &Attributes::dst_type},
      AttributeField{"saturate", &Attributes::saturate},
  };
  static constexpr std::array kOutputs = {OutputField{"dst"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_ANTI_QUANTIZE_OP_H_
