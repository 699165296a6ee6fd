#include "core/mx.h"

#include "core/checks.h"

namespace lowbit::internal {

Status MakeMxLayout(const Shape& shape, std::int64_t axis, std::int64_t blocksize, MxLayout& layout,
                    Shape& scale_shape) {
  LOWBIT_REQUIRE(shape.rank() >= 1 && shape.rank() < Shape::kMaxRank,
                 "x has rank {}; it must be from 1 to {}", shape.rank(), Shape::kMaxRank - 1);
  AxisSplit split;
  LOWBIT_TRY(SplitAtAxis(shape, "axis", axis, split));
  LOWBIT_REQUIRE(blocksize > 0 && blocksize <= 1024 && blocksize % 32 == 0,
                 "blocksize is {}; it must be a {}multiple of 32, at most 1024", blocksize,
                 blocksize > 0 ? "" : "positive ");
  layout = {split.outer, split.length, split.inner, blocksize,
            DivideUp(split.length, 2 * blocksize)};
  scale_shape = shape;
  scale_shape[split.axis] = layout.pairs;
  scale_shape.push_back(2);
  return {};
}

MxScaleRule ExponentRule(DType dtype) { return {.emax = FormatOf(dtype).max_exponent()}; }

MxScaleRule RoundUpRule(DType dtype, float low_bound) {
  return {.kind = MxScaleRule::Kind::kRoundUp,
          .low_bound = low_bound,
          .reciprocal = 1 / LargestValue(dtype)};
}

MxScaleRule AdjustableRule(float dst_type_max, MxScaleRule::Narrowing narrowing) {
  if (dst_type_max != 0 && dst_type_max != 6 && dst_type_max != 7) {
    return {.kind = MxScaleRule::Kind::kReciprocal, .reciprocal = 1 / dst_type_max};
  }
  return {.kind = MxScaleRule::Kind::kThreshold,
          .emax = FormatOf(DType::kFloat4E2M1).max_exponent(),
          .threshold = dst_type_max == 7 ? 0x600000U : 0x400000U,
          .narrowing = narrowing};
}

Status CheckDstTypeMax(float dst_type_max) {
  LOWBIT_REQUIRE(dst_type_max == 0 || (dst_type_max >= 6 && dst_type_max <= 12),
                 "dst_type_max is {}; it must be 0, or from 6 to 12", dst_type_max);
  return {};
}

}  // namespace lowbit::internal
