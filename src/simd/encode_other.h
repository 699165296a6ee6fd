// Encoders to the formats that are no binary floats: the integers, e8m0 and hifloat8.
#ifndef LOWBIT_SIMD_ENCODE_OTHER_H_
#define LOWBIT_SIMD_ENCODE_OTHER_H_

#include "simd/encode_minifloat.h"

namespace lowbit::internal::LOWBIT_TARGET {

// To nearest with ties to even, saturating, for values that are below 2^31 and not NaN.
HWY_INLINE VU8 RoundToInt8(const Floats& x) {
  const auto pack = [](VF a, VF b) {
    return hn::BitCast(du16, PackSigned(RoundToInt32(a), RoundToInt32(b)));
  };
  return Collect<4>(PackSigned(pack(x.v[0], x.v[1]), pack(x.v[2], x.v[3])));
}

// int8 or int4: to nearest with ties to even, saturating, NaN to 0.
struct IntegerEncoder {
  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    const auto limit = [](VF v) {
      return hn::IfThenZeroElse(hn::IsNaN(v), AtMost(v, hn::Set(df, 127.0F)));
    };
    VU8 codes = RoundToInt8(Map(limit, AsFloats(chunk)));
    if (bits == 4) {
      const auto values =
          hn::Min(hn::Max(hn::BitCast(di8, codes), hn::Set(di8, -8)), hn::Set(di8, 7));
      codes = hn::BitCast(du8, values) & hn::Set(du8, 0xF);
    }
    StoreCodes(bits, codes, to);
  }

  int bits;
};

class E8M0Encoder {
 public:
  static constexpr int bits = 8;

  // A bias carries into the exponent field from the mantissa at which the mode goes up.
  HWY_INLINE explicit E8M0Encoder(const Encoding& encoding)
      : normal_bias_(hn::Set(du16, ByMode(encoding.mode, 0x7F, 0x40, 0x40))),
        subnormal_bias_(hn::Set(du16, ByMode(encoding.mode, 0x3F, 0x20, 0x3F))),
        limit_(hn::Set(du16, encoding.saturate ? 0xFE : 0xFF)) {}

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    const Halves x = AsHalves(chunk);
    StoreVector(Collect<2>(PackUnsigned(Round(x.v[0]), Round(x.v[1]))), to);
  }

 private:
  static constexpr int ByMode(RoundMode mode, int ceil, int round, int rint) {
    if (mode == RoundMode::kCeil) return ceil;
    return mode == RoundMode::kRound ? round : (mode == RoundMode::kRint ? rint : 0);
  }

  HWY_INLINE VU16 Round(VU16 value) const {
    const VU16 magnitude = MagnitudeBits(value);
    const VU16 field = hn::ShiftRight<7>(magnitude);
    const VU16 bias = hn::IfThenElse(field == hn::Zero(du16), subnormal_bias_, normal_bias_);
    // The field itself is FF for Inf and NaN, which do not saturate.
    return hn::Max(hn::Min(hn::ShiftRight<7>(magnitude + bias), limit_), field);
  }

  VU16 normal_bias_;
  VU16 subnormal_bias_;
  VU16 limit_;
};

// A binade is the exponent plus 23, from 0 to 39.
struct HiFloat8Tables {
  static constexpr std::uint8_t kCarry = 0xFF;

  constexpr HiFloat8Tables() {
    for (int i = 0; i < 64; ++i) {
      const float value = FloatFromBits(static_cast<std::uint32_t>(i - 23 + 127) << 23);
      power[i] = Encode(DType::kHiFloat8, value, RoundMode::kRound, false);
      precision[i] = 16 * codec_internal::HiFloat8MantissaBits(i - 23);
      const int kept = i / 16;
      const int rounded = ((i % 16 >> (3 - kept)) + 1) / 2;
      mantissa[i] = rounded == 1 << kept ? kCarry : rounded;
    }
  }

  alignas(64) std::uint8_t precision[64];  // by binade: 16 times the mantissa bits
  alignas(64) std::uint8_t mantissa[64];   // by that plus the 4 leading bits: rounded, or kCarry
  alignas(64) std::uint8_t power[64];      // by binade: the code of its power of two
};

// hifloat8 with kRound, in byte lanes.
class HiFloat8Encoder {
 public:
  static constexpr int bits = 8;

  HWY_INLINE explicit HiFloat8Encoder(const Encoding& encoding)
      : overflow_(hn::Set(du8, encoding.saturate ? 0x6E : 0x6F)),
        nan_(hn::Set(du8, encoding.saturate ? 0x00 : 0x80)) {}

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    static constexpr HiFloat8Tables kTables;
    const Halves x = AsHalves(chunk);
    const VU8 field = PackUnsigned(hn::ShiftRight<7>(MagnitudeBits(x.v[0])),
                                   hn::ShiftRight<7>(MagnitudeBits(x.v[1])));
    const VU16 four_bits = hn::Set(du16, 0xF);
    const VU8 leading =
        PackUnsigned(hn::ShiftRight<3>(x.v[0]) & four_bits, hn::ShiftRight<3>(x.v[1]) & four_bits);
    const VU8 least_field = hn::Set(du8, 127 - 23);
    const VU8 binade = hn::Min(hn::SaturatedSub(field, least_field), hn::Set(du8, 39));
    const VU8 mantissa =
        LookupBytes<64>(kTables.mantissa, LookupBytes<64>(kTables.precision, binade) | leading);
    const VU8 carry = hn::VecFromMask(du8, mantissa == hn::Set(du8, HiFloat8Tables::kCarry));  // -1
    VU8 codes = LookupBytes<64>(kTables.power, binade - carry) | hn::AndNot(carry, mantissa);
    codes = hn::IfThenElse(codes == hn::Set(du8, 0x6F), overflow_, codes);
    codes = hn::OrAnd(codes, PackSigned(x.v[0], x.v[1]), hn::Set(du8, 0x80));
    codes = hn::IfThenElseZero(hn::Max(field, least_field) == field, codes);
    StoreVector(Collect<2>(ReplaceNaNs(codes, x, nan_)), to);
  }

 private:
  VU8 overflow_;
  VU8 nan_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_ENCODE_OTHER_H_
