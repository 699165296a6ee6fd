// Between elements and their two planes, the mantissa and the symbols, a chunk at a time.
#ifndef LOWBIT_OPS_HANS_PLANES_H_
#define LOWBIT_OPS_HANS_PLANES_H_

#include <cstdint>

#include "simd/chunk.h"

namespace lowbit::internal::LOWBIT_TARGET {

// For elements of this many bytes:
//   VU8 Split(elements, mantissa)           writes a chunk's mantissa and returns its symbols
//   void Merge(mantissa, symbols, elements) writes the chunk that they make
template <int kBytes>
class Planes;

template <>
class Planes<2> {
 public:
  static HWY_INLINE VU8 Split(const std::uint8_t* elements, std::uint8_t* mantissa) {
    const VU8 first = LoadVector(du8, elements);
    const VU8 second = LoadVector(du8, elements + kChunk);
    StoreVector(hn::ConcatEven(du8, second, first), mantissa);
    return hn::ConcatOdd(du8, second, first);
  }

  static HWY_INLINE void Merge(const std::uint8_t* mantissa, VU8 symbols, std::uint8_t* elements) {
    const VU8 low = Deal<2>(LoadVector(du8, mantissa));
    const VU8 high = Deal<2>(symbols);
    StoreVector(hn::InterleaveLower(du8, low, high), elements);
    StoreVector(hn::InterleaveUpper(du8, low, high), elements + kChunk);
  }
};

// A vector of float32 holds three quarters of mantissa (a, b, c) and one of symbols (s). Each of a
// chunk's four vectors is sorted so that its quarters already stand where their planes need them,
// and blends do the rest:
//   sorted vectors   a0 b0 c0 s0 | b1 c1 s1 a1 | c2 s2 a2 b2 | s3 a3 b3 c3
//   planes           a0 b0 c0 a1 | b1 c1 a2 b2 | c2 a3 b3 c3 | s3 s2 s1 s0
template <>
class Planes<4> {
 public:
  static HWY_INLINE VU8 Split(const std::uint8_t* elements, std::uint8_t* mantissa) {
    const VU32 v0 = Sort<0>(elements);
    const VU32 v1 = Sort<1>(elements);
    const VU32 v2 = Sort<2>(elements);
    const VU32 v3 = Sort<3>(elements);
    StoreVector(Blend<3>(v0, v1), mantissa);
    StoreVector(Blend<2>(v1, v2), mantissa + kChunk);
    StoreVector(Blend<1>(v2, v3), mantissa + 2 * kChunk);
    return PermuteWords<QuartersReversed>(
        hn::BitCast(du8, Blend<2>(Blend<1>(v3, v2), Blend<3>(v1, v0))));
  }

  static HWY_INLINE void Merge(const std::uint8_t* mantissa, VU8 symbols, std::uint8_t* elements) {
    const VU32 m0 = LoadVector(du32, mantissa);
    const VU32 m1 = LoadVector(du32, mantissa + kChunk);
    const VU32 m2 = LoadVector(du32, mantissa + 2 * kChunk);
    const VU32 s = hn::BitCast(du32, PermuteWords<QuartersReversed>(symbols));
    StoreVector(Unsort<0>(Blend<3>(m0, s)), elements);
    StoreVector(Unsort<1>(Blend<2>(m1, Blend<3>(s, m0))), elements + kChunk);
    StoreVector(Unsort<2>(Blend<1>(m2, Blend<2>(s, m1))), elements + 2 * kChunk);
    StoreVector(Unsort<3>(Blend<1>(s, m2)), elements + 3 * kChunk);
  }

 private:
  static constexpr int kQuarter = kFloatLanes / 4;

  // The word's place in sorted vector number kVector, once each 16-byte block has three words of
  // mantissa and then one of symbols.
  template <int kVector>
  static constexpr int SortedPlace(int word) {
    const int place = word % 4 == 3 ? 3 * kQuarter + word / 4 : word - word / 4;
    return (place + 3 * kQuarter * kVector) % kFloatLanes;
  }

  template <int kVector>
  static constexpr int SortedFrom(int place) {
    int word = 0;
    while (SortedPlace<kVector>(word) != place) ++word;
    return word;
  }

  static constexpr int QuartersReversed(int word) {
    return (3 - word / kQuarter) * kQuarter + word % kQuarter;
  }

  template <int kQuartersOfFirst>
  static HWY_INLINE VU32 Blend(VU32 first, VU32 second) {
    return hn::IfThenElse(hn::FirstN(du32, kQuartersOfFirst * kQuarter), first, second);
  }

  template <int kVector>
  static HWY_INLINE VU32 Sort(const std::uint8_t* elements) {
    alignas(16) static constexpr std::uint8_t kSymbolsLast[16] = {0,  1,  2,  4,  5, 6, 8,  9,
                                                                  10, 12, 13, 14, 3, 7, 11, 15};
    const VU8 blocks = hn::TableLookupBytes(LoadVector(du8, elements + kVector * kChunk),
                                            hn::LoadDup128(du8, kSymbolsLast));
    return hn::BitCast(du32, PermuteWords<SortedFrom<kVector>>(blocks));
  }

  template <int kVector>
  static HWY_INLINE VU8 Unsort(VU32 sorted) {
    alignas(16) static constexpr std::uint8_t kSymbolsBack[16] = {0, 1, 2, 12, 3, 4,  5,  13,
                                                                  6, 7, 8, 14, 9, 10, 11, 15};
    return hn::TableLookupBytes(PermuteWords<SortedPlace<kVector>>(hn::BitCast(du8, sorted)),
                                hn::LoadDup128(du8, kSymbolsBack));
  }
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_HANS_PLANES_H_
