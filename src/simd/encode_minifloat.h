// Encoding the 4-bit, 6-bit and 8-bit binary floats, in byte lanes and with the format as data.
#ifndef LOWBIT_SIMD_ENCODE_MINIFLOAT_H_
#define LOWBIT_SIMD_ENCODE_MINIFLOAT_H_

#include "core/buffer.h"
#include "simd/load.h"

namespace lowbit::internal::LOWBIT_TARGET {

constexpr bool IsNearest(RoundMode mode) {
  return mode == RoundMode::kRint || mode == RoundMode::kRound;
}

// Rounds bfloat16 values that are not NaN to codes, which come in the order that Pack gives.
//
// Subtracting a `cut` from a magnitude's bits renumbers the binades: 0 is the one just below the
// least positive value, 1 to M are the subnormal ones, and all that is smaller becomes 0. Dividing
// by a power of two first, as MX does, only moves the cut. What is left splits into two bytes: the
// `lead`, which is the binade and M mantissa bits, and the `rest`. A normal code is the lead less
// a constant, and a subnormal one comes from a table of the first 32 leads. Each of the two is too
// small where the other is right, so the code is their maximum.
//
// In e2m1, 0.75 has the lead 3 and the rest 0. The table says that a tie goes up there, to code 2;
// the normal formula gives 3 - 2 = 1.
class MinifloatRounder {
 public:
  // With `to_overflow`, what is too large gets the code after the largest; otherwise the largest.
  HWY_INLINE MinifloatRounder(DType dtype, RoundMode mode, bool to_overflow)
      : MinifloatRounder(FormatOf(dtype), mode, to_overflow) {}

  // For values that are divided by 2^(scale_code - 127). Ties go away from zero by being one unit
  // above a tie that goes down.
  static constexpr int Cut(DType dtype, RoundMode mode, int scale_code) {
    const FloatFormat format = FormatOf(dtype);
    const int field = scale_code - format.bias - format.mantissa_bits;
    return field * 128 - (mode == RoundMode::kRound ? 1 : 0);
  }

  // kRint and kRound.
  HWY_INLINE VU8 Nearest(const Halves& x, const Halves& cuts) const {
    const VU16 first = hn::SaturatedSub(MagnitudeBits(x.v[0]), cuts.v[0]);
    const VU16 second = hn::SaturatedSub(MagnitudeBits(x.v[1]), cuts.v[1]);
    const VU8 lead = Lead(first, second);
    const VU8 rest = PackUnsigned(first & rest_mask_, second & rest_mask_);
    const auto up = hn::BitCast(di8, hn::OrAnd(rest, lead, odd_wins_)) > hn::BitCast(di8, half_);
    const VU8 normal = AddWhere(hn::RebindMask(du8, up), Normal(lead), one_);
    const VU8 subnormal = hn::AverageRound(Subnormal(lead), hn::Min(rest, one_));
    return hn::Min(hn::Max(normal, subnormal), limit_);
  }

  // kFloor, kCeil and kTrunc. Going away from zero is truncating the next smaller magnitude, and
  // then adding one.
  HWY_INLINE VU8 Directed(const Halves& x, const Halves& cuts) const {
    const auto goes_away = [&](VU16 v) {
      return hn::Min(hn::SaturatedSub(v ^ sign_flip_, hn::Set(du16, 0x8000)), away_);
    };
    const Halves away{goes_away(x.v[0]), goes_away(x.v[1])};
    const VU8 lead = Lead(hn::SaturatedSub(MagnitudeBits(x.v[0]) - away.v[0], cuts.v[0]),
                          hn::SaturatedSub(MagnitudeBits(x.v[1]) - away.v[1], cuts.v[1]));
    const VU8 truncated = hn::Max(Normal(lead), Subnormal(lead));
    return hn::Min(truncated + PackUnsigned(away.v[0], away.v[1]), limit_);
  }

  HWY_INLINE bool AnyAtLimit(VU8 magnitudes) const {
    return !hn::AllFalse(du8, magnitudes == limit_);
  }

  HWY_INLINE VU8 WithSigns(VU8 magnitudes, const Halves& x) const {
    const VU16 signs = hn::BitCast(du16, PackSigned(x.v[0], x.v[1]));
    return hn::OrAnd(magnitudes, hn::BitCast(du8, hn::ShiftRightSame(signs, spare_bits_)),
                     sign_bit_);
  }

 private:
  // By mantissa bits, mode and lead. A directed mode has the truncated code. A nearest mode has the
  // sum of the codes for a rest of 0 and for any other, less one: averaging that with 0 or with 1
  // gives each back.
  struct SubnormalTables {
    alignas(32) std::uint8_t codes[3][3][32];
  };

