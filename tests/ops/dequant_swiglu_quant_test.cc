#include "lowbit/dequant_swiglu_quant.h"

#include <cmath>
#include <limits>

#include "core/checks.h"
#include "lowbit/oracle.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::Values;
using ::testing::Each;
using ::testing::ElementsAre;

LOWBIT_PATH_SUITE(SwigluTest);

// Returns the number of groups, or 0 for a call without them.
std::int64_t AddGroups(Random& random, std::int64_t rows, TestCall& call) {
  if (!random.OneIn(3)) return 0;
  const std::int64_t groups = random.Between(1, 4);
  const bool with_ids = random.OneIn(2);
  Tensor index = *Tensor::Allocate({kInt64, with_ids ? Shape{groups, 2} : Shape{groups}});
  auto* entry = index.data_as<std::int64_t>();
  for (std::int64_t g = 0; g < groups; ++g) {
    if (with_ids) *entry++ = random.Between(0, groups - 1);
    *entry = random.Between(-1, rows);
    rows -= std::max<std::int64_t>(*entry++, 0);
  }
  call.Input("group_index", std::move(index));
  return groups;
}

TestCall RandomCall(Random& random) {
  const DType source = random.Pick({kInt32, kInt32, kFloat16, kBFloat16});
  const DType dtype =
      random.Pick({kInt8, kHiFloat8, kFloat8E5M2, kFloat8E4M3FN, kFloat4E2M1, kFloat4E1M2});
  const std::int64_t axis = random.Pick({-1, -1, -1, 0, 1});
  const std::int64_t n = random.Length(4200, PackingUnit(dtype));
  Shape shape{random.Between(1, 2), random.Between(1, 2000 / (n + 400) + 1), n};
  shape[axis < 0 ? 2 : axis] *= 2;
  const std::int64_t rows = shape[0] * shape[1];
  const bool wild = random.OneIn(4);
  const auto values = [&](Values usual, float magnitude) -> oracle::GenerateOptions {
    return {random.Seed(), wild && random.OneIn(2) ? Values::kEdgeCases : usual, magnitude,
            wild && random.OneIn(3)};
  };

  TestCall call("dequant_swiglu_quant");
  const std::int64_t groups = axis < 0 ? AddGroups(random, rows, call) : 0;
  const auto by_column = [&](std::int64_t columns) {
    return groups > 0 && random.OneIn(2) ? Shape{groups, columns} : Shape{1, columns};
  };
  call.Input("x", {source, shape}, values(Values::kActivations, source == kInt32 ? 3000 : 3));
  if (source == kInt32) {
    call.Input("weight_scale", {kFloat32, by_column(shape[2])}, values(Values::kScales, 0.001F));
    if (!random.OneIn(3))
      call.Input("activation_scale", {kFloat32, {rows}}, values(Values::kScales, 1));
    if (!random.OneIn(3)) {
      const DType bias = random.Pick({kInt32, kFloat32, kFloat16, kBFloat16});
      call.Input("bias", {bias, random.OneIn(4) ? shape : by_column(shape[2])},
                 values(Values::kWeights, bias == kInt32 ? 1000 : 1));
    }
  }
  for (const char* name : {"quant_scale", "quant_offset"}) {
    if (random.OneIn(3)) continue;
    const Shape form = random.OneIn(3) ? Shape{std::max<std::int64_t>(groups, 1)} : by_column(n);
    call.Input(name, {random.Pick(internal::kWideTypes), form}, values(Values::kScales, 0.5F));
  }
  call.Set("dst_type", dtype).Set("activate_dim", axis).Set("activate_left", random.OneIn(2));
  call.Set("round_mode",
           BitWidth(dtype) == 4 ? random.Pick(internal::kFiveRoundModes) : DefaultRoundMode(dtype));
  call.Set("quant_mode", random.Between(0, 1)).Set("swiglu_mode", random.Between(0, 3));
  call.Set("clamp_limit", random.Pick({7.0, 0.3})).Set("glu_bias", random.Pick({1.0, -0.2}));
  call.Set("glu_alpha", random.Pick({1.702, -3.0, 0.0}));
  return call;
}

TEST_P(SwigluTest, IsAdmissible) {
  ForEachSeed(500, [&](Random& random) { return IsAdmissible(RandomCall(random), GetParam()); });
}

TEST_P(SwigluTest, GivesTheSameBytesOnEveryVectorTarget) {
  const Isa model = GetParam() == Isa::kReference ? Isa::kReference : AllPaths().back();
  ForEachSeed(100,
              [&](Random& random) { return GivesBytesOf(model, RandomCall(random), GetParam()); });
}

