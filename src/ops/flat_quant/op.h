#ifndef LOWBIT_OPS_FLAT_QUANT_OP_H_
#define LOWBIT_OPS_FLAT_QUANT_OP_H_

#include "core/operator.h"
#include "lowbit/flat_quant.h"
#include "ops/flat_quant/plan.h"

namespace lowbit::internal {

struct FlatQuantOp {
  using Inputs = FlatQuantInputs;
  using Attributes = FlatQuantAttributes;
  using Plan = FlatQuantPlan;

  static constexpr std::string_view kName = "FlatQuant";
  static constexpr std::string_view kKey = "flat_quant";
  static constexpr std::array kInputs = {
      InputField<Inputs>{"x", &Inputs::x},
      InputField<Inputs>{"kronecker_p1", &Inputs::kronecker_p1},
      InputField<Inputs>{"kronecker_p2", &Inputs::kronecker_p2, Presence::kOptional},
      InputField<Inputs>{"group_list", &Inputs::group_list, Presence::kOptional},
  };
  static constexpr std::tuple kAttributes = {
      AttributeField{"clip_ratio", &Attributes::clip_ratio},
      AttributeField{"dst_dtype", &Attributes::dst_dtype},
      AttributeField{"dst_type_max", &Attributes::dst_type_max},
      AttributeField{"group_list_type", &Attributes::group_list_type},
  };
  static constexpr std::array kOutputs = {OutputField{"out"}, OutputField{"quant_scale"}};

  static Status MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan);
  static Status Run(const Plan& plan, const OutputPointers<2>& outputs, const Runner& runner);
};

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_FLAT_QUANT_OP_H_
