// FlatQuant's rules, one at a time, on values worked out from docs/flat_quant.md.
#include "lowbit/flat_quant.h"

#include <cmath>
#include <limits>

#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;
using Outputs = FlatQuantOutputs<Tensor>;

constexpr DType kF16 = DType::kFloat16;
constexpr DType kBF16 = DType::kBFloat16;
constexpr FlatQuantAttributes kFloat4 = {.dst_dtype = DType::kFloat4E2M1};
constexpr float kInf = std::numeric_limits<float>::infinity();

Tensor Identity(DType dtype, std::int64_t side) {
  std::vector<float> values(side * side);
  for (std::int64_t i = 0; i < side; ++i) values[i * side + i] = 1;
  return TensorOf(dtype, {side, side}, values);
}

LOWBIT_PATH_SUITE(FlatQuantTest);

// One slice of one row, under factors that leave it as it is.
Outputs QuantizeRow(DType dtype, const std::vector<float>& row,
                    const FlatQuantAttributes& attributes, const Context& context) {
  return *FlatQuant({TensorOf(dtype, {1, 1, row.size()}, row), Identity(dtype, 1),
                     Identity(dtype, std::ssize(row))},
                    attributes, context);
}

// The same for y = p1 * (x * p2), where the three have two rows and two columns.
Outputs QuantizeSquare(DType dtype, const std::vector<float>& p1, const std::vector<float>& x,
                       const std::vector<float>& p2, const FlatQuantAttributes& attributes,
                       const Context& context) {
  return *FlatQuant(
      {TensorOf(dtype, {1, 2, 2}, x), TensorOf(dtype, {2, 2}, p1), TensorOf(dtype, {2, 2}, p2)},
      attributes, context);
}

TEST_P(FlatQuantTest, TransposesNeitherFactor) {
  // x * p2 = {1, 2, 3, 6}, so y = {7, 14, -3, -6}.
  const Outputs result =
      QuantizeSquare(kF16, {1, 2, 0, -1}, {1, 0, 3, -4.5F}, {1, 2, 0, 0}, {}, context());
  EXPECT_THAT(ValuesOf(result.quant_scale), ElementsAre(2));
  EXPECT_THAT(ValuesOf(result.out), ElementsAre(4, 7, -2, -3));
}

TEST_P(FlatQuantTest, RoundsTheFirstProductToTheInputType) {
  // t = {257, 0, 256, 0}, and bfloat16 has no 257.
  const auto scale = [](DType dtype) {
    return ValuesOf(
        QuantizeSquare(dtype, {7, -7, 0, 0}, {256, 1, 256, 0}, {1, 0, 1, 0}, {}, context())
            .quant_scale);
  };
  EXPECT_THAT(scale(kF16), ElementsAre(1));
  EXPECT_THAT(scale(kBF16), ElementsAre(0));
}

TEST_P(FlatQuantTest, ReachesInt4ThroughFloat16) {
  // The gain is 7 / 5. The products are 2.5006, which is 2.5 in float16, and 2.502.
  const Outputs result = QuantizeRow(kF16, {5, 1.7861328125F, 1.787109375F, -5}, {}, context());
  EXPECT_THAT(ValuesOf(result.out), ElementsAre(7, 2, 3, -7));
}

TEST_P(FlatQuantTest, ClipsAndRoundsTiesToEven) {
  const Outputs result =
      QuantizeRow(kBF16, {14, -14, 0.5, 1.5, 2.5, -7.5}, {.clip_ratio = 0.5}, context());
  EXPECT_THAT(ValuesOf(result.quant_scale), ElementsAre(1));
  EXPECT_THAT(ValuesOf(result.out), ElementsAre(7, -8, 0, 2, 2, -8));
}

TEST_P(FlatQuantTest, AnInfiniteGainSaturatesAllButZero) {
  const Outputs result =
      QuantizeRow(kF16, {1, -1, 0, 0x1p-24F}, {.clip_ratio = 0x1p-127F}, context());
  EXPECT_THAT(ValuesOf(result.out), ElementsAre(7, -8, 0, 7));
}

