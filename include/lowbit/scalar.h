// A value type for each number format. They store and convert; arithmetic is done in float.
#ifndef LOWBIT_SCALAR_H_
#define LOWBIT_SCALAR_H_

#include <cstdint>
#include <limits>
#include <type_traits>

#include "lowbit/codec.h"
#include "lowbit/dtype.h"

namespace lowbit {
namespace scalar_internal {

// Narrows toward zero and records any loss in the last bit, so that a second rounding to a
// narrower format gives what one rounding would.
constexpr float NarrowToOdd(double value) {
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  const auto sign = static_cast<std::uint32_t>(bits >> 32) & codec_internal::kSign;
  const int field = static_cast<int>((bits >> 52) & 0x7FF) - 1023 + 127;
  const std::uint64_t fraction = bits & ((1ULL << 52) - 1);
  if ((bits << 1) == 0) return FloatFromBits(sign);
  if (field < -23) return FloatFromBits(sign | 1);
  if ((bits << 1) > (0x7FFULL << 53)) return FloatFromBits(codec_internal::kNaN);
  if (field >= 255) return FloatFromBits(sign | codec_internal::kInfinity);
  const int shift = field > 0 ? 29 : 30 - field;
  const std::uint64_t significand = fraction | (1ULL << 52);
  const auto kept = static_cast<std::uint32_t>(significand >> shift);
  const std::uint32_t lost = (significand << (64 - shift)) != 0 ? 1 : 0;
  const auto binades = static_cast<std::uint32_t>(field > 0 ? field - 1 : 0);
  return FloatFromBits(sign | ((binades << 23) + (kept | lost)));
}

}  // namespace scalar_internal

// One element of type `kType`. The 4-bit and 6-bit types take a byte each, with the code in its
// low bits; tensors hold them packed (see packing.h).
template <DType kType>
class Scalar {
 public:
  using Bits = std::conditional_t<BitWidth(kType) == 16, std::uint16_t, std::uint8_t>;

  constexpr Scalar() = default;

  // Rounds as Cast does, and with its defaults.
  constexpr explicit Scalar(float value, RoundMode mode = DefaultRoundMode(kType),
                            bool saturate = SaturatesByDefault(kType))
      : bits_(static_cast<Bits>(Encode(kType, value, mode, saturate))) {}

  // From a double or an integer that a double holds, also with one rounding.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr explicit Scalar(Number value, RoundMode mode = DefaultRoundMode(kType),
                            bool saturate = SaturatesByDefault(kType))
      : Scalar(scalar_internal::NarrowToOdd(static_cast<double>(value)), mode, saturate) {}

  template <DType kSource>
  constexpr explicit Scalar(Scalar<kSource> value, RoundMode mode = DefaultRoundMode(kType),
                            bool saturate = SaturatesByDefault(kType))
      : bits_(static_cast<Bits>(Encode(kType, float{value}, mode, saturate, kSource))) {}

  static constexpr Scalar FromBits(std::uint32_t bits) {
    Scalar result;
    result.bits_ = static_cast<Bits>(bits & ((1U << BitWidth(kType)) - 1));
    return result;
  }

  constexpr Bits bits() const { return bits_; }

  // Exact.
  constexpr explicit operator float() const { return Decode(kType, bits_); }
  constexpr explicit operator double() const { return static_cast<double>(Decode(kType, bits_)); }

  // These compare codes: -0 differs from +0, and a NaN equals itself.
  friend constexpr bool operator==(Scalar a, Scalar b) { return a.bits_ == b.bits_; }
  friend constexpr bool operator!=(Scalar a, Scalar b) { return a.bits_ != b.bits_; }

 private:
  Bits bits_ = 0;
};

using Float16 = Scalar<DType::kFloat16>;
using BFloat16 = Scalar<DType::kBFloat16>;
using HiFloat8 = Scalar<DType::kHiFloat8>;
using Float8E5M2 = Scalar<DType::kFloat8E5M2>;
using Float8E4M3FN = Scalar<DType::kFloat8E4M3FN>;
using Float8E8M0 = Scalar<DType::kFloat8E8M0>;
using Float6E3M2 = Scalar<DType::kFloat6E3M2>;
using Float6E2M3 = Scalar<DType::kFloat6E2M3>;
using Float4E2M1 = Scalar<DType::kFloat4E2M1>;
using Float4E1M2 = Scalar<DType::kFloat4E1M2>;
using Int4 = Scalar<DType::kInt4>;

