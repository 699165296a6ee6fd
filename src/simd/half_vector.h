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

// The upper half of each lane is its nearest bfloat16. A NaN must be quiet, as results are.
HWY_INLINE VU32 CarryToBFloat16(VF v) {
  const VU32 bits = hn::BitCast(du32, v);
  const VU32 bias = hn::Set(du32, 0x7FFF) + (hn::ShiftRight<16>(bits) & hn::Set(du32, 1));
  return hn::IfThenElse(hn::RebindMask(du32, hn::IsNaN(v)), bits, bits + bias);
}

// These two round to nearest with ties to even. A NaN stays a NaN, with any sign and payload.
template <DType kType>
HWY_INLINE VH16 NarrowVector(VF v) {
  if constexpr (kType == DType::kFloat16) {
    return hn::BitCast(dh16, hn::DemoteTo(kPerFloat<hwy::float16_t>, v));
  } else {
    return hn::TruncateTo(dh16, hn::ShiftRight<16>(CarryToBFloat16(v)));
  }
}

template <DType kType>
HWY_INLINE VF RoundVector(VF v) {
  if constexpr (kType == DType::kFloat16) {
    return WidenVector<kType>(NarrowVector<kType>(v));
  } else {
    return hn::BitCast(df, CarryToBFloat16(v) & hn::Set(du32, 0xFFFF0000));
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_HALF_VECTOR_H_
