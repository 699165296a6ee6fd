#include "lowbit/generate.h"

#include <cfenv>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/checks.h"
#include "core/elements.h"
#include "lowbit/dynamic_mx_quant.h"
#include "support/guarded_buffer.h"
#include "support/harness.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::Generate;
using oracle::Values;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::Le;

// FNV-1a over every type and kind of values.
std::uint64_t DigestOfEverything() {
  std::uint64_t digest = 0xCBF29CE484222325;
  for (const auto& dtype : Names<DType>::kAll) {
    for (const auto& values : Names<Values>::kAll) {
      const Tensor tensor = *Generate({dtype.value, {2, 35, 100}}, {7, values.value, 3, true});
      for (const std::uint8_t byte : BytesOf(tensor)) digest = (digest ^ byte) * 0x100000001B3;
    }
  }
  return digest;
}

TEST(Generate, GivesTheSameBytesEverywhere) {
  constexpr std::uint64_t kDigest = 0x52A435B6504701EA;
  EXPECT_EQ(DigestOfEverything(), kDigest);
  std::fesetround(FE_UPWARD);
  const std::uint64_t rounding_up = DigestOfEverything();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounding_up, kDigest);
}

TEST(Generate, GivesOtherBytesForAnotherSeed) {
  for (const auto& [dtype, name] : Names<DType>::kAll) {
    EXPECT_NE(BytesOf(*Generate({dtype, {32}}, {.seed = 1})),
              BytesOf(*Generate({dtype, {32}}, {.seed = 2})))
        << name;
  }
}

TEST(Generate, FillsTheCallersBufferAndNoMore) {
  for (const auto& [dtype, name] : Names<DType>::kAll) {
    for (const Shape& shape : {Shape{0, 4}, Shape{4}, Shape{3, 33, 36}}) {
      const TensorSpec spec{dtype, shape};
      const GuardedBuffer buffer(spec.byte_size(), GuardedBuffer::Placement::kUnaligned, 0xFF);
      const MutableTensorView view(buffer.data(), buffer.size(), dtype, shape);
      ASSERT_TRUE(oracle::GenerateInto(view, {.non_finite = true}).ok());
      EXPECT_EQ(BytesOf(view), BytesOf(*Generate(spec, {.non_finite = true}))) << name;
      EXPECT_TRUE(buffer.SurroundingsAreUntouched());
    }
  }
}

TEST(Generate, PlantsNaNAndInfOnlyOnRequest) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  for (const DType dtype : internal::kFormats) {
    for (const auto& values : Names<Values>::kAll) {
      const Tensor tensor =
          *Generate({dtype, {40, 256}}, {.values = values.value, .magnitude = FLT_MAX});
      EXPECT_TRUE(std::ranges::all_of(ValuesOf(tensor), is_finite)) << Name(dtype);
    }
  }
  for (const DType dtype : {kFloat32, kFloat16, kBFloat16, kFloat8E5M2, kHiFloat8}) {
    EXPECT_THAT(ValuesOf(*Generate({dtype, {3}}, {.non_finite = true})),
                ::testing::ElementsAre(::testing::IsNan(), INFINITY, -INFINITY));
  }
}

TEST(Generate, HasTiesAndTheirNeighboursForEveryNarrowerFormat) {
  const std::vector<float> values = ValuesOf(*Generate({kFloat32, {16, 4096}}));
  for (const DType format : internal::kFormats) {
    if (format == kFloat32) continue;
    // Rounding away from zero changes its result from the float32 below a tie to the tie.
    const auto is_tie = [&](std::uint32_t bits) {
      return Encode(format, FloatFromBits(bits), RoundMode::kRound, true) !=
             Encode(format, FloatFromBits(bits - 1), RoundMode::kRound, true);
    };
    for (const int step : {-1, 0, 1}) {
      const auto near = [&](float value) {
        return std::isnormal(value) && is_tie(BitsOf(value) + step);
      };
      EXPECT_GT(std::ranges::count_if(values, near), 20) << Name(format) << " " << step;
    }
  }
}

TEST(Generate, HasZeroBlocksAlongRowsAndColumnsAndBothEndsOfTheRange) {
  for (const DType dtype : internal::kWideTypes) {
    const Tensor x = *Generate({dtype, {256, 512}});
    const std::vector<float> values = ValuesOf(x);
    EXPECT_THAT(values, ::testing::IsSupersetOf({Decode(dtype, 1), LargestValue(dtype)}));
    for (const std::int64_t axis : {0, 1}) {
      EXPECT_THAT(BytesOf(DynamicMxQuant(x, {.axis = axis})->mxscale), ::testing::Contains(0));
    }
  }
}

TEST(Generate, GivesOrdinaryValuesOfTheChosenMagnitude) {
  const auto draw = [](Values values) {
    return ValuesOf(*Generate({kFloat32, {100, 128}}, {.values = values, .magnitude = 4}));
  };
  const auto deviation = [](const std::vector<float>& v) {
    return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / v.size());
  };
  EXPECT_NEAR(deviation(draw(Values::kWeights)), 4, 0.1);
  EXPECT_THAT(draw(Values::kWeights), Each(AllOf(Ge(-14), Le(14))));
  EXPECT_NEAR(deviation(draw(Values::kActivations)), 4 * std::sqrt((63 + 256) / 64.0), 1);
  EXPECT_THAT(draw(Values::kScales), Each(AllOf(Ge(2), Le(8))));
}

TEST(Generate, RefusesBadArguments) {
  EXPECT_THAT(Generate({kInt4, {3}}), IsRefused("multiple of 2"));
  EXPECT_THAT(Generate({kInt8, {-1}}), IsRefused("negative"));
  EXPECT_THAT(Generate({kInt8, {4}}, {.magnitude = NAN}), IsRefused("magnitude is nan"));
  EXPECT_THAT(Generate({kInt8, {4}}, {.values = Values{9}}), IsRefused("values is 9"));
  EXPECT_THAT(oracle::GenerateInto({}), IsRefused("missing"));
  std::vector<float> four(4);
  EXPECT_THAT(oracle::GenerateInto({four, {5}}),
              FailsWith(StatusCode::kBufferTooSmall, "20 bytes"));
}

}  // namespace
}  // namespace lowbit::testing
