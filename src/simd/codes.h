// A chunk of 4-bit, 6-bit or 8-bit codes: packed in memory, a byte each in a vector.
#ifndef LOWBIT_SIMD_CODES_H_
#define LOWBIT_SIMD_CODES_H_

#include <type_traits>

#include "core/buffer.h"
#include "simd/chunk.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The bytes that a loop over `count` elements reads or writes: whole chunks, and for 6 bits the
// rest of the last vector.
constexpr std::int64_t TouchedBytes(std::int64_t count, int bits) {
  return BytesOf((count + kChunk - 1) & -kChunk, bits) + (bits == 6 ? kChunk / 4 : 0);
}

namespace codes_internal {

// Sixteen 6-bit codes fill three of the four 32-bit words of a 128-bit block.
constexpr int SpreadFrom(int word) { return word - word / 4; }
constexpr int SqueezedFrom(int word) { return (word + word / 3) % kFloatLanes; }
alignas(16) inline constexpr std::uint8_t kSpreadBytes[16] = {0, 1, 2, 2, 3, 4,  5,  5,
                                                              6, 7, 8, 8, 9, 10, 11, 11};
alignas(16) inline constexpr std::uint8_t kSqueezeBytes[16] = {0,  1,  2,  4,  5, 6, 8, 9,
                                                               10, 12, 13, 14, 0, 0, 0, 0};

// The bits of `a` under `mask`, and those of `b` elsewhere.
HWY_INLINE VU32 Merge(std::uint32_t mask, VU32 a, VU32 b) {
  return hn::OrAnd(hn::AndNot(hn::Set(du32, mask), b), hn::Set(du32, mask), a);
}

}  // namespace codes_internal

// Calls use(bits) with 4, 6 or 8 as a constant, for a loop too short to carry the choice.
template <class Use>
HWY_INLINE void WithCodeWidth(int bits, Use use) {
  if (bits == 4) return use(std::integral_constant<int, 4>());
  if (bits == 6) return use(std::integral_constant<int, 6>());
  use(std::integral_constant<int, 8>());
}

HWY_INLINE VU8 LoadCodes(int bits, const std::uint8_t* from) {
  using codes_internal::Merge;
  if (bits == 8) return LoadVector(du8, from);
  if (bits == 4) {
    const VU16 pairs = hn::PromoteTo(du16, LoadVector(kHalfOfBytes, from));
    return hn::BitCast(du8, (pairs | hn::ShiftLeft<4>(pairs)) & hn::Set(du16, 0x0F0F));
  }
  const VU8 blocks = PermuteWords<codes_internal::SpreadFrom>(LoadVector(du8, from));
  const VU32 fours = hn::BitCast(
      du32, hn::TableLookupBytes(blocks, hn::LoadDup128(du8, codes_internal::kSpreadBytes)));
  const VU32 twos = Merge(0x0000FFFF, fours, hn::ShiftLeft<4>(fours));
  const VU32 ones = Merge(0x00FF00FF, twos, hn::ShiftLeft<2>(twos));
  return hn::BitCast(du8, ones) & hn::Set(du8, 0x3F);
}

// The codes have no bits above `bits`.
HWY_INLINE void StoreCodes(int bits, VU8 codes, std::uint8_t* to) {
  using codes_internal::Merge;
  if (bits == 8) return StoreVector(codes, to);
  if (bits == 4) return StoreVector(JoinNibbles(codes), to);
  const VU32 ones = hn::BitCast(du32, codes);
  const VU32 twos = Merge(0x003F003F, ones, hn::ShiftRight<2>(ones));
  const VU32 fours = Merge(0x00000FFF, twos, hn::ShiftRight<4>(twos));
  const VU8 blocks = hn::TableLookupBytes(hn::BitCast(du8, fours),
                                          hn::LoadDup128(du8, codes_internal::kSqueezeBytes));
  StoreVector(PermuteWords<codes_internal::SqueezedFrom>(blocks), to);
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_CODES_H_