TEST_P(FlatQuantTest, SpecialSlicesGetZeros) {
  const Outputs tiny = QuantizeRow(kBF16, {0x1p-25F, -0.0F}, {}, context());
  EXPECT_THAT(BytesOf(tiny.quant_scale), Each(0));
  const Outputs huge = QuantizeRow(kBF16, {65536, 1}, {}, context());
  EXPECT_THAT(ValuesOf(huge.quant_scale), ElementsAre(kInf));
  // The identity's zeros turn an Inf into NaN.
  const Outputs infinite = QuantizeRow(kF16, {kInf, 1}, {}, context());
  EXPECT_THAT(ValuesOf(infinite.quant_scale), ElementsAre(IsNan()));
  for (const Outputs* result : {&tiny, &huge, &infinite})
    EXPECT_THAT(BytesOf(result->out), Each(0));
}

TEST_P(FlatQuantTest, AnInfStaysInfWhereNoZeroMeetsIt) {
  for (const DType dtype : {kF16, kBF16}) {
    const Outputs result =
        QuantizeSquare(dtype, {1, 1, 1, 1}, {kInf, 1, 1, 1}, {1, 1, 1, 1}, {}, context());
    EXPECT_THAT(ValuesOf(result.quant_scale), ElementsAre(kInf));
  }
}

TEST_P(FlatQuantTest, Int32HoldsTheBytesOfInt4) {
  const std::vector<float> row = {1, 2, 3, 4, 5, 6, 7, -1};
  const Outputs words = QuantizeRow(kF16, row, {.dst_dtype = DType::kInt32}, context());
  EXPECT_EQ(words.out.spec(), (TensorSpec{DType::kInt32, {1, 1, 1}}));
  EXPECT_EQ(static_cast<std::uint32_t>(*words.out.data_as<std::int32_t>()), 0xF7654321);
  EXPECT_EQ(BytesOf(words.out), BytesOf(QuantizeRow(kF16, row, {}, context()).out));
}

TEST_P(FlatQuantTest, Float4ScalesFollowDstTypeMax) {
  const auto scales = [](float peak, float dst_type_max) {
    const FlatQuantAttributes attributes = {.dst_dtype = DType::kFloat4E2M1,
                                            .dst_type_max = dst_type_max};
    return BytesOf(QuantizeRow(kF16, {peak, 1}, attributes, context()).quant_scale);
  };
  EXPECT_THAT(scales(7.5, 0), ElementsAre(127, 0));  // the second byte is spare
  EXPECT_THAT(scales(6, 6), ElementsAre(127, 0));
  EXPECT_THAT(scales(6.5, 6), ElementsAre(128, 0));
  EXPECT_THAT(scales(7, 7), ElementsAre(127, 0));
  EXPECT_THAT(scales(7.5, 7), ElementsAre(128, 0));
  EXPECT_THAT(scales(8, 8), ElementsAre(127, 0));
  EXPECT_THAT(scales(8.5, 8), ElementsAre(128, 0));
}

TEST_P(FlatQuantTest, Float4FlushesOnlySubnormalBlocks) {
  const Outputs normal = QuantizeRow(kBF16, {0x1p-126F, -0x1p-128F}, kFloat4, context());
  EXPECT_THAT(BytesOf(normal.quant_scale), ElementsAre(0, 0));
  EXPECT_THAT(ValuesOf(normal.out), ElementsAre(2, -0.5));
  const Outputs subnormal = QuantizeRow(kBF16, {0x1p-127F, -0x1p-128F}, kFloat4, context());
  EXPECT_THAT(BytesOf(subnormal.out), ElementsAre(0x80));
}

TEST_P(FlatQuantTest, AZeroSumIsPositive) {
  for (const DType dtype : {kF16, kBF16}) {
    const Outputs result =
        QuantizeSquare(dtype, {-1, -1, -1, -1}, {0, 0, 0, 0}, {-1, -1, 1, 1}, kFloat4, context());
    EXPECT_THAT(BytesOf(result.out), Each(0));
  }
}

