// Short instruction sequences that Highway 1.0.3 lacks, or wraps in fix-ups that the kernels do not
// need.
#ifndef LOWBIT_SIMD_INSTRUCTIONS_H_
#define LOWBIT_SIMD_INSTRUCTIONS_H_

#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The Pack functions narrow with saturation. Each 128-bit block of the result holds that block of
// `a`, then that of `b`; Collect (chunk.h) puts the elements in order.
//
// AtMost and AtLeast clamp `v` and pass its NaN on. Highway's Min and Max differ by target in that.
//
// RoundToInt32 rounds to nearest with ties to even, and saturates below. `v` is below 2^31.
#if HWY_ARCH_X86

#if HWY_TARGET == HWY_AVX2
#define LOWBIT_X86(name) _mm256_##name
#else
#define LOWBIT_X86(name) _mm512_##name
#endif
HWY_INLINE VI16 PackSigned(VI32 a, VI32 b) { return VI16{LOWBIT_X86(packs_epi32)(a.raw, b.raw)}; }
HWY_INLINE VU8 PackSigned(VU16 a, VU16 b) { return VU8{LOWBIT_X86(packs_epi16)(a.raw, b.raw)}; }
HWY_INLINE VU8 PackUnsigned(VU16 a, VU16 b) { return VU8{LOWBIT_X86(packus_epi16)(a.raw, b.raw)}; }
HWY_INLINE VF AtMost(VF v, VF limit) { return VF{LOWBIT_X86(min_ps)(limit.raw, v.raw)}; }
HWY_INLINE VF AtLeast(VF v, VF limit) { return VF{LOWBIT_X86(max_ps)(limit.raw, v.raw)}; }
HWY_INLINE VI32 RoundToInt32(VF v) { return VI32{LOWBIT_X86(cvtps_epi32)(v.raw)}; }
#undef LOWBIT_X86

#else

HWY_INLINE VI16 PackSigned(VI32 a, VI32 b) {
  return VI16(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw));
}
HWY_INLINE VU8 PackSigned(VU16 a, VU16 b) {
  const int8x8_t low = vqmovn_s16(vreinterpretq_s16_u16(a.raw));
  return VU8(vreinterpretq_u8_s8(vqmovn_high_s16(low, vreinterpretq_s16_u16(b.raw))));
}
HWY_INLINE VU8 PackUnsigned(VU16 a, VU16 b) {
  const uint8x8_t low = vqmovun_s16(vreinterpretq_s16_u16(a.raw));
  return VU8(vqmovun_high_s16(low, vreinterpretq_s16_u16(b.raw)));
}
HWY_INLINE VF AtMost(VF v, VF limit) { return VF(vminq_f32(v.raw, limit.raw)); }
HWY_INLINE VF AtLeast(VF v, VF limit) { return VF(vmaxq_f32(v.raw, limit.raw)); }
HWY_INLINE VI32 RoundToInt32(VF v) { return VI32(vcvtnq_s32_f32(v.raw)); }

#endif

// Hides that `v` is a constant, which GCC would build anew in each turn of a loop.
HWY_INLINE VU8 KeptInRegister(VU8 v) {
#if HWY_ARCH_X86
  asm("" : "+v"(v.raw));
#endif
  return v;
}

// v + 1 in the lanes of `mask`; `one` is 1 in all.
HWY_INLINE VU8 AddWhere(hn::Mask<hn::ScalableTag<std::uint8_t>> mask, VU8 v,
                        [[maybe_unused]] VU8 one) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return VU8{_mm512_mask_add_epi8(v.raw, mask.raw, v.raw, one.raw)};
#else
  return v - hn::VecFromMask(du8, mask);
#endif
}

// Adds three bits in every position: `sum` gets the low bit, and the high one is returned.
HWY_INLINE VU8 CarrySaveAdd(VU8 a, VU8 b, VU8& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // The carry is a where a equals b, and otherwise the inverse of the new sum.
  sum.raw = _mm512_ternarylogic_epi32(sum.raw, a.raw, b.raw, 0x96);
  return VU8{_mm512_ternarylogic_epi32(a.raw, b.raw, sum.raw, 0xD4)};
#else
  const VU8 carry = a ^ ((a ^ b) & (a ^ sum));
  sum ^= a ^ b;
  return carry;
#endif
}