// DTypeOf<T>::value is the DType of the C++ type T, if it has one.
template <class T>
struct DTypeOf {};
template <DType kType>
struct DTypeOf<Scalar<kType>> : std::integral_constant<DType, kType> {};
template <>
struct DTypeOf<float> : std::integral_constant<DType, DType::kFloat32> {};
template <>
struct DTypeOf<std::int8_t> : std::integral_constant<DType, DType::kInt8> {};
template <>
struct DTypeOf<std::int32_t> : std::integral_constant<DType, DType::kInt32> {};
template <>
struct DTypeOf<std::int64_t> : std::integral_constant<DType, DType::kInt64> {};
template <>
struct DTypeOf<std::uint8_t> : std::integral_constant<DType, DType::kUint8> {};

}  // namespace lowbit

// As for the built-in types, a special value that the format lacks is given as code 0.
template <lowbit::DType kType>
class std::numeric_limits<lowbit::Scalar<kType>> {
  using T = lowbit::Scalar<kType>;
  static constexpr lowbit::FloatFormat kFormat = lowbit::FormatOf(kType);
  static constexpr bool kInt4 = kType == lowbit::DType::kInt4;
  static constexpr bool kE8M0 = kType == lowbit::DType::kFloat8E8M0;
  static constexpr bool kHiFloat8 = kType == lowbit::DType::kHiFloat8;

  static constexpr T PowerOfTwo(int exponent) {
    return T{lowbit::Float8E8M0::FromBits(static_cast<std::uint32_t>(exponent + 127))};
  }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = !kE8M0;
  static constexpr bool is_integer = kInt4;
  static constexpr bool is_exact = kInt4;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool is_iec559 = kType == lowbit::DType::kFloat16;
  static constexpr bool has_infinity = kHiFloat8 || kFormat.infinity != 0;
  static constexpr bool has_quiet_NaN = kHiFloat8 || kE8M0 || kFormat.nan != 0;
  static constexpr bool has_signaling_NaN = false;
  static constexpr auto has_denorm = kInt4 || kE8M0 ? denorm_absent : denorm_present;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
  static constexpr auto round_style = kE8M0 ? round_toward_zero : round_to_nearest;
  static constexpr int radix = 2;
  // hifloat8 has this many around 1, and fewer further out.
  static constexpr int digits = kInt4 ? 3 : (kHiFloat8 ? 4 : kFormat.mantissa_bits + 1);
  static constexpr int min_exponent =
      kInt4 ? 0 : (kE8M0 ? -126 : (kHiFloat8 ? -14 : 2 - kFormat.bias));
  static constexpr int max_exponent =
      kInt4 ? 0 : (kE8M0 ? 128 : (kHiFloat8 ? 16 : kFormat.max_exponent() + 1));
  // log10(2) is close to 0.30103.
  static constexpr int digits10 = (digits - 1) * 30103 / 100000;
  static constexpr int max_digits10 = kInt4 ? 0 : 2 + digits * 30103 / 100000;
  static constexpr int min_exponent10 = (min_exponent - 1) * 30103 / 100000;
  static constexpr int max_exponent10 = max_exponent * 30103 / 100000;

  static constexpr T max() noexcept { return T::FromBits(lowbit::LargestCode(kType)); }
  static constexpr T min() noexcept { return kInt4 ? lowest() : PowerOfTwo(min_exponent - 1); }
  static constexpr T lowest() noexcept {
    if (kE8M0) return T();
    return T::FromBits((kInt4 ? 0U : max().bits()) | 1U << (lowbit::BitWidth(kType) - 1));
  }
  static constexpr T denorm_min() noexcept { return T::FromBits(kInt4 || kE8M0 ? 0 : 1); }
  static constexpr T epsilon() noexcept { return kInt4 ? T() : PowerOfTwo(1 - digits); }
  static constexpr T round_error() noexcept { return kInt4 ? T() : PowerOfTwo(kE8M0 ? 0 : -1); }
  static constexpr T infinity() noexcept {
    return T::FromBits(kHiFloat8 ? 0x6F : kFormat.infinity);
  }
  static constexpr T quiet_NaN() noexcept {
    return T::FromBits(kHiFloat8 ? 0x80 : (kE8M0 ? 0xFF : kFormat.nan));
  }
  static constexpr T signaling_NaN() noexcept { return T(); }
};

#endif  // LOWBIT_SCALAR_H_
