// The foreign kernels whose bytes are determined.
#include "oracle/foreign_kernels.h"

#include <cfloat>

#include "ops/anti_mx_quant/op.h"
#include "ops/anti_quantize/op.h"
#include "ops/cast/op.h"
#include "ops/dynamic_mx_quant/op.h"
#include "ops/hans/op.h"
#include "oracle/foreign_parts.h"

namespace lowbit::testing {
namespace {

using internal::DivideUp;

Outputs ForeignCast(const TestCall& call, Bug bug) {
  const auto [inputs, attributes] = Arguments<internal::CastOp>(call);
  const DType dtype = *attributes.dst_type;
  Tensor y = Garbage({dtype, inputs.x.shape()});
  const std::int64_t count =
      y.num_elements() - (bug == Bug::kSkipsTail ? y.num_elements() % 64 : 0);
  for (std::int64_t i = 0; i < count; ++i) {
    float value = Load(inputs.x, i);
    if (bug == Bug::kFlushesSubnormals && std::abs(value) < FLT_MIN) value *= 0;
    Store(y, i, value, RoundMode::kRint, SaturatesByDefault(dtype), bug);
  }
  return MakeOutputs(std::move(y));
}

// A matrix with blocks of 32 along `axis`, seen as [outer, length, inner].
struct Blocks {
  Blocks(const Shape& shape, std::int64_t axis, Bug bug)
      : outer(axis == 0 ? 1 : shape[0]),
        length(shape[axis == 0 ? 0 : 1]),
        inner(axis == 0 ? shape[1] : 1),
        count(DivideUp(length, 32)),
        stored(bug == Bug::kScalesUnpadded ? count : count + count % 2),
        interleaved(bug != Bug::kScalesUnpadded && bug != Bug::kScalesNotInterleaved) {}

  std::int64_t ScaleAt(std::int64_t o, std::int64_t block, std::int64_t i) const {
    if (!interleaved) return (o * stored + block) * inner + i;
    return (o * stored + block - block % 2) * inner + 2 * i + block % 2;
  }

