// DynamicMxQuant and AntiMxQuant.
#include <cmath>

#include "core/checks.h"
#include "core/mx.h"
#include "lowbit/anti_mx_quant.h"
#include "lowbit/dynamic_mx_quant.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;
using ::testing::Each;
using ::testing::ElementsAre;

LOWBIT_PATH_SUITE(MxTest);

struct Blocks {
  Shape shape;
  std::int64_t axis;
  std::int64_t blocksize;
};

Blocks RandomBlocks(Random& random, DType dtype) {
  const std::int64_t blocksize = random.OneIn(2) ? 32 : 32 * random.Between(1, 32);
  const int unit = PackingUnit(dtype);
  if (random.OneIn(2)) {
    const std::int64_t length = random.Length(9000, unit);
    return {{random.Between(1, 12000 / (length + 100) + 1), length}, -1, blocksize};
  }
  const std::int64_t inner = random.Length(random.Pick({8, 70, 300, 9000}), unit);
  const std::int64_t length = random.Length(std::min<std::int64_t>(40000 / inner, 2100));
  return {{random.Between(1, 10000 / (length * inner + 100) + 2), length, inner}, 1, blocksize};
}

void SetRandomRule(Random& random, DType dtype, TestCall& call) {
  if (BitWidth(dtype) < 8) {
    call.Set("round_mode", random.Pick({RoundMode::kRint, RoundMode::kRound, RoundMode::kFloor}));
  } else if (random.OneIn(2)) {
    call.Set("scale_alg", ScaleAlg::kRoundUp)
        .Set("max_low_bound", random.Pick({0., 1e-36, 3., 3e38}));
  }
  if (dtype == kFloat4E2M1 && !random.OneIn(3)) {
    call.Set("scale_alg", ScaleAlg::kAdjustable).Set("blocksize", std::int64_t{32});
    call.Set("dst_type_max", random.Pick({0., 6., 7., 6.1, 12.}));
  }
}

