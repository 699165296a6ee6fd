// Looking up every lane of a vector in a table.
#ifndef LOWBIT_SIMD_LOOKUP_H_
#define LOWBIT_SIMD_LOOKUP_H_

#include "simd/codes.h"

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
    const VU8 entries = kEntries == 64 ? hn::LoadU(du8, table)
                                       : hn::ZeroExtendVector(du8, hn::LoadU(kHalfOfBytes, table));
    return VU8{_mm512_maskz_permutexvar_epi8(~0ULL, indices.raw, entries.raw)};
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

// `found`, with the bytes from kFirst on replaced from the next piece of the table.
template <int kFirst>
HWY_INLINE VU8 Override(VU8 found, const std::uint8_t* table, VU8 indices) {
#if HWY_TARGET == HWY_AVX2
  // Bits 4 to 6 of an index are ignored.
  const auto beyond = hn::BitCast(di8, indices) > hn::Set(di8, kFirst - 1);
  return hn::IfThenElse(hn::RebindMask(du8, beyond), Direct<16>(table + kFirst, indices), found);
#elif HWY_ARCH_X86
  const __mmask64 beyond = _mm512_cmpgt_epi8_mask(indices.raw, _mm512_set1_epi8(kFirst - 1));
  const VU8 piece = hn::LoadDup128(du8, table + kFirst);
  return VU8{_mm512_mask_shuffle_epi8(found.raw, beyond, piece.raw, indices.raw)};
#else
  return VU8(
      vqtbx4q_u8(found.raw, vld1q_u8_x4(table + kFirst), (indices - hn::Set(du8, kFirst)).raw));
#endif
}

}  // namespace lookup_internal

// Whether a table of 128 entries takes just an instruction or two.
inline constexpr bool kHasWideLookup = lookup_internal::kDirectEntries > 16;

// table[index] for each byte. kEntries is a power of two from 16 to 256. An index past them gives 0
// or any entry.
template <int kEntries>
HWY_INLINE VU8 LookupBytes(const std::uint8_t* table, VU8 indices) {
  using lookup_internal::kDirectEntries;
  if constexpr (kEntries == 256) {
    const VU8 low_bits = indices & hn::Set(du8, 0x7F);
    return hn::IfThenElse(low_bits == indices, LookupBytes<128>(table, low_bits),
                          LookupBytes<128>(table + 128, low_bits));
  } else if constexpr (kEntries <= kDirectEntries) {
    return lookup_internal::Direct<kEntries>(table, indices);
  } else {
    constexpr int kBefore = kEntries - kDirectEntries;
    return lookup_internal::Override<kBefore>(LookupBytes<kBefore>(table, indices), table, indices);
  }
}

// A chunk of packed 4-bit codes, looked up in 16 floats, if the target has a quick way for that.
HWY_INLINE bool TryLookupNibbles([[maybe_unused]] const std::uint8_t* from,
                                 [[maybe_unused]] const float* table,
                                 [[maybe_unused]] Floats& values) {
#if defined(__AVX512VBMI__)
  // Lane i takes the bits from 4 i on of eight bytes. The lookup reads only the lowest four.
  const VU32 first_bits = hn::ShiftLeft<2>(hn::Iota(du32, 0));
  values = MakeFloats([&](int part) {
    std::uint64_t codes = 0;
    std::memcpy(&codes, from + 8 * part, sizeof(codes));
    const __m512i indices =
        _mm512_maskz_multishift_epi64_epi8(~0ULL, first_bits.raw, hn::Set(du64, codes).raw);
    return VF{_mm512_maskz_permutexvar_ps(0xFFFF, indices, LoadVector(df, table).raw)};
  });
  return true;
#else
  return false;
#endif
}

// A chunk of packed 4-bit codes, looked up in tables of 16 words: one table for each 32 elements.
HWY_INLINE Halves LookupNibbles(const std::uint8_t* from, const std::uint16_t* first,
                                [[maybe_unused]] const std::uint16_t* second) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // The instruction reads five bits of an index, so it gets the table twice.
  const auto lookup = [](const std::uint8_t* codes, const std::uint16_t* table) {
    const VU32 pairs = hn::PromoteTo(du32, LoadVector(hn::Full128<std::uint8_t>(), codes));
    const __m256i entries = LoadVector(hn::Full256<std::uint16_t>(), table).raw;
    return VU16{_mm512_maskz_permutexvar_epi16(~0U, (pairs | hn::ShiftLeft<12>(pairs)).raw,
                                               _mm512_maskz_broadcast_i64x4(0xFF, entries))};
  };
  return {lookup(from, first), lookup(from + 16, second)};
#else
#if HWY_ARCH_X86
  const __m256i planes = _mm256_shuffle_epi8(
      LoadVector(du8, first).raw, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                      0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15)));
  const VU8 low_bytes{_mm256_permute4x64_epi64(planes, 0x88)};
  const VU8 high_bytes{_mm256_permute4x64_epi64(planes, 0xDD)};
#else
  const uint8x16x2_t planes = vld2q_u8(reinterpret_cast<const std::uint8_t*>(first));
  const VU8 low_bytes(planes.val[0]);
  const VU8 high_bytes(planes.val[1]);
#endif
  const VU8 codes = Deal<2>(LoadCodes(4, from));
  const VU8 low = hn::TableLookupBytes(low_bytes, codes);
  const VU8 high = hn::TableLookupBytes(high_bytes, codes);
  return {hn::BitCast(du16, hn::InterleaveLower(du8, low, high)),
          hn::BitCast(du16, hn::InterleaveUpper(du8, low, high))};
#endif
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_LOOKUP_H_
