#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_OP_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_OP_H_

#include "core/operator.h"
#include "lowbit/dequant_swiglu_quant.h"
#include "ops/dequant_swiglu_quant/plan.h"

namespace lowbit::internal {

struct DequantSwigluQuantOp {
  using Inputs = DequantSwigluQuantInputs;
  using Attributes = DequantSwigluQuantAttributes;
  using Plan = DequantSwigluQuantPlan;

  static constexpr std::string_view kName = "DequantSwigluQuant";
  static constexpr std::string_view kKey = "dequant_swiglu_quant";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"x", &Inputs::x},
      InputField<Inputs>{"weight_scale", &Inputs::weight_scale, Presence::kOptional},
      InputField<Inputs>{"activation_scale", &Inputs::activation_scale, Presence::kOptional},
      InputField<Inputs>{"bias", &Inputs::bias, Presence::kOptional},
      InputField<Inputs>{"quant_scale", &Inputs::quant_scale, Presence::kOptional},
      InputField<Inputs>{"quant_offset", &Inputs::quant_offset, Presence::kOptional},
      InputField<Inputs>{"group_index", &Inputs::group_index, Presence::kOptional},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"activate_left", &Attributes::activate_left},
      AttributeField{"quant_mode", &Attributes::quant_mode},
      AttributeField{"dst_type", &Attributes::dst_type},
      AttributeField{"round_mode", &Attributes::round_mode},
      AttributeField{"activate_dim", &Attributes::activate_dim},
      AttributeField{"swiglu_mode", &Attributes::swiglu_mode},
      AttributeField{"clamp_limit", &Attributes::clamp_limit},
      AttributeField{"glu_alpha", &Attributes::glu_alpha},
      AttributeField{"glu_bias", &Attributes::glu_bias},
  };
  static constexpr std::array kOutputs = {OutputField{"y"}, OutputField{"scale"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<2>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_OP_H_
