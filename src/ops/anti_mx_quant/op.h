#ifndef LOWBIT_OPS_ANTI_MX_QUANT_OP_H_
#define LOWBIT_OPS_ANTI_MX_QUANT_OP_H_

#include "core/operator.h"
#include "lowbit/anti_mx_quant.h"
#include "ops/anti_mx_quant/plan.h"

namespace lowbit::internal {

struct AntiMxQuantOp {
  using Inputs = AntiMxQuantInputs;
  using Attributes = AntiMxQuantAttributes;
  using Plan = AntiMxQuantPlan;

  static constexpr std::string_view kName = "AntiMxQuant";
  static constexpr std::string_view kKey = "anti_mx_quant";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"x", &Inputs::x},
      InputField<Inputs>{"mxscale", &Inputs::mxscale},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"axis", &Attributes::axis},
      AttributeField{"dst_type", &Attributes::dst_type},
      AttributeField{"blocksize", &Attributes::blocksize},
  };
  static constexpr std::array kOutputs = {OutputField{"y"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_ANTI_MX_QUANT_OP_H_
