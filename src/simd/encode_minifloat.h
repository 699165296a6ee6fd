// Encoding the 4-bit, 6-bit and 8-bit binary floats, in 16-bit lanes and with the format as data.
#ifndef LOWBIT_SIMD_ENCODE_MINIFLOAT_H_
#define LOWBIT_SIMD_ENCODE_MINIFLOAT_H_

#include "core/buffer.h"
#include "simd/load.h"

namespace lowbit::internal::LOWBIT_TARGET {

constexpr bool IsNearest(RoundMode mode) {
  return mode == RoundMode::kRint || mode == RoundMode::kRound;
}

// Rounds bfloat16 magnitudes to codes.
//
// Subtracting a `cut` from the bits renumbers the binades: 1 is the one just below the least
// positive value, the subnormals follow, M + 2 is the first normal one, and all that is smaller
// lands in 0. Dividing by a power of two first, as MX does, only moves the cut. With the exponent
// field counted from the first normal binade and the leading one in place below it, a magnitude
// times 2^(min(binade, M + 2) - 1) is its code with 8 fraction bits. For e2m1, 0.75 lies in
// binade 2 with the significand 0xC0, which gives 0x180: the tie between codes 1 and 2.
class MinifloatRounder {
 public:
  // With `to_overflow`, what is too large gets the code after the largest; otherwise the largest.
  HWY_INLINE MinifloatRounder(const FloatFormat& format, RoundMode mode, bool to_overflow)
      : first_normal_(hn::Set(du16, format.mantissa_bits + 2)),
        normal_offset_(hn::Set(du16, (format.mantissa_bits + 1) << 7)),
        limit_(
            hn::Set(du16, ((format.largest + (to_overflow ? 1 : 0)) << (7 - format.mantissa_bits)) +
                              ((format.mantissa_bits + 1) << 7))),
        ties_to_even_(hn::Set(du16, mode == RoundMode::kRint ? 1 : 0)),
        positive_bias_(hn::Set(du16, mode == RoundMode::kCeil ? 0xFF : 0)),
        negative_bias_(hn::Set(du16, mode == RoundMode::kFloor ? 0xFF : 0)) {}

  // The exponent field to subtract, for values that are divided by 2^(scale_code - 127).
  static constexpr int CutField(const FloatFormat& format, int scale_code) {
    return scale_code - format.bias - format.mantissa_bits - 1;
  }

  // kRint and kRound.
  HWY_INLINE VU16 Nearest(VU16 value, VU16 cut) const {
    const VU16 fixed = FixedPoint(MagnitudeBits(value), cut);
    // An even code loses a tie by being one unit short; the product is (x + 128) >> 8.
    const VU16 biased = fixed - hn::AndNot(hn::ShiftRight<8>(fixed), ties_to_even_);
    return hn::BitCast(du16, hn::MulFixedPoint15(hn::BitCast(di16, biased), hn::Set(di16, 128)));
  }

  // kFloor, kCeil and kTrunc.
  HWY_INLINE VU16 Directed(VU16 value, VU16 cut) const {
    const VU16 magnitude = MagnitudeBits(value);
    const VU16 fixed = hn::Max(FixedPoint(magnitude, cut), hn::Min(magnitude, hn::Set(du16, 1)));
    const VU16 negative = hn::BitCast(du16, hn::BroadcastSignBit(hn::BitCast(di16, value)));
    return hn::ShiftRight<8>(fixed + hn::IfVecThenElse(negative, negative_bias_, positive_bias_));
  }

 private:
  HWY_INLINE VU16 FixedPoint(VU16 magnitude, VU16 cut) const {
    // A multiplication, because AVX2 cannot shift 16-bit lanes by different amounts.
    alignas(16) static constexpr std::uint8_t kFactors[16] = {0, 1, 2, 4, 8, 16};
    const VU16 shifted = hn::Min(hn::SaturatedSub(magnitude, cut), limit_);
    const VU16 binade = hn::Min(hn::ShiftRight<7>(shifted), first_normal_);
    const VU16 factor = hn::BitCast(du16, LookupBytes<16>(kFactors, hn::BitCast(du8, binade)));
    const VU16 subnormal = hn::OrAnd(hn::Set(du16, 0x80), shifted, hn::Set(du16, 0x7F));
    return hn::Max(hn::SaturatedSub(shifted, normal_offset_), subnormal) * factor;
  }

  VU16 first_normal_;
  VU16 normal_offset_;
  VU16 limit_;
  VU16 ties_to_even_;
  VU16 positive_bias_;
  VU16 negative_bias_;
};

// Adds the signs of `x` to packed magnitude codes, where `sign_bit` is not 0.
HWY_INLINE VU8 WithSigns(VU8 magnitudes, const Halves& x, VU8 sign_bit) {
  const auto negative = hn::BitCast(di8, PackSigned(x.v[0], x.v[1])) < hn::Zero(di8);
  return hn::IfThenElse(hn::RebindMask(du8, negative), magnitudes | sign_bit, magnitudes);
}

// Which elements are NaN, in the order that the Pack functions give.
HWY_INLINE auto PackedNaNs(const Halves& x) {
  const VU16 infinity = hn::Set(du16, 0x7F80);
  const VU8 above = PackSigned(hn::SaturatedSub(MagnitudeBits(x.v[0]), infinity),
                               hn::SaturatedSub(MagnitudeBits(x.v[1]), infinity));
  return hn::RebindMask(du8, hn::BitCast(di8, above) > hn::Zero(di8));
}

template <bool kDirected>
class MinifloatEncoder {
 public:
  HWY_INLINE explicit MinifloatEncoder(const Encoding& encoding)
      : bits(BitWidth(encoding.dtype)),
        format_(FormatOf(encoding.dtype)),
        keeps_nan_(!encoding.saturate && format_.nan != 0),
        rounder_(format_, encoding.mode, keeps_nan_),
        cut_(hn::Set(du16, MinifloatRounder::CutField(format_, 127) << 7)),
        sign_bit_(hn::Set(du8, format_.sign_bit())),
        nan_(hn::Set(du8, keeps_nan_ ? format_.nan : 0)) {}

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    const Halves x = AsHalves(chunk);
    const VU8 magnitudes = PackSigned(Round(x.v[0]), Round(x.v[1]));
    // e4m3fn overflows to the code of NaN, which has no sign.
    const auto nan = hn::Or(PackedNaNs(x), magnitudes == hn::Set(du8, 0x7F));
    StoreCodes(bits, Collect<2>(hn::IfThenElse(nan, nan_, WithSigns(magnitudes, x, sign_bit_))),
               to);
  }

  const int bits;

 private:
  HWY_INLINE VU16 Round(VU16 value) const {
    return kDirected ? rounder_.Directed(value, cut_) : rounder_.Nearest(value, cut_);
  }

  FloatFormat format_;
  bool keeps_nan_;
  MinifloatRounder rounder_;
  VU16 cut_;
  VU8 sign_bit_;
  VU8 nan_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_ENCODE_MINIFLOAT_H_
