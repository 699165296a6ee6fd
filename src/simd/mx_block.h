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

// Elements take one of two routes. The quick one moves the rounder's cut by the scale. The general
// one multiplies in float32. It is for NaN blocks, for scales so small that a subnormal input
// counts, and for floor mode where a product may underflow to -0.
//
// That cannot happen to values of at least 2^-kSafeExponent and scales of at most its inverse.
inline constexpr int kSafeExponent = 64;

// From the largest magnitudes of blocks, as float32 bits, to what their elements need.
class MxScaler {
 public:
  HWY_INLINE explicit MxScaler(const MxQuantization& quantization)
      : rule_(quantization.rule),
        cut_at_code_0_(MinifloatRounder::Cut(quantization.dtype, quantization.mode, 0)),
        largest_quick_code_(IsNearest(quantization.mode) ? 254 : 127 + kSafeExponent) {}

  HWY_INLINE VI32 Codes(VI32 peaks) const {
    const bool by_exponent = rule_.kind == Kind::kExponent || rule_.kind == Kind::kThreshold;
    const VI32 codes = by_exponent ? FromExponent(peaks) : FromProduct(peaks);
    return hn::IfThenElse(peaks > hn::Set(di32, 0x7F7FFFFF), hn::Set(di32, kMxNaNScale), codes);
  }

  // For the quick route. Lanes that cannot take it are set in `general`.
  HWY_INLINE VI32 Cuts(VI32 peaks, VI32 codes, VI32& general) const {
    const auto zeroed = Zeroed(peaks, codes);
    const VI32 cuts = hn::ShiftLeft<7>(codes) + hn::Set(di32, cut_at_code_0_);
    const auto unfit =
        hn::Or(hn::Lt(cuts, hn::Set(di32, 127)), hn::Gt(codes, hn::Set(di32, largest_quick_code_)));
    general = general | hn::VecFromMask(di32, hn::AndNot(zeroed, unfit));
    return hn::IfThenElse(zeroed, hn::Set(di32, 0x7FFF), cuts);
  }

  // For the general route. A NaN block gets NaN, which the encoder turns into code 0.
  HWY_INLINE void TurnPeaksIntoMultipliers(float* values, std::int64_t count) const {
    for (std::int64_t i = 0; i < count; i += kFloatLanes) {
      const VI32 peaks = LoadVector(di32, values + i);
      const VI32 codes = Codes(peaks);
      const VI32 inverse = (hn::Set(di32, 254) - codes) & hn::Set(di32, 0xFF);
      StoreVector(hn::IfThenZeroElse(hn::RebindMask(df, Zeroed(peaks, codes)),
                                     DecodeE8M0(hn::BitCast(du32, inverse))),
                  values + i);
    }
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
  int cut_at_code_0_;
  int largest_quick_code_;
};

// Turns runs of elements into codes. Both routes ask for the memory `lookahead` bytes on.
template <class Loader>
class MxElementEncoder {
 public:
  HWY_INLINE explicit MxElementEncoder(const MxQuantization& quantization)
      : rounder_(quantization.dtype, quantization.mode, false),
        encoding_{quantization.dtype, quantization.mode, true,
                  std::is_same_v<Loader, BFloat16Loader> ? DType::kBFloat16 : DType::kFloat32},
        bits_(BitWidth(quantization.dtype)) {}

  // cuts_at(i) gives the cuts of the chunk at element i. Returns false if an element turns out to
  // need the general route.
  template <class CutsAt>
  HWY_INLINE bool Quick(const std::uint8_t* from, std::int64_t count, std::uint8_t* to,
                        std::int64_t lookahead, CutsAt cuts_at) const {
    const MinifloatRounder rounder = rounder_;  // a copy stays in registers
    const int bits = bits_;
    const auto encode = [&](auto round) {
      for (std::int64_t i = 0; i < count; i += kChunk, from += kStep, to += BytesOf(kChunk, bits)) {
        Prefetch<kStep>(from, lookahead);
        const Halves x = AsHalves(Loader()(from));
        StoreCodes(bits, Collect<2>(rounder.WithSigns(round(x, cuts_at(i)), x)), to);
      }
    };
    if (IsNearest(encoding_.mode)) {
      encode([&](const Halves& x, const Halves& cuts) { return rounder.Nearest(x, cuts); });
      return true;
    }
    // The subtraction puts the negative numbers first, by magnitude, and -0 last.
    const VU16 first_negative = hn::Set(du16, 0x8001);
    VU16 least = hn::Set(du16, 0xFFFF);
    encode([&](const Halves& x, const Halves& cuts) {
      least = hn::Min(least, hn::Min(x.v[0] - first_negative, x.v[1] - first_negative));
      return rounder.Directed(x, cuts);
    });
    return hn::AllFalse(du16, least < hn::Set(du16, (127 - kSafeExponent) << 7));
  }

  // multipliers_at(i) gives those of the chunk at element i.
  template <class MultipliersAt>
  HWY_INLINE void General(const std::uint8_t* from, std::int64_t count, std::uint8_t* to,
                          std::int64_t lookahead, MultipliersAt multipliers_at) const {
    alignas(64) float products[kTile];
    for (std::int64_t start = 0; start < count; start += kTile) {
      const std::int64_t end = std::min(start + kTile, count);
      for (std::int64_t i = start; i < end; i += kChunk, from += kStep) {
        Prefetch<kStep>(from, lookahead);
        StoreFloats(AsFloats(Loader()(from)) * multipliers_at(i), products + (i - start));
      }
      Narrow(encoding_, products, 1, end - start, to + BytesOf(start, bits_));
    }
  }

 private:
  static constexpr int kStep = BytesOf(kChunk, Loader::kBits);

  MinifloatRounder rounder_;
  Encoding encoding_;
  int bits_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_MX_BLOCK_H_
