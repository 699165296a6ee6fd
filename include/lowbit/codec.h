// One value to its code and back, for the 13 number formats. See docs/formats.md.
//
// All of it is integer arithmetic, so that neither compiler flags nor the floating-point state of
// the thread can change a result.
#ifndef LOWBIT_CODEC_H_
#define LOWBIT_CODEC_H_

#include <cstdint>

#include "lowbit/dtype.h"

namespace lowbit {

constexpr std::uint32_t BitsOf(float value) { return __builtin_bit_cast(std::uint32_t, value); }
constexpr float FloatFromBits(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

// A sign, an exponent field and a mantissa field, with subnormals. Codes leave out the sign.
struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;
  int bias;
  std::uint32_t largest;   // the code of the largest finite value
  std::uint32_t infinity;  // 0 if there is none
  std::uint32_t nan;       // the NaN that is written; 0 if there is none

  constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }
  constexpr int max_exponent() const { return static_cast<int>(largest >> mantissa_bits) - bias; }
};

// All zeros for a type that is not a binary float: the integers, e8m0 and hifloat8.
constexpr FloatFormat FormatOf(DType type) {
  switch (type) {
    case DType::kFloat32: return {8, 23, 127, 0x7F7FFFFF, 0x7F800000, 0x7FFFFFFF};
    case DType::kFloat16: return {5, 10, 15, 0x7BFF, 0x7C00, 0x7FFF};
    case DType::kBFloat16: return {8, 7, 127, 0x7F7F, 0x7F80, 0x7FFF};
    case DType::kFloat8E5M2: return {5, 2, 15, 0x7B, 0x7C, 0x7F};
    case DType::kFloat8E4M3FN: return {4, 3, 7, 0x7E, 0, 0x7F};
    case DType::kFloat6E3M2: return {3, 2, 3, 0x1F, 0, 0};
    case DType::kFloat6E2M3: return {2, 3, 1, 0x1F, 0, 0};
    case DType::kFloat4E2M1: return {2, 1, 1, 0x7, 0, 0};
    case DType::kFloat4E1M2: return {1, 2, 1, 0x7, 0, 0};
    default: return {};
  }
}

namespace codec_internal {

inline constexpr std::uint32_t kSign = 0x80000000;
inline constexpr std::uint32_t kInfinity = 0x7F800000;
inline constexpr std::uint32_t kNaN = 0x7FFFFFFF;
inline constexpr std::uint32_t kImplicitOne = 0x800000;

// A float32, taken apart. A finite one has the magnitude significand * 2^(exponent - 23).
struct Parts {
  constexpr explicit Parts(std::uint32_t bits)
      : negative(bits >= kSign),
        magnitude(bits & ~kSign),
        exponent(magnitude < kImplicitOne ? -126 : static_cast<int>(magnitude >> 23) - 127),
        significand(magnitude < kImplicitOne ? magnitude : kImplicitOne | (bits & 0x7FFFFF)) {}

  constexpr bool is_nan() const { return magnitude > kInfinity; }
  constexpr bool is_infinite() const { return magnitude == kInfinity; }

