#include "ops/dynamic_mx_quant/op.h"

#include <cmath>

namespace lowbit {
namespace internal {
namespace {

Status CheckAttributes(const DynamicMxQuantAttributes& attributes) {
  const DType dtype = attributes.dst_type;
  const ScaleAlg alg = attributes.scale_alg;
  LOWBIT_TRY(RequireOneOf("dst_type", dtype, kMxElementTypes));
  const bool eight_bit = BitWidth(dtype) == 8;
  constexpr RoundMode kModes[] = {RoundMode::kRint, RoundMode::kRound, RoundMode::kFloor};
  LOWBIT_TRY(RequireOneOf("round_mode", attributes.round_mode, std::span(kModes, eight_bit ? 1 : 3),
                          dtype));
  LOWBIT_TRY(RequireKnown("scale_alg", alg));
  LOWBIT_REQUIRE(alg != ScaleAlg::kRoundUp || eight_bit,
                 "scale_alg is 1, which needs an 8-bit dst_type, not {}", dtype);
  LOWBIT_REQUIRE(alg != ScaleAlg::kAdjustable || dtype == DType::kFloat4E2M1,
                 "scale_alg is 2, which needs the dst_type float4_e2m1, not {}", dtype);
  LOWBIT_REQUIRE(alg != ScaleAlg::kAdjustable || attributes.blocksize == 32,
                 "blocksize is {}; with scale_alg 2 it must be 32", attributes.blocksize);
  LOWBIT_TRY(CheckDstTypeMax(attributes.dst_type_max));
  const float low_bound = attributes.max_low_bound;
  LOWBIT_REQUIRE(std::isfinite(low_bound) && low_bound >= 0,
                 "max_low_bound is {}; it must be finite and not negative", low_bound);
  LOWBIT_REQUIRE(low_bound == 0 || alg == ScaleAlg::kRoundUp,
                 "max_low_bound is {}; it must be 0 unless scale_alg is 1", low_bound);
  return {};
}

// The device's kernels differ in this by type, axis and shape.
MxScaleRule::Narrowing NarrowingFor(DType source, bool last_axis, const MxLayout& layout) {
  using Narrowing = MxScaleRule::Narrowing;
  if (source == DType::kFloat32) return last_axis ? Narrowing::kTruncate : Narrowing::kRound;
  const bool small = !last_axis && layout.length < 32 && layout.inner <= 128;
  return source == DType::kBFloat16 || small ? Narrowing::kNone : Narrowing::kRound;
}

// A block is read twice, so a strip of it should stay in the second-level cache.
std::int64_t StripWidth(const MxLayout& layout, DType source) {
  constexpr std::int64_t kCachedBits = 8 << 18;
  if (layout.inner == 1) return 1;
  const std::int64_t fitting = kCachedBits / (layout.blocksize * BitWidth(source));
  const std::int64_t widest =
      std::clamp<std::int64_t>(fitting / 256 * 256, 256, DynamicMxQuantPlan::kMaxStripWidth);
  const std::int64_t strips = std::max<std::int64_t>(DivideUp(layout.inner, widest), 1);
  return std::max<std::int64_t>(RoundUp(DivideUp(layout.inner, strips), 256), 256);
}

}  // namespace

Status DynamicMxQuantOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  const TensorView& x = inputs.x;
  LOWBIT_TRY(RequireOneOf("the type of x", x.dtype(), kWideTypes));
  plan.outputs[0] = {attributes.dst_type, x.shape()};
  plan.outputs[1].dtype = DType::kFloat8E8M0;
  LOWBIT_TRY(MakeMxLayout(x.shape(), attributes.axis, attributes.blocksize, plan.layout,
                          plan.outputs[1].shape));
  LOWBIT_TRY(CheckAttributes(attributes));

  MxScaleRule rule = ExponentRule(attributes.dst_type);
  if (attributes.scale_alg == ScaleAlg::kRoundUp) {
    rule = RoundUpRule(attributes.dst_type, attributes.max_low_bound);
  } else if (attributes.scale_alg == ScaleAlg::kAdjustable) {
    const bool last_axis = attributes.axis == -1 || attributes.axis == x.shape().rank() - 1;
    rule = AdjustableRule(attributes.dst_type_max, NarrowingFor(x.dtype(), last_axis, plan.layout));
  }
  plan.x = ElementsOf(x);
  plan.quantization = {rule, attributes.dst_type, attributes.round_mode};
  plan.strip_width = StripWidth(plan.layout, x.dtype());
  plan.strips = DivideUp(plan.layout.inner, plan.strip_width);
  return {};
}

Status DynamicMxQuantOp::Run(const Plan& plan, const OutputPointers<2>& outputs,
                             const Runner& runner) {
  const auto path = LOWBIT_CHOOSE(runner.isa, DynamicMxQuantReference, DynamicMxQuantKernel);
  runner.Run(runner.Split(plan.layout.outer * plan.layout.pairs * plan.strips, plan.x.count),
             [&](Range items, int /*task*/) { path(plan, items, outputs[0], outputs[1]); });
  return {};
}

}  // namespace internal

using Op = internal::DynamicMxQuantOp;

Result<DynamicMxQuantOutputs<Tensor>> DynamicMxQuant(const TensorView& x,
                                                     const DynamicMxQuantAttributes& attributes,
                                                     const Context& context) {
  return internal::RunAllocating<Op, DynamicMxQuantOutputs<Tensor>>({x}, attributes, context);
}

Status DynamicMxQuantInto(const TensorView& x, const DynamicMxQuantAttributes& attributes,
                          const DynamicMxQuantOutputs<MutableTensorView>& outputs,
                          const Context& context) {
  return internal::RunInto<Op>({x}, attributes, {&outputs.y, &outputs.mxscale}, context);
}

Result<DynamicMxQuantOutputs<TensorSpec>> DynamicMxQuantSpecs(
    const TensorView& x, const DynamicMxQuantAttributes& attributes) {
  return internal::QuerySpecs<Op, DynamicMxQuantOutputs<TensorSpec>>({x}, attributes);
}

}  // namespace lowbit
