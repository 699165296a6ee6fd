// float16 and bfloat16, one vector of float32 at a time: for loops that cannot go by chunks, such
// as those of a matrix product.
#ifndef LOWBIT_SIMD_HALF_VECTOR_H_
#define LOWBIT_SIMD_HALF_VECTOR_H_

#include "simd/load.h"

namespace lowbit::internal::LOWBIT_TARGET {

inline constexpr auto dh16 = kPerFloat<std::uint16_t>;
using VH16 = hn::Vec<hn::Rebind<std::uint16_t, hn::ScalableTag<float>>>;

template <DType kType>
HWY_INLINE VF WidenVector(VH16 codes) {
  if constexpr (kType == DType::kFloat16) {
    return hn::PromoteTo(df, hn::BitCast(kPerFloat<hwy::float16_t>, codes));
  } else {
    return hn::BitCast(df, hn::ShiftLeft<16>(hn::PromoteTo(du32, codes)));
  }
}

// Rounds to the mantissa of kType, to nearest with ties to even, but keeps float32's range. A NaN
// must have no bits beyond that mantissa.
template <DType kType>
HWY_INLINE VF RoundMantissa(VF v) {
  constexpr int kDropped = 23 - FormatOf(kType).mantissa_bits;
  const VU32 bits = hn::BitCast(du32, v);
  const VU32 odd = hn::ShiftRight<kDropped>(bits) & hn::Set(du32, 1);
  const VU32 carried = bits + hn::Set(du32, (1U << (kDropped - 1)) - 1) + odd;
  return hn::BitCast(df, carried & hn::Set(du32, ~0U << kDropped));
}

// To nearest with ties to even. A quiet NaN stays a NaN, with any sign and payload.
template <DType kType>
HWY_INLINE VH16 NarrowVector(VF v) {
  if constexpr (kType == DType::kFloat16) {
    return hn::BitCast(dh16, hn::DemoteTo(kPerFloat<hwy::float16_t>, v));
  } else {
    const VF rounded = hn::IfThenElse(hn::IsNaN(v), v, RoundMantissa<kType>(v));
    return hn::TruncateTo(dh16, hn::ShiftRight<16>(hn::BitCast(du32, rounded)));
  }
}

// The same, left as float32. `v` was computed from values of kType, and so has no other NaNs.
template <DType kType>
HWY_INLINE VF RoundVector(VF v) {
  if constexpr (kType == DType::kBFloat16) return RoundMantissa<kType>(v);
  return WidenVector<kType>(NarrowVector<kType>(v));
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_HALF_VECTOR_H_