  bool negative;
  std::uint32_t magnitude;
  int exponent;
  std::uint32_t significand;
};

// The float32 bits of significand * 2^(exponent - 23), for a significand below 2^24.
constexpr std::uint32_t Compose(bool negative, int exponent, std::uint32_t significand) {
  const std::uint32_t sign = negative ? kSign : 0;
  if (significand == 0) return sign;
  const int to_normal = __builtin_clz(significand) - 8;
  const int shift = to_normal < exponent + 126 ? to_normal : exponent + 126;
  return sign |
         ((static_cast<std::uint32_t>(exponent + 126 - shift) << 23) + (significand << shift));
}

// The significand divided by 2^shift and rounded to an integer.
constexpr std::uint32_t RoundShifted(const Parts& value, int shift, RoundMode mode) {
  if (shift <= 0) return shift > -32 ? value.significand << -shift : 0;  // modulo 2^32
  if (shift > 25) shift = 25;  // still below one half, and still not zero
  const std::uint32_t one = 1U << shift;
  std::uint32_t bias = 0;
  switch (mode) {
    case RoundMode::kRint: bias = one / 2 - 1 + ((value.significand >> shift) & 1); break;
    case RoundMode::kRound:
    case RoundMode::kHybrid: bias = one / 2; break;
    case RoundMode::kFloor: bias = value.negative ? one - 1 : 0; break;
    case RoundMode::kCeil: bias = value.negative ? 0 : one - 1; break;
    case RoundMode::kTrunc: break;
  }
  return (value.significand + bias) >> shift;
}

constexpr std::uint32_t EncodeFloat(const FloatFormat& format, const Parts& value, RoundMode mode,
                                    bool saturate) {
  saturate = saturate || format.nan == 0;
  if (value.is_nan()) return saturate ? 0 : format.nan;
  const std::uint32_t sign = value.negative ? format.sign_bit() : 0;
  const int above_least = value.exponent - (1 - format.bias);
  const int shift = 23 - format.mantissa_bits + (above_least < 0 ? -above_least : 0);
  // The implicit one, and any carry out of the mantissa, add to the exponent field.
  const auto binades = static_cast<std::uint32_t>(above_least > 0 ? above_least : 0);
  const std::uint32_t code = (binades << format.mantissa_bits) + RoundShifted(value, shift, mode);
  if (code <= format.largest) return sign | code;
  if (saturate) return sign | format.largest;
  return format.infinity != 0 ? sign | format.infinity : format.nan;
}

constexpr std::uint32_t DecodeFloat(const FloatFormat& format, std::uint32_t code) {
  const bool negative = (code & format.sign_bit()) != 0;
  const std::uint32_t magnitude = code & (format.sign_bit() - 1);
  if (magnitude > format.largest) {
    return magnitude == format.infinity ? (negative ? kSign : 0) | kInfinity : kNaN;
  }
  const auto field = static_cast<int>(magnitude >> format.mantissa_bits);
  const std::uint32_t fraction = (magnitude << (23 - format.mantissa_bits)) & 0x7FFFFF;
  return field == 0 ? Compose(negative, 1 - format.bias, fraction)
                    : Compose(negative, field - format.bias, kImplicitOne | fraction);
}

constexpr std::uint32_t EncodeInteger(int bits, const Parts& value, RoundMode mode, bool saturate) {
  if (value.is_nan()) return 0;
  const std::uint32_t limit = (1U << (bits - 1)) - (value.negative ? 0 : 1);
  std::uint32_t whole = RoundShifted(value, 23 - value.exponent, mode);
  if (value.is_infinite() || (saturate && (value.exponent >= bits || whole > limit))) whole = limit;
  return (value.negative ? 0 - whole : whole) & ((1U << bits) - 1);
}

constexpr std::uint32_t DecodeInteger(int bits, std::uint32_t code) {
  const bool negative = (code >> (bits - 1)) != 0;
  return Compose(negative, 23, negative ? (1U << bits) - code : code);
}

constexpr std::uint32_t EncodeE8M0(const Parts& value, RoundMode mode, bool saturate) {
  if (value.magnitude >= kInfinity) return 0xFF;
  const std::uint32_t field = value.magnitude >> 23;
  const std::uint32_t fraction = value.magnitude & 0x7FFFFF;
  bool up = false;  // a subnormal lies around code 0, whose value has the fraction 0x400000
  if (mode == RoundMode::kCeil) up = fraction > (field > 0 ? 0 : 0x400000U);
  if (mode == RoundMode::kRound) up = fraction >= (field > 0 ? 0x400000U : 0x600000U);
  if (mode == RoundMode::kRint) up = fraction >= (field > 0 ? 0x400000U : 0x400001U);
  const std::uint32_t code = field + (up ? 1 : 0);
  return code == 0xFF && saturate ? 0xFE : code;
}

constexpr std::uint32_t DecodeE8M0(std::uint32_t code) {
  return code == 0xFF ? kNaN : (code == 0 ? 0x400000 : code << 23);
}

constexpr int HiFloat8MantissaBits(int exponent) {
  const int distance = exponent < 0 ? -exponent : exponent;
  return distance <= 3 ? 3 : (distance <= 7 ? 2 : (distance <= 15 ? 1 : 0));
}

// The code of 2^exponent, for exponents from -22 to 15.
constexpr std::uint32_t HiFloat8PowerOfTwo(int exponent) {
  if (exponent < -15) return static_cast<std::uint32_t>(exponent + 23);
  const auto distance = static_cast<std::uint32_t>(exponent < 0 ? -exponent : exponent);
  const std::uint32_t t = exponent < 0 ? 1U : 0U;
  if (distance == 0) return 0x08;
  if (distance == 1) return 0x10 | t << 3;
  if (distance <= 3) return 0x20 | t << 4 | (distance - 2) << 3;
  if (distance <= 7) return 0x40 | t << 4 | (distance - 4) << 2;
  return 0x60 | t << 4 | (distance - 8) << 1;
}

constexpr std::uint32_t EncodeHiFloat8(const Parts& value, RoundMode mode, bool saturate,
                                       DType source) {
  if (value.is_nan()) return saturate ? 0x00 : 0x80;
  if (value.exponent < -23) return 0;
  const int mantissa_bits = HiFloat8MantissaBits(value.exponent);
  int exponent = value.exponent < -22 ? -22 : value.exponent;
  const int shift = 23 - mantissa_bits + (exponent - value.exponent);
  const std::uint32_t rest = value.significand & ((1U << shift) - 1);
  bool up = (rest >> (shift - 1)) != 0;
  if (mode == RoundMode::kHybrid && mantissa_bits < 3) {
    up = source == DType::kFloat16
             ? (rest >> (shift - 2)) >= 2 * ((value.significand >> 13) & 1) + 1
             : (rest >> (shift - 14)) >= (value.significand & 0x3FFF);
  }
  const std::uint32_t steps = (value.significand >> shift) + (up ? 1 : 0);
  if (steps == 0) return 0;
  if (steps == 2U << mantissa_bits) ++exponent;
  const std::uint32_t mantissa = steps & ((1U << mantissa_bits) - 1);
  const std::uint32_t sign = value.negative ? 0x80 : 0;
  if (exponent > 15 || (exponent == 15 && mantissa != 0)) return sign | (saturate ? 0x6E : 0x6F);
  return sign | HiFloat8PowerOfTwo(exponent) | mantissa;
}

constexpr std::uint32_t DecodeHiFloat8(std::uint32_t code) {
  const bool negative = code >= 0x80;
  const auto low = static_cast<int>(code & 0x7F);
  if (low == 0) return negative ? kNaN : 0;
  if (low == 0x6F) return (negative ? kSign : 0) | kInfinity;
  if (low < 0x08) return Compose(negative, low - 23, kImplicitOne);
  int distance = low >> 4;
  if (low >= 0x20) distance = 2 + ((low >> 3) & 1);
  if (low >= 0x40) distance = 4 + ((low >> 2) & 3);
  if (low >= 0x60) distance = 8 + ((low >> 1) & 7);
  const bool below_one = (low & (low < 0x20 ? 0x08 : 0x10)) != 0;
  const std::uint32_t fraction = (code << (23 - HiFloat8MantissaBits(distance))) & 0x7FFFFF;
  return Compose(negative, below_one ? -distance : distance, kImplicitOne | fraction);
}

}  // namespace codec_internal

