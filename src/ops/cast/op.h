#ifndef LOWBIT_OPS_CAST_OP_H_
#define LOWBIT_OPS_CAST_OP_H_

#include "core/operator.h"
#include "lowbit/cast.h"
#include "ops/cast/plan.h"

namespace lowbit::internal {

struct CastOp {
  struct Inputs {
    TensorView x = {};
  };
  using Attributes = CastAttributes;
  using Plan = CastPlan;

  static constexpr std::string_view kName = "Cast";
  static constexpr std::string_view kKey = "cast";
  static constexpr std::array kInputs = {InputField<Inputs>{"x", &Inputs::x}};
  static constexpr std::tuple kAttributes = {
      AttributeField{"dst_type", &Attributes::dst_type, Presence::kRequired},
      AttributeField{"round_mode", &Attributes::round_mode},
      AttributeField{"saturate", &Attributes::saturate},
  };
  static constexpr std::array kOutputs = {OutputField{"y"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_CAST_OP_H_
