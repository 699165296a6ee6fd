// The element types and rounding modes. See docs/formats.md.
#ifndef LOWBIT_DTYPE_H_
#define LOWBIT_DTYPE_H_

#include <cstdint>

#include "lowbit/names.h"

namespace lowbit {

// The values are CANN's type codes.
enum class DType : std::int32_t {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUint8 = 4,  // raw bytes
  kInt64 = 9,
  kBFloat16 = 27,
  kInt4 = 29,
  kHiFloat8 = 34,
  kFloat8E5M2 = 35,
  kFloat8E4M3FN = 36,
  kFloat8E8M0 = 37,
  kFloat6E3M2 = 38,
  kFloat6E2M3 = 39,
  kFloat4E2M1 = 40,
  kFloat4E1M2 = 41,
};

template <>
struct Names<DType> {
  static constexpr NamedValue<DType> kAll[] = {
      {DType::kFloat32, "float32"},
      {DType::kFloat16, "float16"},
      {DType::kBFloat16, "bfloat16"},
      {DType::kInt8, "int8"},
      {DType::kInt4, "int4"},
      {DType::kHiFloat8, "hifloat8"},
      {DType::kFloat8E5M2, "float8_e5m2"},
      {DType::kFloat8E4M3FN, "float8_e4m3fn"},
      {DType::kFloat8E8M0, "float8_e8m0"},
      {DType::kFloat6E3M2, "float6_e3m2"},
      {DType::kFloat6E2M3, "float6_e2m3"},
      {DType::kFloat4E2M1, "float4_e2m1"},
      {DType::kFloat4E1M2, "float4_e1m2"},
      {DType::kInt32, "int32"},
      {DType::kInt64, "int64"},
      {DType::kUint8, "uint8"},
  };
};

// Bits per stored element; 0 for a value that is no type.
constexpr int BitWidth(DType type) {
  switch (type) {
    case DType::kInt64: return 64;
    case DType::kFloat32:
    case DType::kInt32: return 32;
    case DType::kFloat16:
    case DType::kBFloat16: return 16;
    case DType::kInt8:
    case DType::kUint8:
    case DType::kHiFloat8:
    case DType::kFloat8E5M2:
    case DType::kFloat8E4M3FN:
    case DType::kFloat8E8M0: return 8;
    case DType::kFloat6E3M2:
    case DType::kFloat6E2M3: return 6;
    case DType::kInt4:
    case DType::kFloat4E2M1:
    case DType::kFloat4E1M2: return 4;
  }
  return 0;
}

// The fewest elements that fill whole bytes. A tensor's last dimension is a multiple of it.
constexpr int PackingUnit(DType type) {
  const int bits = BitWidth(type);
  return bits == 4 ? 2 : (bits == 6 ? 4 : 1);
}

// The first five values are torch_npu's numbers.
enum class RoundMode : std::int32_t {
  kRint = 0,    // to nearest, ties to even
  kRound = 1,   // to nearest, ties away from zero
  kFloor = 2,   // toward -Inf
  kCeil = 3,    // toward +Inf
  kTrunc = 4,   // toward zero
  kHybrid = 5,  // hifloat8 only: the input's own low bits are the threshold
};

template <>
struct Names<RoundMode> {
  static constexpr NamedValue<RoundMode> kAll[] = {
      {RoundMode::kRint, "rint"}, {RoundMode::kRound, "round"}, {RoundMode::kFloor, "floor"},
      {RoundMode::kCeil, "ceil"}, {RoundMode::kTrunc, "trunc"}, {RoundMode::kHybrid, "hybrid"},
  };
};

constexpr RoundMode DefaultRoundMode(DType type) {
  if (type == DType::kHiFloat8) return RoundMode::kRound;
  return type == DType::kFloat8E8M0 ? RoundMode::kTrunc : RoundMode::kRint;
}

constexpr bool SaturatesByDefault(DType type) {
  return type == DType::kInt4 || type == DType::kInt8;
}

}  // namespace lowbit

#endif  // LOWBIT_DTYPE_H_