  static constexpr SubnormalTables MakeTables() {
    SubnormalTables tables{};
    for (int m = 1; m <= 3; ++m) {
      for (int i = 0; i < 32; ++i) {
        const int lead = i < (m + 1) << m ? i : ((m + 1) << m) - 1;
        const int shift = m + 1 - (lead >> m);
        const int significand = (1 << m) + lead % (1 << m);
        const int below_half = (1 << (shift - 1)) - 1;
        const int truncated = significand >> shift;
        const int above_tie = (significand + below_half + 1) >> shift;
        tables.codes[m - 1][0][i] =
            above_tie + ((significand + below_half + truncated % 2) >> shift) - 1;
        tables.codes[m - 1][1][i] = above_tie + ((significand + below_half) >> shift) - 1;
        tables.codes[m - 1][2][i] = truncated;
      }
    }
    return tables;
  }

  HWY_INLINE MinifloatRounder(const FloatFormat& format, RoundMode mode, bool to_overflow)
      : lead_factor_(hn::Set(du16, 512 << format.mantissa_bits)),
        rest_mask_(hn::Set(du16, 0x7F >> format.mantissa_bits)),
        sign_flip_(hn::Set(du16, mode == RoundMode::kCeil ? 0x8000 : 0)),
        away_(hn::Set(du16, mode == RoundMode::kTrunc ? 0 : 1)),
        odd_wins_(hn::Set(du8, mode == RoundMode::kRint ? 1 : 0)),
        one_(KeptInRegister(hn::Set(du8, 1))),
        half_(hn::Set(du8, 0x40 >> format.mantissa_bits)),
        normal_offset_(hn::Set(du8, format.mantissa_bits << format.mantissa_bits)),
        limit_(hn::Set(du8, format.largest + (to_overflow ? 1 : 0))),
        sign_bit_(hn::Set(du8, format.sign_bit())),
        spare_bits_(7 - format.exponent_bits - format.mantissa_bits) {
    static constexpr SubnormalTables kTables = MakeTables();
    subnormal_ =
        kTables.codes[format.mantissa_bits - 1][IsNearest(mode) ? static_cast<int>(mode) : 2];
  }

  HWY_INLINE VU8 Lead(VU16 first, VU16 second) const {
    return PackUnsigned(hn::MulHigh(first, lead_factor_), hn::MulHigh(second, lead_factor_));
  }
  HWY_INLINE VU8 Normal(VU8 lead) const { return hn::SaturatedSub(lead, normal_offset_); }
  // Past the table any entry will do, since none is above a normal code.
  HWY_INLINE VU8 Subnormal(VU8 lead) const { return LookupBytes<32>(subnormal_, lead); }

  VU16 lead_factor_;  // a shift by 7 - M
  VU16 rest_mask_;
  VU16 sign_flip_;
  VU16 away_;
  VU8 odd_wins_;
  VU8 one_;
  VU8 half_;
  VU8 normal_offset_;
  VU8 limit_;
  VU8 sign_bit_;
  int spare_bits_;
  const std::uint8_t* subnormal_;
};

// `codes`, in the order that Pack gives, with `nan` wherever `x` is a NaN.
HWY_INLINE VU8 ReplaceNaNs(VU8 codes, const Halves& x, VU8 nan) {
  const VU16 infinity = hn::Set(du16, 0x7F80);
  const Halves magnitudes{MagnitudeBits(x.v[0]), MagnitudeBits(x.v[1])};
  if (!AnyAbove(magnitudes, 0x7F80)) [[likely]]
    return codes;
  const VU8 above = PackUnsigned(hn::SaturatedSub(magnitudes.v[0], infinity),
                                 hn::SaturatedSub(magnitudes.v[1], infinity));
  return hn::IfThenElse(above == hn::Zero(du8), codes, nan);
}

template <bool kDirected>
class MinifloatEncoder {
 public:
  HWY_INLINE explicit MinifloatEncoder(const Encoding& encoding)
      : bits(BitWidth(encoding.dtype)),
        rounder_(encoding.dtype, encoding.mode, KeepsNaN(encoding)),
        cut_(hn::Set(du16, MinifloatRounder::Cut(encoding.dtype, encoding.mode, 127))),
        keeps_nan_(KeepsNaN(encoding)) {}

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    const Halves x = AsHalves(chunk);
    const VU8 magnitudes =
        kDirected ? rounder_.Directed(x, {cut_, cut_}) : rounder_.Nearest(x, {cut_, cut_});
    VU8 codes = rounder_.WithSigns(magnitudes, x);
    // Where overflow has a code of its own, a NaN has that code by now, and one test covers both.
    if (!keeps_nan_) {
      codes = ReplaceNaNs(codes, x, hn::Zero(du8));
    } else if (rounder_.AnyAtLimit(magnitudes)) [[unlikely]] {
      const VU8 nan = hn::Set(du8, kNaN);  // e4m3fn overflows to it, and it has no sign
      codes = ReplaceNaNs(hn::IfThenElse(magnitudes == nan, nan, codes), x, nan);
    }
    StoreCodes(bits, Collect<2>(codes), to);
  }

  const int bits;

 private:
  static constexpr std::uint8_t kNaN = 0x7F;  // of both 8-bit formats

  static constexpr bool KeepsNaN(const Encoding& encoding) {
    return !encoding.saturate && BitWidth(encoding.dtype) == 8;
  }

  MinifloatRounder rounder_;
  VU16 cut_;
  bool keeps_nan_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_ENCODE_MINIFLOAT_H_