TEST_P(MxTest, QuantizesToTheReferenceBytes) {
  ForEachSeed(700, [&](Random& random) {
    const DType dtype = random.OneIn(4) ? kFloat4E2M1 : random.Pick(internal::kMxElementTypes);
    const auto [shape, axis, blocksize] = RandomBlocks(random, dtype);
    TestCall call("dynamic_mx_quant");
    call.Input("x", {random.Pick(internal::kWideTypes), shape},
               {.seed = random.Seed(),
                .values = random.Pick({oracle::Values::kEdgeCases, oracle::Values::kActivations}),
                .magnitude = random.Pick({1.0F, 1.0F, 1e-6F, 1e-33F, 1e-37F, 1e36F}),
                .non_finite = random.OneIn(3)});
    call.Set("dst_type", dtype).Set("axis", axis).Set("blocksize", blocksize);
    SetRandomRule(random, dtype, call);
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

// A rare block sends its whole batch down the general route, so each scale gets a call of its own.
TEST_P(MxTest, QuantizesEveryBFloat16UnderEveryScale) {
  for (std::uint32_t field = 0; field < 255; ++field) {
    std::vector<BFloat16> x;
    for (std::uint32_t below = 0; below < 35 * 128; below += 1 + below / 1024) {
      const std::uint32_t peak = field << 7 | 0x7F;
      if (x.size() % 32 == 0) x.push_back(BFloat16::FromBits(peak));
      x.push_back(BFloat16::FromBits((peak - std::min(below, peak)) | (below + field) % 2 << 15));
    }
    x.resize(x.size() / 4 * 4);
    for (const DType dtype : internal::kMxElementTypes) {
      const RoundMode mode =
          BitWidth(dtype) == 8 ? RoundMode::kRint : static_cast<RoundMode>(field % 3);
      const DynamicMxQuantAttributes attributes{.round_mode = mode, .dst_type = dtype};
      ASSERT_EQ(BytesOf(DynamicMxQuant(x, attributes, context())->y),
                BytesOf(DynamicMxQuant(x, attributes, {.max_isa = Isa::kReference})->y))
          << Name(dtype) << " under the exponent field " << field;
    }
  }
}

TEST_P(MxTest, DequantizesToTheReferenceBytes) {
  ForEachSeed(400, [&](Random& random) {
    const DType dtype = random.Pick(internal::kMxElementTypes);
    const auto [shape, axis, blocksize] = RandomBlocks(random, dtype);
    const TensorSpec scales =
        DynamicMxQuantSpecs({nullptr, 0, kFloat32, shape},
                            {.axis = axis, .dst_type = dtype, .blocksize = blocksize})
            ->mxscale;
    TestCall call("anti_mx_quant");
    call.Input("x", {dtype, shape}, {.seed = random.Seed(), .non_finite = random.OneIn(2)})
        .Input("mxscale", scales, RandomParameters(random))
        .Set("dst_type", random.Pick(internal::kWideTypes))
        .Set("axis", axis)
        .Set("blocksize", blocksize);
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

TEST_P(MxTest, GivesTheDocumentedExamples) {
  std::vector<float> values = {1, -2.5, 0.3, -0.1, 13, 5};
  values.resize(32);
  values.insert(values.end(), {0.75, -0.25});
  const auto mx = DynamicMxQuant(TensorOf(kBFloat16, {1, 34}, values), {}, context());
  EXPECT_THAT(BytesOf(mx->mxscale), ElementsAre(0x80, 0x7C));
  EXPECT_THAT(BytesOf(mx->y),
              ElementsAre(0xA1, 0x80, 0x47, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xC7));
  const std::vector<float> back = ValuesOf(*AntiMxQuant({mx->y, mx->mxscale}, {}, context()));
  EXPECT_THAT(std::vector(back.begin(), back.begin() + 6), ElementsAre(1, -2, 0, 0, 12, 4));

  const Tensor just_above_six = TensorOf(kFloat32, {2, 2}, {6.02F});
  const auto first_scale = [&](std::int64_t axis) {
    return DynamicMxQuant(just_above_six, {.axis = axis, .scale_alg = ScaleAlg::kAdjustable},
                          context())
        ->mxscale.data()[0];
  };
  EXPECT_EQ(first_scale(1), 127);
  EXPECT_EQ(first_scale(0), 128);

  const Tensor far_apart = TensorOf(kBFloat16, {2}, {0x1p100F, -0x1p-60F});
  EXPECT_THAT(BytesOf(DynamicMxQuant(far_apart, {.round_mode = RoundMode::kFloor}, context())->y),
              ElementsAre(0x86));
}

TEST_P(MxTest, FindsANaNInEveryLane) {
  constexpr int kSize = 32;
  std::vector<float> values(kSize * kSize, -1);
  for (int lane = 0; lane < kSize; ++lane) values[lane * (kSize + 1)] = std::nanf("");
  for (const DType source : internal::kWideTypes) {
    for (const std::int64_t axis : {0, 1}) {
      const auto mx = DynamicMxQuant(TensorOf(source, {kSize, kSize}, values), {axis}, context());
      EXPECT_THAT(BytesOf(mx->y), Each(0));
      for (int i = 0; i < 2 * kSize; ++i) ASSERT_EQ(mx->mxscale.data()[i], i % 2 == 0 ? 0xFF : 0);
    }
  }
}

TEST(Mx, PadsAndInterleavesTheScales) {
  const auto scale_shape = [](const Shape& shape, std::int64_t axis) {
    return DynamicMxQuantSpecs({nullptr, 0, kFloat16, shape}, {axis, {}, kFloat8E5M2})
        ->mxscale.shape;
  };
  EXPECT_EQ(scale_shape({4, 70}, -1), Shape(4, 2, 2));
  EXPECT_EQ(scale_shape({70, 6}, 0), Shape(2, 6, 2));
  EXPECT_EQ(scale_shape({1}, 0), Shape(1, 2));
  EXPECT_EQ(scale_shape({3, 0}, 1), Shape(3, 0, 2));
}

TEST(Mx, NamesWhatItRefuses) {
  const std::vector<float> x(64);
  EXPECT_EQ(DynamicMxQuant(x, {.blocksize = 48}).status().message(),
            "DynamicMxQuant: blocksize is 48; it must be a multiple of 32, at most 1024");
  EXPECT_THAT(DynamicMxQuant(x, {.axis = 1}),
              IsRefused("axis is 1; for rank 1 it must be from -1"));
  EXPECT_THAT(DynamicMxQuant(x, {.dst_type_max = std::nanf("")}), IsRefused("dst_type_max is nan"));
  EXPECT_THAT(DynamicMxQuant(x, {.scale_alg = ScaleAlg{3}}), IsRefused("scale_alg is 3"));
  EXPECT_THAT(DynamicMxQuant(1.0F), IsRefused("x has rank 0"));
  const auto mx = DynamicMxQuant(x);
  EXPECT_THAT(AntiMxQuant({mx->y, x}), IsRefused("it must be float8_e8m0 [1, 2]"));
}

}  // namespace
}  // namespace lowbit::testing
