// Encoders to the wide types, to nearest with ties to even.
//
// encoder(chunk, to) stores the chunk that a loader gave; `bits` is the width of an element.
// encoder.Normal does the same, more quickly, for zeros and normal float32 values that need no
// saturation.
#ifndef LOWBIT_SIMD_ENCODE_WIDE_H_
#define LOWBIT_SIMD_ENCODE_WIDE_H_

#include "core/buffer.h"
#include "simd/load.h"

namespace lowbit::internal::LOWBIT_TARGET {

struct Float32Encoder {
  static constexpr int bits = 32;

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    const VF nan = hn::BitCast(df, hn::Set(du32, 0x7FFFFFFF));
    StoreFloats(Map([&](VF v) { return hn::IfThenElse(hn::IsNaN(v), nan, v); }, AsFloats(chunk)),
                to);
  }

  HWY_INLINE static void Normal(const Floats& x, std::uint8_t* to) { StoreFloats(x, to); }
};

// To bfloat16, to nearest with ties to even. Right for all but NaN, whose payload may carry.
HWY_INLINE VU16 RoundToBFloat16(VF a, VF b) {
  const auto [upper, lower] = Split(a, b);
  const VU16 untied = hn::OrAnd(lower, upper, hn::Set(du16, 1));
  // The average keeps the carry of untied + 0x7FFF in its top bit.
  return InOrder(upper + hn::ShiftRight<15>(hn::AverageRound(untied, hn::Set(du16, 0x7FFE))));
}

// To float16, to nearest with ties to even.
HWY_INLINE VU16 RoundToFloat16(VF a, VF b) {
  const auto narrow = [](VF v) {
    return hn::BitCast(kPerFloat<std::uint16_t>, hn::DemoteTo(kPerFloat<hwy::float16_t>, v));
  };
  return hn::Combine(du16, narrow(b), narrow(a));
}

// float16 or bfloat16.
template <DType kType>
struct HalfEncoder {
  static constexpr int bits = 16;
  static constexpr FloatFormat kFormat = FormatOf(kType);

  template <class Chunk>
  HWY_INLINE Halves Codes(const Chunk& chunk) const {
    const Floats x = AsFloats(chunk);
    Halves codes;
    if (!RoundOrdinary(x, codes)) [[unlikely]] {
      const Halves odd = AsHalves(x);
      codes = {FixSpecial(Round(x.v[0], x.v[1]), odd.v[0]),
               FixSpecial(Round(x.v[2], x.v[3]), odd.v[1])};
    }
    return WithZerosAsAsked(codes);
  }

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    StoreHalves(Codes(chunk), to);
  }

  HWY_INLINE void Normal(const Floats& x, std::uint8_t* to) const {
    Halves codes;
    if (kType == DType::kFloat16 || !TryNativeBFloat16(x.v, codes.v))
      codes = {Round(x.v[0], x.v[1]), Round(x.v[2], x.v[3])};
    StoreHalves(WithZerosAsAsked(codes), to);
  }

  HWY_INLINE static VU16 Round(VF a, VF b) {
    return kType == DType::kFloat16 ? RoundToFloat16(a, b) : RoundToBFloat16(a, b);
  }

  // Inf and NaN are rare, so one test covers the chunk. Returns false if there may be any.
  HWY_INLINE bool RoundOrdinary(const Floats& x, Halves& codes) const {
    const auto all_below_largest = [](VU16 first, VU16 second) {
      return !AnyAbove({MagnitudeBits(first), MagnitudeBits(second)}, kFormat.largest - 1);
    };
    if (kType == DType::kBFloat16 && TryNativeBFloat16(x.v, codes.v) && SuitNativeBFloat16(x.v)) {
      return !saturate || all_below_largest(codes.v[0], codes.v[1]);
    }
    codes = {Round(x.v[0], x.v[1]), Round(x.v[2], x.v[3])};
    if (kType == DType::kFloat16) return all_below_largest(codes.v[0], codes.v[1]);
    return all_below_largest(Split(x.v[0], x.v[1]).upper, Split(x.v[2], x.v[3]).upper);
  }

  HWY_INLINE VU16 FixSpecial(VU16 codes, VU16 source) const {
    const VU16 limit = hn::Set(du16, saturate ? kFormat.largest : kFormat.infinity);
    const VU16 clamped =
        hn::OrAnd(hn::Min(MagnitudeBits(codes), limit), codes, hn::Set(du16, 0x8000));
    return hn::IfThenElse(MagnitudeBits(source) > hn::Set(du16, 0x7F80),
                          hn::Set(du16, saturate ? 0 : kFormat.nan), clamped);
  }

  HWY_INLINE Halves WithZerosAsAsked(const Halves& codes) const {
    const auto drop = [](VU16 v) { return hn::IfThenZeroElse(v == hn::Set(du16, 0x8000), v); };
    return drop_negative_zero ? Halves{drop(codes.v[0]), drop(codes.v[1])} : codes;
  }

  bool saturate = false;
  bool drop_negative_zero = false;
};

// Returns use(encoder).
template <class Use>
HWY_INLINE auto WithWideEncoder(const Encoding& encoding, Use use) {
  if (encoding.dtype == DType::kFloat32) return use(Float32Encoder());
  return encoding.dtype == DType::kFloat16 ? use(HalfEncoder<DType::kFloat16>{encoding.saturate})
                                           : use(HalfEncoder<DType::kBFloat16>{encoding.saturate});
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_ENCODE_WIDE_H_
