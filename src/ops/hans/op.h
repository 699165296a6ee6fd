#ifndef LOWBIT_OPS_HANS_OP_H_
#define LOWBIT_OPS_HANS_OP_H_

#include "core/operator.h"
#include "lowbit/hans.h"
#include "ops/hans/plan.h"

namespace lowbit::internal {

struct HansEncodeOp {
  using Inputs = HansEncodeInputs;
  using Attributes = HansEncodeAttributes;
  using Plan = hans::EncodePlan;

  static constexpr std::string_view kName = "HansEncode";
  static constexpr std::string_view kKey = "hans_encode";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"input_tensor", &Inputs::input_tensor},
      InputField<Inputs>{"pdf", &Inputs::pdf, Presence::kOptional},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"statistic", &Attributes::statistic},
      AttributeField{"reshuff", &Attributes::reshuff},
      AttributeField{"max_cores", &Attributes::max_cores},
      AttributeField{"fixed_bytes", &Attributes::fixed_bytes},
      AttributeField{"var_bytes", &Attributes::var_bytes},
  };
  static constexpr std::array kOutputs = {
      OutputField{.name = "pdf", .in_place = true},
      OutputField{.name = "mantissa", .raw_bytes = true},
      OutputField{.name = "fixed", .raw_bytes = true},
      OutputField{.name = "var", .raw_bytes = true},
  };

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<4>& outputs, const Runner& runner);
};

struct HansDecodeOp {
  using Inputs = HansDecodeInputs;
  using Attributes = HansDecodeAttributes;
  using Plan = hans::DecodePlan;

  static constexpr std::string_view kName = "HansDecode";
  static constexpr std::string_view kKey = "hans_decode";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"mantissa", &Inputs::mantissa},
      InputField<Inputs>{"fixed", &Inputs::fixed},
      InputField<Inputs>{"var", &Inputs::var, Presence::kOptional},
      InputField<Inputs>{"pdf", &Inputs::pdf},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"dtype", &Attributes::dtype, Presence::kRequired},
      AttributeField{"reshuff", &Attributes::reshuff},
  };
  static constexpr std::array kOutputs = {OutputField{"output"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_HANS_OP_H_
