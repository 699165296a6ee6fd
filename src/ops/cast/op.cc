#include "ops/cast/op.h"

namespace lowbit {
namespace internal {

Status CastOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  LOWBIT_TRY(RequireOneOf("the type of x", inputs.x.dtype(), kFormats));
  LOWBIT_REQUIRE(attributes.dst_type.has_value(), "dst_type is missing");
  const DType dtype = *attributes.dst_type;
  LOWBIT_TRY(RequireOneOf("dst_type", dtype, kFormats));
  const RoundMode mode = attributes.round_mode.value_or(DefaultRoundMode(dtype));
  LOWBIT_TRY(dtype == DType::kHiFloat8
                 ? RequireOneOf("round_mode", mode, {RoundMode::kRound, RoundMode::kHybrid}, dtype)
                 : RequireOneOf("round_mode", mode, kFiveRoundModes, dtype));
  plan.outputs[0] = {dtype, inputs.x.shape()};
  plan.x = ElementsOf(inputs.x);
  plan.y = {dtype, mode, attributes.saturate.value_or(SaturatesByDefault(dtype)), plan.x.dtype};
  return {};
}

Status CastOp::Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner) {
  const auto path = LOWBIT_CHOOSE(runner.isa, CastReference, CastKernel);
  runner.RunOnElements(plan.x.count, [&](Range range) { path(plan, range, outputs[0]); });
  return {};
}

}  // namespace internal

using Op = internal::CastOp;

Result<Tensor> Cast(const TensorView& x, const CastAttributes& attributes, const Context& context) {
  return internal::RunAllocating<Op, Tensor>({x}, attributes, context);
}

Status CastInto(const TensorView& x, const CastAttributes& attributes, const MutableTensorView& y,
                const Context& context) {
  return internal::RunInto<Op>({x}, attributes, {&y}, context);
}

Result<TensorSpec> CastSpecs(const TensorView& x, const CastAttributes& attributes) {
  return internal::QuerySpecs<Op, TensorSpec>({x}, attributes);
}

}  // namespace lowbit
