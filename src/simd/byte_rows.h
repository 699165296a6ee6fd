// The 256 byte values as 16 rows of 16, the reach of one shuffle. Work that takes a step per row
// gets cheap on data that keeps to a few of them, as the top bytes of floats do.
#ifndef LOWBIT_SIMD_BYTE_ROWS_H_
#define LOWBIT_SIMD_BYTE_ROWS_H_

#include <cstdint>

#include "simd/chunk.h"
#include "simd/lookup.h"

namespace lowbit::internal::LOWBIT_TARGET {

inline constexpr int kRows = 16;

// Shuffle indices: a byte's column if it is in this row, and otherwise one that yields 0.
HWY_INLINE VU8 ColumnsIn(int row, VU8 bytes) {
  const VU8 below_16_if_in_row = bytes ^ hn::Set(du8, row << 4);
  // An x86 shuffle looks at the top bit only; NEON's yields 0 for any index past the table.
  return HWY_ARCH_X86 ? hn::SaturatedAdd(below_16_if_in_row, hn::Set(du8, 0x70))
                      : below_16_if_in_row;
}

// Column 8 * kHalf + i gives bit i, and a column of the other half gives 0.
template <int kHalf>
HWY_INLINE VU8 OneHot(VU8 columns) {
  alignas(16) static constexpr std::uint8_t kBits[2][16] = {
      {1, 2, 4, 8, 16, 32, 64, 128}, {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128}};
  return hn::TableLookupBytesOr0(hn::LoadDup128(du8, kBits[kHalf]), columns);
}

class RowSet {
 public:
  HWY_INLINE void Add(VU8 bytes) {
    const VU8 rows = hn::ShiftRight<4>(bytes);
    low_ |= OneHot<0>(rows);
    high_ |= OneHot<1>(rows);
  }

  // Bit r tells whether a byte of row r was added.
  HWY_INLINE unsigned Bits() const {
    HWY_ALIGN std::uint64_t lanes[kChunk / 8];
    StoreVector(hn::InterleaveLower(du8, low_, high_) | hn::InterleaveUpper(du8, low_, high_),
                lanes);
    std::uint64_t all = 0;
    for (const std::uint64_t lane : lanes) all |= lane;
    all |= all >> 32;
    return (all | all >> 16) & 0xFFFF;
  }

 private:
  VU8 low_ = hn::Zero(du8);
  VU8 high_ = hn::Zero(du8);
};

// Replaces each byte by its entry in a table of 256. `count` is rounded up to four chunks.
HWY_INLINE void TranslateBytes(const std::uint8_t* HWY_RESTRICT table, std::uint8_t* bytes,
                               std::int64_t count) {
  if constexpr (kHasWideLookup) {
    HWY_UNROLL(4)
    for (std::int64_t i = 0; i < count; i += kChunk) {
      StoreVector(LookupBytes<256>(table, LoadVector(du8, bytes + i)), bytes + i);
    }
  } else {
    RowSet present;
    for (std::int64_t i = 0; i < count; i += kChunk) present.Add(LoadVector(du8, bytes + i));
    const unsigned rows = present.Bits();
    for (std::int64_t i = 0; i < count; i += 4 * kChunk) {
      VU8 entries[4] = {};
      for (unsigned left = rows; left != 0; left &= left - 1) {
        const int row = __builtin_ctz(left);
        HWY_UNROLL(4)
        for (int v = 0; v < 4; ++v) {
          entries[v] |=
              hn::TableLookupBytesOr0(hn::LoadDup128(du8, table + 16 * row),
                                      ColumnsIn(row, LoadVector(du8, bytes + i + v * kChunk)));
        }
      }
      HWY_UNROLL(4)
      for (int v = 0; v < 4; ++v) StoreVector(entries[v], bytes + i + v * kChunk);
    }
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_BYTE_ROWS_H_
