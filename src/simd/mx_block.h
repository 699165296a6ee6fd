// The steps of MX quantization on vectors, for blocks along any axis.
#ifndef LOWBIT_SIMD_MX_BLOCK_H_
#define LOWBIT_SIMD_MX_BLOCK_H_

#include <type_traits>

#include "core/mx.h"
#include "simd/convert.h"
#include "simd/encode_minifloat.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The lanes in which the magnitudes of a loader's type are compared.
template <class Loader>
using MagnitudeTag =
    hn::ScalableTag<std::conditional_t<Loader::kBits == 32, std::uint32_t, std::uint16_t>>;

template <class D>
HWY_INLINE hn::Vec<D> LoadMagnitudes(D d, const std::uint8_t* from) {
  return LoadVector(d, from) & hn::Set(d, hwy::LimitsMax<hn::TFromD<D>>() / 2);
}

// From the largest magnitudes of blocks, as float32 bits, to what their elements need.
//
// Elements take one of two routes. The quick one moves the rounder's cut by the scale. The general
// one multiplies in float32, and is for floor mode, NaN blocks, and scales so small that a
// subnormal input counts.
class MxScaler {
 public:
  HWY_INLINE explicit MxScaler(const MxQuantization& quantization)
      : rule_(quantization.rule),
        least_quick_code_(-MinifloatRounder::CutField(FormatOf(quantization.dtype), 0)),
        always_general_(!IsNearest(quantization.mode)) {}

  HWY_INLINE VI32 Codes(VI32 peaks) const {
    const bool by_exponent = rule_.kind == Kind::kExponent || rule_.kind == Kind::kThreshold;
    const VI32 codes = by_exponent ? FromExponent(peaks) : FromProduct(peaks);
    return hn::IfThenElse(peaks > hn::Set(di32, 0x7F7FFFFF), hn::Set(di32, kMxNaNScale), codes);
  }

  // For the quick route. Lanes that cannot take it are set in `general`.
  HWY_INLINE VI32 Cuts(VI32 peaks, VI32 codes, VI32& general) const {
    const auto zeroed = Zeroed(peaks, codes);
    const VI32 field = codes - hn::Set(di32, least_quick_code_);
    const auto unfit = hn::Or(field < hn::Zero(di32), codes == hn::Set(di32, kMxNaNScale));
    general = general | hn::VecFromMask(di32, hn::AndNot(zeroed, unfit));
    return hn::IfThenElse(zeroed, hn::Set(di32, 0x7FFF), hn::ShiftLeft<7>(field));
  }

  HWY_INLINE bool NeedsGeneralRoute(VI32 general) const {
    return always_general_ || !hn::AllTrue(di32, general == hn::Zero(di32));
  }

  // For the general route. A NaN block gets NaN, which the encoder turns into code 0.
  HWY_INLINE VF Multipliers(VI32 peaks, VI32 codes) const {
    const VI32 inverse = (hn::Set(di32, 254) - codes) & hn::Set(di32, 0xFF);
    return hn::IfThenZeroElse(hn::RebindMask(df, Zeroed(peaks, codes)),
                              DecodeE8M0(hn::BitCast(du32, inverse)));
  }

 private:
  using Kind = MxScaleRule::Kind;

  HWY_INLINE VI32 FromExponent(VI32 peaks) const {
    if (rule_.kind == Kind::kThreshold) {
      if (rule_.narrowing == MxScaleRule::Narrowing::kRound) {
        peaks = peaks + hn::Set(di32, 0x7FFF) + (hn::ShiftRight<16>(peaks) & hn::Set(di32, 1));
      }
      if (rule_.narrowing != MxScaleRule::Narrowing::kNone) peaks = peaks & hn::Set(di32, ~0xFFFF);
      peaks = peaks + hn::Set(di32, 0x7FFFFF - rule_.threshold);  // carries if above it
    }
    return hn::Max(hn::ShiftRight<23>(peaks) - hn::Set(di32, rule_.emax), hn::Zero(di32));
  }