TEST_P(FlatQuantTest, EveryFloat16NaNReachesTheFloat4Scale) {
  for (const std::uint32_t bits : {0x7C01, 0x7E00, 0x7FFF, 0xFFFF}) {
    const std::vector<Float16> x = {Float16::FromBits(bits), Float16(1)};
    const Outputs result = *FlatQuant({{x, {1, 1, 2}}, Identity(kF16, 1)}, kFloat4, context());
    EXPECT_THAT(BytesOf(result.quant_scale), ElementsAre(255, 0)) << bits;
    EXPECT_THAT(BytesOf(result.out), Each(0)) << bits;
  }
}

TEST_P(FlatQuantTest, TheRightFactorMayBeAbsentOrEmpty) {
  const Tensor x = TensorOf(kBF16, {1, 2, 2}, {1, 2, 3, -4});
  const Tensor swap = TensorOf(kBF16, {2, 2}, {0, 1, 1, 0});
  for (const TensorView& p2 : {TensorView(), TensorView(nullptr, 0, kBF16, {0, 0})}) {
    EXPECT_THAT(ValuesOf(FlatQuant({x, swap, p2}, kFloat4, context())->out),
                ElementsAre(3, -4, 1, 2));
  }
}

TEST_P(FlatQuantTest, GroupListTellsHowManySlicesAreInUse) {
  const Tensor x = TensorOf(kF16, {4, 1, 2}, std::vector<float>(8, 7));
  const auto in_use = [&](GroupListType type, const std::vector<std::int64_t>& list) {
    const Shape shape =
        type == GroupListType::kPairs ? Shape{list.size() / 2, 2} : Shape{list.size()};
    const Outputs result = *FlatQuant({x, Identity(kF16, 1), Identity(kF16, 2), {list, shape}},
                                      {.group_list_type = type}, context());
    const std::vector<float> scales = ValuesOf(result.quant_scale);
    const auto count = std::ranges::count(scales, 1.0F);
    for (int k = 0; k < 4; ++k) {
      EXPECT_EQ(scales[k], k < count ? 1 : 0);
      EXPECT_EQ(result.out.data()[k], k < count ? 0x77 : 0);
    }
    return count;
  };
  EXPECT_EQ(in_use(GroupListType::kRunningTotals, {1, 2}), 2);
  EXPECT_EQ(in_use(GroupListType::kSizes, {1, 2}), 3);
  EXPECT_EQ(in_use(GroupListType::kPairs, {9, 1, 9, 1}), 2);
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(in_use(GroupListType::kSizes, {kMost, kMost, 3}), 1);  // the sum wraps
  for (const std::int64_t total : {-1, 0, 4, 5})
    EXPECT_EQ(in_use(GroupListType::kSizes, {total}), 4);
  EXPECT_EQ(in_use(GroupListType::kRunningTotals, {}), 4);
}

TEST_P(FlatQuantTest, NoSlicesGiveEmptyOutputs) {
  const Tensor p = Identity(kF16, 2);
  const Outputs result = *FlatQuant({{nullptr, 0, kF16, {0, 2, 2}}, p, p}, {}, context());
  EXPECT_EQ(result.out.spec(), (TensorSpec{DType::kInt4, {0, 2, 2}}));
  EXPECT_EQ(result.quant_scale.spec(), (TensorSpec{DType::kFloat32, {0}}));
}

// A view for the query, which reads no data.
TensorView Of(const Shape& shape, DType dtype = kF16) { return {nullptr, 0, dtype, shape}; }

TEST(FlatQuantSpecs, PadsTheFloat4ScalesToPairs) {
  const auto specs = FlatQuantSpecs({Of({5, 3, 22}), Of({3, 3})}, kFloat4);
  EXPECT_EQ(specs->out, (TensorSpec{DType::kFloat4E2M1, {5, 66}}));
  EXPECT_EQ(specs->quant_scale, (TensorSpec{DType::kFloat8E8M0, {5, 2, 2}}));
}