  std::int64_t outer, length, inner, count, stored;
  bool interleaved;
};

Outputs ForeignDynamicMxQuant(const TestCall& call, Bug bug) {
  const auto [inputs, attributes] = Arguments<internal::DynamicMxQuantOp>(call);
  const TensorView& x = inputs.x;
  const Blocks blocks(x.shape(), attributes.axis, bug);
  Tensor y = Garbage({attributes.dst_type, x.shape()});
  Tensor scales = Garbage({DType::kFloat8E8M0, {blocks.outer * blocks.stored * blocks.inner}});
  if (bug != Bug::kPaddingUnwritten) std::fill_n(scales.data(), scales.byte_size(), 0);
  for (std::int64_t n = 0; n < blocks.outer * blocks.count * blocks.inner; ++n) {
    const std::int64_t i = n % blocks.inner;
    const std::int64_t block = n / blocks.inner % blocks.count;
    const std::int64_t o = n / blocks.inner / blocks.count;
    const std::int64_t size = std::min<std::int64_t>(32, blocks.length - 32 * block);
    const auto at = [&](auto j) { return (o * blocks.length + 32 * block + j) * blocks.inner + i; };
    std::vector<float> values(bug == Bug::kShortBlockReadsOn ? 32 : size);
    for (std::size_t j = 0; j < values.size(); ++j) values[j] = Load(x, at(j) % x.num_elements());
    const int code =
        ScaleCode(PeakOf(values, bug), y.dtype(), attributes.scale_alg != ScaleAlg::kExponent, bug);
    scales.data()[blocks.ScaleAt(o, block, i)] = code + (bug == Bug::kScaleBias ? 1 : 0);
    for (std::int64_t j = 0; j < size; ++j) {
      const float scaled = code == 0 ? values[j] * 0 : std::ldexp(values[j], 127 - code);
      Store(y, at(j), scaled, attributes.round_mode, /*saturate=*/true, bug);
    }
  }
  return MakeOutputs(std::move(y), std::move(scales));
}

// For 4-bit elements.
Outputs ForeignAntiMxQuant(const TestCall& call, Bug bug) {
  const auto [inputs, attributes] = Arguments<internal::AntiMxQuantOp>(call);
  const Blocks blocks(inputs.x.shape(), attributes.axis, bug);
  Tensor y = Garbage({attributes.dst_type, inputs.x.shape()});
  for (std::int64_t n = 0; n < y.num_elements(); ++n) {
    const std::int64_t line = n / blocks.inner;
    const int code = inputs.mxscale.data()[blocks.ScaleAt(
        line / blocks.length, line % blocks.length / 32, n % blocks.inner)];
    const float scale = bug == Bug::kScaleCodeZero
                            ? FloatFromBits(code << 23)
                            : std::ldexp(1.0F, code - (bug == Bug::kScaleBias ? 128 : 127));
    Store(y, n, Load(inputs.x, n, bug) * scale, RoundMode::kRint, y.dtype() == DType::kFloat16,
          bug);
  }
  return MakeOutputs(std::move(y));
}

Outputs ForeignAntiQuantize(const TestCall& call, Bug bug) {
  const auto [inputs, attributes] = Arguments<internal::AntiQuantizeOp>(call);
  Tensor dst = Garbage({inputs.scale.dtype(), inputs.src.shape()});
  const std::int64_t columns = dst.shape()[1];
  for (std::int64_t n = 0; n < dst.num_elements(); ++n) {
    std::int64_t group = n % columns / attributes.group_size;
    if (bug == Bug::kShortGroupMerged) group = std::min(group, columns / attributes.group_size - 1);
    const std::int64_t parameter = n / columns * inputs.scale.shape()[1] + group;
    const float src = Load(inputs.src, n, bug);
    const float scale = Load(inputs.scale, parameter);
    const float offset = Load(inputs.offset, parameter);
    float sum = bug == Bug::kOffsetSubtracted ? src - offset : src + offset;
    if (bug == Bug::kHalfArithmetic) sum = internal::RoundedTo(dst.dtype(), sum);
    Store(dst, n, bug == Bug::kOffsetLast ? src * scale + offset : sum * scale, RoundMode::kRint,
          /*saturate=*/false, bug);
  }
  return MakeOutputs(std::move(dst));
}

// The library's encoder, in buffers that are as a device leaves them.
Outputs ForeignHansEncode(const TestCall& call, Bug bug) {
  auto [inputs, attributes] = Arguments<internal::HansEncodeOp>(call);
  if (bug == Bug::kOtherReshuff) attributes.reshuff = !attributes.reshuff;
  if (bug == Bug::kNoStatistic) attributes.statistic = false;
  if (bug == Bug::kFewerCores) attributes.max_cores = 1;
  internal::HansEncodeOp::Plan plan;
  EXPECT_TRUE(internal::PlanRun<internal::HansEncodeOp>(inputs, attributes, plan).ok());
  plan.zero_unused = false;
  Outputs outputs;
  for (const TensorSpec& spec : plan.outputs) outputs.push_back(Garbage(spec));
  const internal::OutputPointers<4> pointers = {outputs[0].data(), outputs[1].data(),
                                                outputs[2].data(), outputs[3].data()};
  EXPECT_TRUE(internal::RunPlan<internal::HansEncodeOp>(plan, pointers, {}).ok());
  return outputs;
}

Outputs ForeignHansDecode(const TestCall& call, Bug bug) {
  Outputs outputs = RunOn(Isa::kAvx512Bf16, call);
  for (std::int64_t i = 0; bug == Bug::kQuietsNaN && i < outputs[0].num_elements(); ++i) {
    Store(outputs[0], i, Load(outputs[0], i), RoundMode::kRint, /*saturate=*/false, bug);
  }
  return outputs;
}

}  // namespace

Outputs RunForeign(const TestCall& call, const Style& style) {
  if (call.op() == "cast") return ForeignCast(call, style.bug);
  if (call.op() == "dynamic_mx_quant") return ForeignDynamicMxQuant(call, style.bug);
  if (call.op() == "anti_mx_quant") return ForeignAntiMxQuant(call, style.bug);
  if (call.op() == "anti_quantize") return ForeignAntiQuantize(call, style.bug);
  if (call.op() == "dequant_swiglu_quant") return ForeignSwiglu(call, style);
  if (call.op() == "flat_quant") return ForeignFlatQuant(call, style);
  if (call.op() == "hans_encode") return ForeignHansEncode(call, style.bug);
  return ForeignHansDecode(call, style.bug);
}

}  // namespace lowbit::testing