  HWY_INLINE VI32 FromProduct(VI32 peaks) const {
    const VI32 bounded = hn::Max(peaks, hn::BitCast(di32, hn::Set(df, rule_.low_bound)));
    const VI32 wanted = hn::BitCast(di32, hn::BitCast(df, bounded) * hn::Set(df, rule_.reciprocal));
    // The largest subnormal product that still gives code 0.
    const VI32 least = hn::Set(di32, rule_.kind == Kind::kRoundUp ? 0x400000 : 0x7FFFFF);
    return hn::IfThenElseZero(hn::And(wanted > least, peaks > hn::Zero(di32)),
                              hn::ShiftRight<23>(wanted + hn::Set(di32, 0x7FFFFF)));
  }

  // Blocks whose elements all become zeros.
  HWY_INLINE hn::Mask<hn::ScalableTag<std::int32_t>> Zeroed(VI32 peaks, VI32 codes) const {
    const bool flushes = rule_.kind == Kind::kExponent || rule_.kind == Kind::kThreshold;
    const int below = !flushes ? 1 : (rule_.flush_only_subnormal ? 0x800000 : 0x7F800000);
    return hn::And(codes == hn::Zero(di32), peaks < hn::Set(di32, below));
  }

  MxScaleRule rule_;
  int least_quick_code_;
  bool always_general_;
};

// The quick route. cuts_at(i) gives the cuts for the chunk at element i.
template <class Loader, class CutsAt>
HWY_INLINE void EncodeWithCuts(const MxQuantization& quantization, Loader load,
                               const std::uint8_t* from, std::int64_t count, std::uint8_t* to,
                               std::int64_t prefetch_distance, CutsAt cuts_at) {
  constexpr int kStep = BytesOf(kChunk, Loader::kBits);
  const FloatFormat format = FormatOf(quantization.dtype);
  const int bits = BitWidth(quantization.dtype);
  const MinifloatRounder rounder(format, quantization.mode, false);
  const VU8 sign_bit = hn::Set(du8, format.sign_bit());
  for (std::int64_t i = 0; i < count; i += kChunk, from += kStep, to += BytesOf(kChunk, bits)) {
    Prefetch<kStep>(from, prefetch_distance);
    const Halves x = AsHalves(load(from));
    const Halves cuts = cuts_at(i);
    const VU8 magnitudes =
        PackSigned(rounder.Nearest(x.v[0], cuts.v[0]), rounder.Nearest(x.v[1], cuts.v[1]));
    StoreCodes(bits, Collect<2>(WithSigns(magnitudes, x, sign_bit)), to);
  }
}

// The general route. multipliers_at(i) gives those of the chunk at element i.
template <class Loader, class MultipliersAt>
HWY_INLINE void EncodeWithMultipliers(const MxQuantization& quantization, Loader load,
                                      const std::uint8_t* from, std::int64_t count,
                                      std::uint8_t* to, std::int64_t prefetch_distance,
                                      MultipliersAt multipliers_at) {
  constexpr DType kProduct =
      std::is_same_v<Loader, BFloat16Loader> ? DType::kBFloat16 : DType::kFloat32;
  const Encoding encoding{quantization.dtype, quantization.mode, true, kProduct};
  alignas(64) float products[kTile];
  for (std::int64_t start = 0; start < count; start += kTile) {
    const std::int64_t end = std::min(start + kTile, count);
    for (std::int64_t i = start; i < end; i += kChunk) {
      const std::uint8_t* chunk = from + BytesOf(i, Loader::kBits);
      Prefetch<BytesOf(kChunk, Loader::kBits)>(chunk, prefetch_distance);
      StoreFloats(AsFloats(load(chunk)) * multipliers_at(i), products + (i - start));
    }
    Narrow(encoding, products, 1, end - start, to + BytesOf(start, BitWidth(encoding.dtype)));
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_MX_BLOCK_H_
