// What DynamicMxQuant, AntiMxQuant and FlatQuant's float4 output agree on: where the blocks and
// their scales lie, and how a block's largest magnitude becomes its scale.
#ifndef LOWBIT_CORE_MX_H_
#define LOWBIT_CORE_MX_H_

#include <cstdint>

#include "core/buffer.h"

namespace lowbit::internal {

inline constexpr DType kMxElementTypes[] = {DType::kFloat4E2M1,   DType::kFloat4E1M2,
                                            DType::kFloat6E2M3,   DType::kFloat6E3M2,
                                            DType::kFloat8E4M3FN, DType::kFloat8E5M2};

inline constexpr std::uint32_t kMxNaNScale = 0xFF;

// Elements are [outer, length, inner], cut into blocks along `length`; scales are
// [outer, pairs, inner, 2].
struct MxLayout {
  std::int64_t outer = 0;
  std::int64_t length = 0;
  std::int64_t inner = 1;
  std::int64_t blocksize = 32;
  std::int64_t pairs = 0;

  constexpr std::int64_t ScaleIndex(std::int64_t o, std::int64_t block, std::int64_t i) const {
    return ((o * pairs + block / 2) * inner + i) * 2 + block % 2;
  }
  // `pair` counts [outer, pairs].
  constexpr std::int64_t FirstElementOf(std::int64_t pair) const {
    return (pair / pairs * length + pair % pairs * 2 * blocksize) * inner;
  }
  constexpr std::int64_t ScaleIndexOfElement(std::int64_t index) const {
    return ScaleIndex(index / inner / length, index / inner % length / blocksize, index % inner);
  }
};

// Checks `axis` and `blocksize` against the shape of the elements.
Status MakeMxLayout(const Shape& shape, std::int64_t axis, std::int64_t blocksize, MxLayout& layout,
                    Shape& scale_shape);

// The rules of docs/dynamic_mx_quant.md, section "The scale".
struct MxScaleRule {
  enum class Kind {
    kExponent,    // A
    kRoundUp,     // B
    kThreshold,   // C
    kReciprocal,  // D
  };
  // How rule C narrows the largest magnitude to bfloat16 first.
  enum class Narrowing { kNone, kTruncate, kRound };

  Kind kind = Kind::kExponent;
  int emax = 0;                 // A, C: the exponent of the largest element value
  float low_bound = 0;          // B
  float reciprocal = 0;         // B, D: of the largest value that an element may take
  std::uint32_t threshold = 0;  // C: a fraction field above it takes the next exponent
  Narrowing narrowing = Narrowing::kNone;
  // Under A and C, a block with scale code 0 becomes zeros. FlatQuant keeps its elements if the
  // largest is a normal number.
  bool flush_only_subnormal = false;
};

struct MxQuantization {
  MxScaleRule rule;
  DType dtype = DType::kFloat4E2M1;
  RoundMode mode = RoundMode::kRint;
};

MxScaleRule ExponentRule(DType dtype);
MxScaleRule RoundUpRule(DType dtype, float low_bound);
// Rule C or D, for float4_e2m1.
MxScaleRule AdjustableRule(float dst_type_max, MxScaleRule::Narrowing narrowing);

Status CheckDstTypeMax(float dst_type_max);

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_MX_H_