TEST(FlatQuantSpecs, RefusesBadTensors) {
  const TensorView x = Of({5, 3, 4});
  const TensorView p1 = Of({3, 3});
  const TensorView p2 = Of({4, 4});
  EXPECT_THAT(FlatQuantSpecs({{}, p1, p2}), IsRefused("FlatQuant: x is missing"));
  EXPECT_THAT(FlatQuantSpecs({x, {}, p2}), IsRefused("kronecker_p1 is missing"));
  EXPECT_THAT(FlatQuantSpecs({Of({5, 3, 4}, DType::kFloat32), p1, p2}), IsRefused("type of x"));
  EXPECT_THAT(FlatQuantSpecs({Of({3, 4}), p1, p2}), IsRefused("rank 3"));
  EXPECT_THAT(FlatQuantSpecs({Of({5, 0, 4}), Of({0, 0}), p2}), IsRefused("may be 0"));
  EXPECT_THAT(FlatQuantSpecs({Of({5, 3, 0}), p1}, kFloat4), IsRefused("may be 0"));
  EXPECT_THAT(FlatQuantSpecs({Of({5, 4, 3}), p2, p1}, kFloat4), IsRefused("must be even"));
  EXPECT_THAT(FlatQuantSpecs({x, p2, p2}), IsRefused("it must be float16 [3, 3]"));
  EXPECT_THAT(FlatQuantSpecs({x, Of({3, 3}, kBF16), p2}), IsRefused("kronecker_p1 is bfloat16"));
  EXPECT_THAT(FlatQuantSpecs({x, p1, p1}), IsRefused("it must be float16 [4, 4]"));
  EXPECT_THAT(FlatQuantSpecs({x, p1, Of({0, 4})}, kFloat4), IsRefused("kronecker_p2 is float16"));
  EXPECT_THAT(FlatQuantSpecs({x, p1}), IsRefused("kronecker_p2 is missing"));
  EXPECT_THAT(FlatQuantSpecs({x, p1, Of({0, 0})}), IsRefused("kronecker_p2 is empty"));
}

TEST(FlatQuantSpecs, RefusesBadAttributes) {
  const FlatQuantInputs inputs = {Of({5, 3, 4}), Of({3, 3}), Of({4, 4})};
  for (const DType dtype : {DType::kInt4, DType::kFloat4E2M1}) {
    for (const float clip_ratio : {0.0F, -1.0F, 1.0000001F, NAN}) {
      EXPECT_THAT(FlatQuantSpecs(inputs, {clip_ratio, dtype}), IsRefused("clip_ratio"));
    }
    for (const float type_max : {5.9F, 12.1F, NAN}) {
      EXPECT_THAT(FlatQuantSpecs(inputs, {1, dtype, type_max}), IsRefused("dst_type_max"));
    }
  }
  EXPECT_THAT(FlatQuantSpecs(inputs, {.dst_dtype = DType::kInt8}), IsRefused("dst_dtype is int8"));
  EXPECT_THAT(FlatQuantSpecs(inputs, {.dst_dtype = DType::kInt32}), IsRefused("multiple of 8"));
}

TEST(FlatQuantSpecs, RefusesABadGroupList) {
  const auto with = [](const TensorView& list, const FlatQuantAttributes& attributes) {
    return FlatQuantSpecs({Of({5, 3, 4}), Of({3, 3}), Of({4, 4}), list}, attributes);
  };
  const TensorView list = Of({2}, DType::kInt64);
  const FlatQuantAttributes unknown = {.group_list_type = static_cast<GroupListType>(3)};
  EXPECT_THAT(with(Of({2}, DType::kInt32), {}), IsRefused("the type of group_list"));
  EXPECT_THAT(with(Of({2, 2}, DType::kInt64), {}), IsRefused("it must be [G]"));
  EXPECT_THAT(with(list, {.group_list_type = GroupListType::kPairs}), IsRefused("[G, 2]"));
  EXPECT_THAT(with(list, kFloat4), IsRefused("group_list needs"));
  EXPECT_THAT(with(list, unknown), IsRefused("group_list_type is 3"));
  EXPECT_TRUE(with({}, unknown).ok());
}

}  // namespace
}  // namespace lowbit::testing
