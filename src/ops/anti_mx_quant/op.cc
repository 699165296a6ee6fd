#include "ops/anti_mx_quant/op.h"

namespace lowbit {
namespace internal {

Status AntiMxQuantOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  const TensorView& x = inputs.x;
  const DType dtype = attributes.dst_type;
  LOWBIT_TRY(RequireOneOf("the type of x", x.dtype(), kMxElementTypes));
  LOWBIT_TRY(RequireOneOf("dst_type", dtype, kWideTypes));
  TensorSpec scales{.dtype = DType::kFloat8E8M0};
  LOWBIT_TRY(
      MakeMxLayout(x.shape(), attributes.axis, attributes.blocksize, plan.layout, scales.shape));
  LOWBIT_REQUIRE(inputs.mxscale.spec() == scales,
                 "mxscale is {}; for x of shape {}, axis {} and blocksize {} it must be {}",
                 inputs.mxscale.spec(), x.shape(), attributes.axis, attributes.blocksize, scales);

  plan.outputs[0] = {dtype, x.shape()};
  plan.x = ElementsOf(x);
  plan.mxscale = ElementsOf(inputs.mxscale);
  // The device multiplies 4-bit elements in bfloat16, so that result needs no conversion.
  const bool four_bit = BitWidth(x.dtype()) == 4;
  const bool converted = dtype == DType::kFloat16 || (dtype == DType::kBFloat16 && !four_bit);
  plan.y = {.dtype = dtype, .saturate = converted};
  plan.drop_negative_zero = converted && !four_bit;
  return {};
}

Status AntiMxQuantOp::Run(const Plan& plan, const OutputPointers<1>& outputs,
                          const Runner& runner) {
  const auto path = LOWBIT_CHOOSE(runner.isa, AntiMxQuantReference, AntiMxQuantKernel);
  runner.RunOnElements(plan.x.count, [&](Range range) { path(plan, range, outputs[0]); });
  return {};
}

}  // namespace internal

using Op = internal::AntiMxQuantOp;

Result<Tensor> AntiMxQuant(const AntiMxQuantInputs& inputs, const AntiMxQuantAttributes& attributes,
                           const Context& context) {
  return internal::RunAllocating<Op, Tensor>(inputs, attributes, context);
}

Status AntiMxQuantInto(const AntiMxQuantInputs& inputs, const AntiMxQuantAttributes& attributes,
                       const MutableTensorView& y, const Context& context) {
  return internal::RunInto<Op>(inputs, attributes, {&y}, context);
}

Result<TensorSpec> AntiMxQuantSpecs(const AntiMxQuantInputs& inputs,
                                    const AntiMxQuantAttributes& attributes) {
  return internal::QuerySpecs<Op, TensorSpec>(inputs, attributes);
}

}  // namespace lowbit