// The upper and the lower 16 bits of the lanes of two float32 vectors. On AVX2 they come in an
// order of their own, which InOrder undoes once for whatever is computed from them.
struct SplitFloats {
  VU16 upper;
  VU16 lower;
};

#if HWY_TARGET == HWY_AVX2
HWY_INLINE SplitFloats Split(VF a, VF b) {
  const __m256i by_half = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,  //
                                           0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  const __m256i first = _mm256_shuffle_epi8(_mm256_castps_si256(a.raw), by_half);
  const __m256i second = _mm256_shuffle_epi8(_mm256_castps_si256(b.raw), by_half);
  return {VU16{_mm256_unpackhi_epi64(first, second)}, VU16{_mm256_unpacklo_epi64(first, second)}};
}
HWY_INLINE VU16 InOrder(VU16 v) { return VU16{_mm256_permute4x64_epi64(v.raw, 0xD8)}; }
#else
HWY_INLINE SplitFloats Split(VF a, VF b) {
  return {hn::ConcatOdd(du16, hn::BitCast(du16, b), hn::BitCast(du16, a)),
          hn::ConcatEven(du16, hn::BitCast(du16, b), hn::BitCast(du16, a))};
}
HWY_INLINE VU16 InOrder(VU16 v) { return v; }
#endif

// Each two bytes below 16 as one, the first in the low nibble.
HWY_INLINE auto JoinNibbles(VU8 v) {
  using Result = hn::Vec<hn::Half<hn::ScalableTag<std::uint8_t>>>;
#if HWY_TARGET == HWY_AVX2
  const __m256i sums = _mm256_maddubs_epi16(v.raw, _mm256_set1_epi16(0x1001));
  return Result{_mm_packus_epi16(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1))};
#elif HWY_ARCH_X86
  const __m512i sums = _mm512_maddubs_epi16(v.raw, _mm512_set1_epi16(0x1001));
  return Result{_mm512_maskz_cvtepi16_epi8(~0U, sums)};
#else
  const uint16x8_t pairs = vreinterpretq_u16_u8(v.raw);
  return Result(vmovn_u16(vsraq_n_u16(pairs, pairs, 4)));
#endif
}

// Rounds four float32 vectors to bfloat16 with two instructions, and returns whether the target has
// them. They flush a subnormal and keep a NaN's payload; SuitNativeBFloat16 rules both out.
#if defined(__AVX512BF16__)
HWY_INLINE bool TryNativeBFloat16(const VF* from, VU16* to) {
  const auto round = [&](int part) {
    return VU16{reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(from[part + 1].raw, from[part].raw))};
  };
  to[0] = round(0);
  to[1] = round(2);
  return true;
}

HWY_INLINE bool SuitNativeBFloat16(const VF* v) {
  constexpr int kNaNOrSubnormal = 0xA1;
  const auto odd = [&](int part) { return _mm512_fpclass_ps_mask(v[part].raw, kNaNOrSubnormal); };
  return _kortestz_mask16_u8(_kor_mask16(odd(0), odd(1)), _kor_mask16(odd(2), odd(3))) != 0;
}
#else
HWY_INLINE bool TryNativeBFloat16(const VF* /*from*/, VU16* /*to*/) { return false; }
HWY_INLINE bool SuitNativeBFloat16(const VF* /*v*/) { return false; }
#endif

// The first `size` bytes of a vector, and zeros after them; nothing else is read. `size` may be
// negative, or more than a vector.
HWY_INLINE VU8 LoadFirstBytes(const std::uint8_t* from, std::int64_t size) {
  const auto present = static_cast<std::size_t>(HWY_MIN(HWY_MAX(size, 0), kChunk));
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN std::uint8_t bytes[kChunk] = {};
  if (present > 0) __builtin_memcpy(bytes, from, present);
  return hn::Load(du8, bytes);
#else
  return hn::MaskedLoad(hn::FirstN(du8, present), du8, from);
#endif
}

// Asks for the cache lines of the kBytes at `from + distance`, which need not exist.
template <int kBytes>
HWY_INLINE void Prefetch(const void* from, std::int64_t distance) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + distance;
  HWY_UNROLL(8)
  for (int offset = 0; offset < kBytes; offset += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer could not go past its buffer
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));
  }
}

// How far ahead of a sequential read to ask.
inline constexpr std::int64_t kPrefetchDistance = 4096;

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_INSTRUCTIONS_H_
