#ifndef LOWBIT_OPS_DYNAMIC_MX_QUANT_OP_H_
#define LOWBIT_OPS_DYNAMIC_MX_QUANT_OP_H_

#include "core/operator.h"
#include "lowbit/dynamic_mx_quant.h"
#include "ops/dynamic_mx_quant/plan.h"

namespace lowbit::internal {

struct DynamicMxQuantOp {
  struct Inputs {
    TensorView x = {};
  };
  using Attributes = DynamicMxQuantAttributes;
  using Plan = DynamicMxQuantPlan;

  static constexpr std::string_view kName = "DynamicMxQuant";
  static constexpr std::string_view kKey = "dynamic_mx_quant";
  static constexpr std::array kInputs = {InputField<Inputs>{"x", &Inputs::x}};
  static constexpr std::tuple kAttributes = {
      AttributeField{"axis", &Attributes::axis},
      AttributeField{"round_mode", &Attributes::round_mode},
      AttributeField{"dst_type", &Attributes::dst_type},
      AttributeField{"blocksize", &Attributes::blocksize},
      AttributeField{"scale_alg", &Attributes::scale_alg},
      AttributeField{"dst_type_max", &Attributes::dst_type_max},
      AttributeField{"max_low_bound", &Attributes::max_low_bound},
  };
  static constexpr std::array kOutputs = {OutputField{"y"}, OutputField{"mxscale"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<2>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DYNAMIC_MX_QUANT_OP_H_