// With one column, the scale shows the gate itself.
TEST_P(SwigluTest, KeepsTheGateWithinItsBoundsOverTheWholeRange) {
  std::vector<std::int32_t> x;
  const auto add = [&](std::int32_t a) { x.insert(x.end(), {a, 1 << 30}); };
  constexpr std::int32_t kOne = 1 << 17;  // the spacing of float32 at 88
  for (std::int32_t a = -105 * kOne; a < 40 * kOne; a += 211) add(a);
  for (std::int32_t step = -40; step < 40; ++step)
    add(static_cast<std::int32_t>(-88.72284 * kOne) + step);
  const std::vector<float> weight_scale = {1.0F / kOne, 1};
  const DequantSwigluQuantInputs inputs{{x, {x.size() / 2, 2}}, weight_scale};
  const DequantSwigluQuantAttributes attributes{true, QuantMode::kDynamic};
  const auto result = DequantSwigluQuant(inputs, attributes, context());
  const auto verdict =
      oracle::CheckDequantSwigluQuant(inputs, attributes, {result->y, result->scale});
  EXPECT_TRUE(verdict.passed()) << verdict;
}

TEST_P(SwigluTest, FindsANaNInEveryLane) {
  constexpr int kSize = 130;
  std::vector<float> values(kSize * kSize, 1);
  for (int lane = 0; lane < kSize; ++lane) values[lane * (kSize + 1)] = -std::nanf("");
  for (const auto& mode : Names<SwigluMode>::kAll) {
    const auto result = DequantSwigluQuant(
        {TensorOf(kBFloat16, {kSize, kSize}, values)},
        {.quant_mode = QuantMode::kDynamic, .swiglu_mode = mode.value}, context());
    EXPECT_THAT(BytesOf(result->y), Each(0));
    EXPECT_THAT(ValuesOf(result->scale), Each(::testing::IsNan()));
  }
}

// From 17 up the gate is `a` itself, so s = a * b.
TEST_P(SwigluTest, GivesTheDocumentedExamples) {
  const auto convert = [](float t, DType dtype, RoundMode mode) {
    const Tensor x = TensorOf(kBFloat16, {1, 4}, {0, 0, 32, 32});
    return ValuesOf(DequantSwigluQuant({.x = x, .quant_offset = t},
                                       {.dst_type = dtype, .round_mode = mode}, context())
                        ->y)[0];
  };
  EXPECT_EQ(convert(2.5005F, kInt8, RoundMode::kRint), 3);
  EXPECT_EQ(convert(2.5005F, kFloat4E2M1, RoundMode::kRint), 2);
  EXPECT_EQ(convert(2.999F, kFloat4E2M1, RoundMode::kFloor), 3);

  const Tensor x = TensorOf(kFloat16, {6, 2}, {1, 32, 1, 32, 1, 32, 1, 32, 1, 32, 1, 32});
  const auto grouped = DequantSwigluQuant(
      {.x = x, .quant_scale = std::vector{1.0F, 2.0F, 4.0F}, .group_index = std::vector{2, 0, 3}},
      {}, context());
  EXPECT_THAT(ValuesOf(grouped->y), ElementsAre(32, 32, 8, 8, 8, 0));
  EXPECT_THAT(BytesOf(grouped->scale), Each(0));
}

TEST(Swiglu, RefusesBadGroupsBeforeItWrites) {
  const Tensor x = TensorOf(kFloat16, {6, 2}, {});
  std::vector<std::int8_t> y(6, 99);
  std::vector<float> scale(6);
  const auto into = [&](const TensorView& group_index) {
    return DequantSwigluQuantInto({.x = x, .group_index = group_index}, {}, {{y, {6, 1}}, scale});
  };
  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
  EXPECT_THAT(into(std::vector{2, 2, 5}), IsRefused("row counts, not running totals"));
  EXPECT_THAT(into(std::vector<std::int64_t>{1, kHuge, kHuge}),
              IsRefused("entry 1 of group_index"));
  EXPECT_THAT(into({std::vector{0, 1, 2, 1}, {2, 2}}), IsRefused("has the id 2"));
  EXPECT_THAT(into(std::vector<std::int32_t>()), IsRefused("with G at least 1"));
  EXPECT_THAT(y, Each(99));
}

TEST(Swiglu, NamesWhatItRefuses) {
  const Tensor x = TensorOf(kFloat16, {2, 8}, {});
  EXPECT_THAT(DequantSwigluQuant({.x = x, .quant_scale = std::vector<float>(8)}),
              IsRefused("quant_scale has shape [8]; it must be [4] or one value"));
  EXPECT_THAT(DequantSwigluQuant({x}, {.dst_type = kHiFloat8}),
              IsRefused("round_mode is rint; for hifloat8 it must be round"));
  EXPECT_THAT(DequantSwigluQuant({.x = x, .bias = 1.0F}), IsRefused("only int32 x takes one"));
  EXPECT_TRUE(DequantSwigluQuant({.x = x, .weight_scale = 1}, {.clamp_limit = -1}).ok());
}

}  // namespace
}  // namespace lowbit::testing
