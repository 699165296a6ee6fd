// The largest lane of each of many vectors, all at once.
#ifndef LOWBIT_SIMD_LANE_MAXIMA_H_
#define LOWBIT_SIMD_LANE_MAXIMA_H_

#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Reduces kCount vectors to one, in a tree whose every step halves the lanes that two vectors
// have left and merges them. That takes three instructions a vector, not a dozen. With
// kFloatLanes vectors, 32-bit lane i of the result belongs to vectors[i]; if `d` has 16-bit lanes,
// the two in it are still to be compared.
template <int kCount, class D>
HWY_INLINE hn::Vec<D> LaneMaxima(D d, const hn::Vec<D>* vectors) {
  if constexpr (kCount == 1) {
    return vectors[0];
  } else {
    const auto a = LaneMaxima<kCount / 2>(d, vectors);
    const auto b = LaneMaxima<kCount / 2>(d, vectors + kCount / 2);
    if constexpr (kCount <= 4) {
      const hn::Repartition<hwy::UnsignedFromSize<2 * kCount>, D> wide;
      const auto wide_a = hn::BitCast(wide, a);
      const auto wide_b = hn::BitCast(wide, b);
      return hn::Max(hn::BitCast(d, hn::InterleaveLower(wide, wide_a, wide_b)),
                     hn::BitCast(d, hn::InterleaveUpper(wide, wide_a, wide_b)));
    } else if constexpr (kCount < kFloatLanes) {
      return hn::Max(hn::OddEvenBlocks(b, a), hn::SwapAdjacentBlocks(hn::OddEvenBlocks(a, b)));
    } else {
      return hn::Max(hn::ConcatLowerLower(d, b, a), hn::ConcatUpperUpper(d, b, a));
    }
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_LANE_MAXIMA_H_
