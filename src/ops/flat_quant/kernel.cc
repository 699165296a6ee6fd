#include <cstring>

#include "core/elements.h"
#include "ops/flat_quant/products.h"
#include "simd/encode_other.h"
#include "simd/mx_rows.h"

namespace lowbit::internal {
namespace LOWBIT_TARGET {
namespace {

using Plan = FlatQuantPlan;

// `y` holds float16, with room to the end of its last chunk.
HWY_FLATTEN void QuantizeToInt4(const Plan& plan, std::uint8_t* y, std::uint8_t* out,
                                std::uint8_t* scale) {
  const std::int64_t size = plan.slice_size();
  const std::int64_t whole = size & -kChunk;
  if (whole < size) std::memset(y + 2 * size, 0, 2 * (whole + kChunk - size));

  VU16 largest = hn::Zero(du16);
  for (std::int64_t i = 0; i < size; i += kChunk) {
    const Halves chunk = LoadHalves(y + 2 * i);
    largest = hn::Max(largest, hn::Max(MagnitudeBits(chunk.v[0]), MagnitudeBits(chunk.v[1])));
  }
  const VF peaks = WidenVector<DType::kFloat16>(hn::LowerHalf(hn::MaxOfLanes(du16, largest)));
  const float peak = hn::GetLane(peaks);
  const float clip_ratio = plan.attributes.clip_ratio;
  const float step = (peak * clip_ratio) / 7;
  // As WriteFloat would, whose inline code must not be emitted with this target's instructions.
  const std::uint32_t bits = __builtin_isnan(step) ? codec_internal::kNaN : BitsOf(step);
  std::memcpy(scale, &bits, sizeof(bits));

  const Floats gain = Splat(peak == 0 ? 7 : (7 / clip_ratio) / peak);
  const auto encode = [&](std::int64_t i, std::uint8_t* to) {
    const Floats scaled = Float16Loader()(y + 2 * i) * gain;
    // Where float16's range would matter, the code is 0 or saturated anyway.
    IntegerEncoder{4}(Map([](VF v) { return RoundMantissa<DType::kFloat16>(v); }, scaled), to);
  };
  for (std::int64_t i = 0; i < whole; i += kChunk) encode(i, out + i / 2);
  if (whole == size) return;
  std::uint8_t last[kChunk / 2];
  encode(whole, last);
  std::memcpy(out + whole / 2, last, (size - whole) / 2);
}

// `y` holds bfloat16.
void QuantizeToFloat4(const Plan& plan, std::uint8_t* y, std::uint8_t* out, std::uint8_t* scales) {
  const MxLayout layout = {.outer = 1,
                           .length = plan.slice_size(),
                           .blocksize = Plan::kBlocksize,
                           .pairs = plan.scale_bytes / 2};
  QuantizeMxRows(plan.mx, {y, DType::kBFloat16, layout.length}, layout, {0, layout.pairs}, out,
                 scales);
}

// The products of a task's slices, each by the fastest terms that lose nothing.
class Transform {
 public:
  Transform(const Plan& plan, Word* memory) : plan_(plan), layout_(plan), memory_(memory) {}

  // The slice's y, with room to the end of its last chunk.
  std::uint8_t* operator()(std::int64_t slice) {
    plan_.x.dtype == DType::kFloat16 ? Apply<FloatTerms<DType::kFloat16>>(slice)
                                     : ApplyToBFloat16(slice);
    return reinterpret_cast<std::uint8_t*>(memory_ + layout_.y);
  }

 private:
  void ApplyToBFloat16(std::int64_t slice) {
#if LOWBIT_HAS_BFLOAT16_PAIRS
    if (plan_.rows % 2 == 0 && StaysNormal(slice)) return Apply<PairTerms>(slice);
#endif
    Apply<FloatTerms<DType::kBFloat16>>(slice);
  }

#if LOWBIT_HAS_BFLOAT16_PAIRS
  // Grains add up in a product, and survive sums and rounding. So no subnormal occurs anywhere if
  // those of the three matrices together are in float32's normal range.
  bool StaysNormal(std::int64_t slice) {
    if (factors_grain_ == 0) {
      factors_grain_ = GrainOf(plan_.p1.data, plan_.p1.count);
      if (plan_.has_p2()) factors_grain_ += GrainOf(plan_.p2.data, plan_.p2.count);
    }
    const std::int64_t size = plan_.slice_size();
    return factors_grain_ + GrainOf(plan_.x.data + 2 * slice * size, size) >= -126;
  }

  int factors_grain_ = 0;
#endif

  template <class Terms>
  void Apply(std::int64_t slice) {
    const Products<Terms> products(plan_, layout_, memory_);
    if (packed_per_word_ != Terms::kPerWord) products.PackFactors();
    packed_per_word_ = Terms::kPerWord;
    products.Apply(slice);
  }

  const Plan& plan_;
  Layout layout_;
  Word* memory_;
  std::int64_t packed_per_word_ = 0;  // of the terms that the factors are packed for
};

}  // namespace
}  // namespace LOWBIT_TARGET

template <Isa>
std::int64_t FlatQuantKernelBytes(const FlatQuantPlan& plan) {
  return BytesOf(target::Layout(plan).end, 32);
}

template <Isa>
void FlatQuantKernel(const FlatQuantPlan& plan, Range slices, std::uint8_t* memory,
                     std::uint8_t* out, std::uint8_t* quant_scale) {
  target::Transform transform(plan, reinterpret_cast<target::Word*>(memory));
  const auto quantize = plan.is_float4() ? target::QuantizeToFloat4 : target::QuantizeToInt4;
  for (std::int64_t k = slices.begin; k < slices.end; ++k) {
    quantize(plan, transform(k), out + k * plan.slice_size() / 2,
             quant_scale + k * plan.scale_bytes);
  }
}

template decltype(FlatQuantReferenceBytes) FlatQuantKernelBytes<target::kIsa>;
template decltype(FlatQuantReference) FlatQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