// The exact value of a code of `type`, which is any type but int32, int64 and uint8.
constexpr float Decode(DType type, std::uint32_t code) {
  namespace in = codec_internal;
  switch (type) {
    case DType::kInt4: return FloatFromBits(in::DecodeInteger(4, code & 0xF));
    case DType::kInt8: return FloatFromBits(in::DecodeInteger(8, code & 0xFF));
    case DType::kFloat8E8M0: return FloatFromBits(in::DecodeE8M0(code & 0xFF));
    case DType::kHiFloat8: return FloatFromBits(in::DecodeHiFloat8(code & 0xFF));
    default: return FloatFromBits(in::DecodeFloat(FormatOf(type), code));
  }
}

// The code of `value` after one rounding. With `saturate`, Inf and overflow give the largest
// value and NaN gives +0; float32 and e8m0 keep both. A zero keeps its sign where the type can.
// hifloat8 takes every mode but kHybrid as kRound, and only kHybrid looks at `source`.
constexpr std::uint32_t Encode(DType type, float value, RoundMode mode, bool saturate,
                               DType source = DType::kFloat32) {
  namespace in = codec_internal;
  const in::Parts parts(BitsOf(value));
  switch (type) {
    case DType::kFloat32: return parts.is_nan() ? in::kNaN : BitsOf(value);
    case DType::kInt4:
    case DType::kInt8: return in::EncodeInteger(BitWidth(type), parts, mode, saturate);
    case DType::kFloat8E8M0: return in::EncodeE8M0(parts, mode, saturate);
    case DType::kHiFloat8: return in::EncodeHiFloat8(parts, mode, saturate, source);
    default: return in::EncodeFloat(FormatOf(type), parts, mode, saturate);
  }
}

// The code of the largest finite value of one of the 13 formats.
constexpr std::uint32_t LargestCode(DType type) {
  switch (type) {
    case DType::kInt4: return 0x7;
    case DType::kInt8: return 0x7F;
    case DType::kFloat8E8M0: return 0xFE;
    case DType::kHiFloat8: return 0x6E;
    default: return FormatOf(type).largest;
  }
}

constexpr float LargestValue(DType type) { return Decode(type, LargestCode(type)); }

}  // namespace lowbit

#endif  // LOWBIT_CODEC_H_
