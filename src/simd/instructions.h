// Single instructions that Highway 1.0.3 lacks, or wraps in fix-ups that the kernels do not need.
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

// Asks for the cache lines of the kBytes at `from + distance`, which need not exist. kLevel is the
// cache to fill, 1 or 2.
template <int kBytes, int kLevel = 1>
HWY_INLINE void Prefetch(const void* from, std::int64_t distance) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + distance;
  HWY_UNROLL(8)
  for (int offset = 0; offset < kBytes; offset += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer could not go past its buffer
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset), 0, 4 - kLevel);
  }
}

// How far ahead of a sequential read to ask.
inline constexpr std::int64_t kPrefetchDistance = 4096;

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_INSTRUCTIONS_H_
