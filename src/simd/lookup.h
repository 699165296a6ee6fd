// Looking up every byte of a vector in a table.
#ifndef LOWBIT_SIMD_LOOKUP_H_
#define LOWBIT_SIMD_LOOKUP_H_

#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace lookup_internal {

// The most entries that one instruction takes.
#if defined(__AVX512VBMI__)
inline constexpr int kDirectEntries = 128;

template <int kEntries>
HWY_INLINE VU8 Direct(const std::uint8_t* table, VU8 indices) {
  if constexpr (kEntries == 128) {
    return VU8{_mm512_permutex2var_epi8(_mm512_loadu_si512(table), indices.raw,
                                        _mm512_loadu_si512(table + 64))};
  } else if constexpr (kEntries > 16) {
    const __m512i entries = _mm512_maskz_loadu_epi8(~0ULL >> (64 - kEntries), table);
    return VU8{_mm512_maskz_permutexvar_epi8(~0ULL, indices.raw, entries)};
  } else {
    return hn::TableLookupBytes(hn::LoadDup128(du8, table), indices);
  }
}
#elif HWY_ARCH_X86
inline constexpr int kDirectEntries = 16;

template <int kEntries>
HWY_INLINE VU8 Direct(const std::uint8_t* table, VU8 indices) {
  return hn::TableLookupBytes(hn::LoadDup128(du8, table), indices);
}
#else
inline constexpr int kDirectEntries = 64;

template <int kEntries>
HWY_INLINE VU8 Direct(const std::uint8_t* table, VU8 indices) {
  if constexpr (kEntries == 64) return VU8(vqtbl4q_u8(vld1q_u8_x4(table), indices.raw));
  if constexpr (kEntries == 32) return VU8(vqtbl2q_u8(vld1q_u8_x2(table), indices.raw));
  return VU8(vqtbl1q_u8(vld1q_u8(table), indices.raw));
}
#endif

// A longer table is two halves, and one bit of the index chooses between them.
template <int kEntries>
HWY_INLINE VU8 ByHalves(const std::uint8_t* table, VU8 indices, VU8 low_bits) {
  if constexpr (kEntries <= kDirectEntries) {
    return Direct<kEntries>(table, low_bits);
  } else {
    constexpr int kHalf = kEntries / 2;
    return hn::IfThenElse(hn::TestBit(indices, hn::Set(du8, kHalf)),
                          ByHalves<kHalf>(table + kHalf, indices, low_bits),
                          ByHalves<kHalf>(table, indices, low_bits));
  }
}

}  // namespace lookup_internal

// table[index] for each byte. kEntries is a power of two from 16 to 256, above every index.
template <int kEntries>
HWY_INLINE VU8 LookupBytes(const std::uint8_t* table, VU8 indices) {
  using lookup_internal::kDirectEntries;
  const VU8 low_bits =
      kEntries > kDirectEntries ? indices & hn::Set(du8, kDirectEntries - 1) : indices;
  return lookup_internal::ByHalves<kEntries>(table, indices, low_bits);
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_LOOKUP_H_
