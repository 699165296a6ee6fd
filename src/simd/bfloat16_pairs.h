// AVX-512's bfloat16 dot product. Its operands hold a pair of bfloat16 in each float32 lane.
//
// It reads a subnormal as zero and writes zero for one, as does the rounding that goes with it.
// GrainOf tells whether that can happen.
#ifndef LOWBIT_SIMD_BFLOAT16_PAIRS_H_
#define LOWBIT_SIMD_BFLOAT16_PAIRS_H_

#include "simd/chunk.h"

#ifdef __AVX512BF16__
#define LOWBIT_HAS_BFLOAT16_PAIRS 1

namespace lowbit::internal::LOWBIT_TARGET {

// sum + a.low * b.low + a.high * b.high, with a float32 rounding after each addition.
HWY_INLINE VF AddPairProducts(VF a, VF b, VF sum) {
  return VF{_mm512_dpbf16_ps(sum.raw, reinterpret_cast<__m512bh>(a.raw),
                             reinterpret_cast<__m512bh>(b.raw))};
}

// Rounds to nearest even; the lower half of the result comes from `lower`.
HWY_INLINE VU16 NarrowTwoFlushing(VF lower, VF upper) {
  return VU16{reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(upper.raw, lower.raw))};
}

// Pairs each lane of the lower half with the same lane of the upper half.
HWY_INLINE VF PairHalves(VU16 halves) {
  // Lane 2i takes lane i, and lane 2i + 1 takes lane 16 + i.
  const VU32 lane = hn::Iota(du32, 0);
  const VU32 sources = hn::Or(lane, hn::ShiftLeft<16>(hn::Add(lane, hn::Set(du32, 16))));
  return hn::BitCast(df, VU16{_mm512_permutexvar_epi16(sources.raw, halves.raw)});
}

// A negative exponent such that each of `count` bfloat16 is a multiple of 2 to that power.
inline int GrainOf(const std::uint8_t* from, std::int64_t count) {
  // One less than the least magnitude; zeros wrap round to the top.
  VU16 least = hn::Set(du16, 0x3F80);
  const auto below = [](VU16 v) { return MagnitudeBits(v) - hn::Set(du16, 1); };
  for (; count >= kChunk; count -= kChunk, from += 2 * kChunk) {
    const Halves chunk = LoadHalves(from);
    least = hn::Min(least, hn::Min(below(chunk.v[0]), below(chunk.v[1])));
  }
  for (std::int64_t i = 0; i < count; i += kChunk / 2) {
    least = hn::Min(least, below(hn::BitCast(du16, LoadFirstBytes(from + 2 * i, 2 * (count - i)))));
  }
  return (hn::GetLane(hn::MinOfLanes(du16, least)) >> 7) - 127 - 7;
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#else
#define LOWBIT_HAS_BFLOAT16_PAIRS 0
#endif

#endif  // LOWBIT_SIMD_BFLOAT16_PAIRS_H_
