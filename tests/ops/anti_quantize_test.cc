#include "lowbit/anti_quantize.h"

#include <cmath>
#include <limits>

#include "core/buffer.h"
#include "core/checks.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;
using enum AntiQuantizePolicy;
using internal::DivideUp;

LOWBIT_PATH_SUITE(AntiQuantizeTest);

TEST_P(AntiQuantizeTest, GivesTheReferenceBytes) {
  ForEachSeed(900, [&](Random& random) {
    const DType source = random.Pick({kInt4, kInt8, kFloat4E2M1, kFloat4E1M2, kFloat6E2M3,
                                      kFloat6E3M2, kFloat8E4M3FN, kFloat8E5M2, kHiFloat8});
    const std::int64_t n = random.Length(13000, PackingUnit(source));
    const std::int64_t m = random.Between(1, 12000 / (n + 50) + 2);
    const auto policy =
        random.Pick({kPerTensor, kPerChannel, kPerToken, kPerGroup, kPerGroup, kPerGroup});
    const std::int64_t k_dim = random.OneIn(3) ? 0 : 1;
    const std::int64_t size = random.Length(k_dim == 0 ? m + 2 : n + 40, random.Pick({1, 32}));
    Shape shape{policy == kPerToken ? m : 1, policy == kPerChannel ? n : 1};
    if (policy == kPerGroup) {
      shape = k_dim == 0 ? Shape{DivideUp(m, size), n} : Shape{m, DivideUp(n, size)};
    }
    const DType scale = random.Pick({kFloat32, kFloat16, kBFloat16, kFloat8E8M0});
    TestCall call("anti_quantize");
    call.Input("src", {source, {m, n}}, {.seed = random.Seed(), .non_finite = random.OneIn(2)})
        .Input("scale", {scale, shape}, RandomParameters(random));
    if (scale != kFloat8E8M0 && random.OneIn(2)) {
      call.Input("offset", {random.Pick(internal::kWideTypes), shape}, RandomParameters(random));
    }
    call.Set("policy", policy).Set("k_dim", k_dim).Set("group_size", size);
    call.Set("dst_type", random.Pick(internal::kWideTypes)).Set("saturate", random.OneIn(2));
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

// The kernels look for special results only where the parameters allow some.
TEST_P(AntiQuantizeTest, IsRightWhereResultsBeginToOverflowOrUnderflow) {
  ForEachSeed(600, [&](Random& random) {
    const auto parameter = [&] {
      const float size =
          random.Pick({0x1p-110F, 0x1p-40F, 1.0F, 1.25F, 600.0F, 7e4F, 0x1p40F, 0x1p110F});
      return TensorOf(kFloat32, {1}, {random.OneIn(2) ? size : -size});
    };
    TestCall call("anti_quantize");
    call.Input("src", {random.Pick({kInt8, kFloat8E5M2}), {512}}, {.seed = random.Seed()});
    call.Input("scale", parameter()).Set("policy", kPerTensor);
    if (random.OneIn(2)) call.Input("offset", parameter());
    call.Set("dst_type", random.Pick({kFloat16, kBFloat16})).Set("saturate", !random.OneIn(4));
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

// Rows that share their parameters have them looked at once: in one piece, in strips, or as a
// period.
TEST_P(AntiQuantizeTest, NoticesOneExtremeParameterAmongThoseThatRowsShare) {
  ForEachSeed(300, [&](Random& random) {
    const std::int64_t n = random.Pick({2, 8, 32, 64, 128, 130, 2100, 4096, 4400});
    const std::int64_t size = random.Between(16, 20 + 2000 / n);
    const std::int64_t m = random.Between(size, 3 * size);
    const auto parameters = [&] {
      std::vector<float> values(DivideUp(m, size) * n);
      for (float& value : values) value = static_cast<float>(random.Between(-99, 99)) / 128;
      values[random.Between(0, std::ssize(values) - 1)] =
          random.Pick({1.0F, 0x1p-130F, 7e4F, 0x1p127F, std::nanf("")});
      return TensorOf(random.Pick({kFloat32, kBFloat16}), {DivideUp(m, size), n}, values);
    };
    TestCall call("anti_quantize");
    call.Input("src", {random.Pick({kInt4, kInt8, kFloat8E5M2}), {m, n}},
               {.seed = random.Seed(), .non_finite = random.OneIn(4)});
    call.Input("scale", parameters());
    if (random.OneIn(2)) call.Input("offset", parameters());
    call.Set("policy", kPerGroup).Set("k_dim", std::int64_t{0}).Set("group_size", size);
    call.Set("dst_type", random.Pick(internal::kWideTypes)).Set("saturate", random.OneIn(2));
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

// The second worker starts within a group, and its last run ends within a chunk at the end of
// parameters that are read in place.
TEST_P(AntiQuantizeTest, ReadsNoParameterPastTheLast) {
  for (std::int64_t n = 2 * 4096 - 64; n < 2 * 4096 + 64; n += 2) {
    TestCall call("anti_quantize");
    call.Input("src", {kInt8, {2, n}}, {}).Input("scale", {kFloat32, {2, DivideUp(n, 32)}}, {});
    call.Set("policy", kPerGroup).Set("group_size", std::int64_t{32});
    std::vector<Tensor> outputs;
    ASSERT_TRUE(RunsAlike(call, GetParam(), outputs));
  }
}

TEST_P(AntiQuantizeTest, GivesTheDocumentedExamples) {
  const auto first = [](DType source, float value, const TensorView& scale,
                        const TensorView& offset, DType result) {
    return ValuesOf(*AntiQuantize({TensorOf(source, {2}, {value}), scale, offset},
                                  {.policy = kPerTensor, .dst_type = result}, context()))[0];
  };
  EXPECT_EQ(first(kInt8, 3, Float16(0.5), {}, kFloat16), 1.5);
  EXPECT_EQ(first(kInt8, 100, Float16(3), Float16(0.03125), kFloat16), 300);
  EXPECT_EQ(first(kInt8, 100, Float16(5), Float16(0.03125), kFloat16), 500.25);
  EXPECT_EQ(first(kFloat4E2M1, 6, Float8E8M0::FromBits(0), {}, kBFloat16), 0x1.8p-125F);
  EXPECT_EQ(first(kFloat4E2M1, 0.5, Float8E8M0::FromBits(143), {}, kFloat16), 32768);
  EXPECT_EQ(first(kFloat4E2M1, 2, Float8E8M0::FromBits(254), {}, kBFloat16),
            std::numeric_limits<float>::infinity());
  EXPECT_TRUE(std::isnan(first(kFloat4E2M1, 0, Float8E8M0::FromBits(255), {}, kBFloat16)));
  EXPECT_TRUE(std::signbit(first(kFloat4E2M1, -0.0F, 1.0F, {}, kFloat32)));
  EXPECT_FALSE(std::signbit(first(kFloat4E2M1, -0.0F, 1.0F, 0.0F, kFloat32)));
}

TEST_P(AntiQuantizeTest, TakesAGroupOfAnySize) {
  const Tensor dst = *AntiQuantize(
      {TensorOf(kInt8, {2, 2}, {1, 2, 3, 4}), std::vector{1.0F, 10.0F}},
      {.policy = kPerGroup, .group_size = std::numeric_limits<std::int64_t>::max()}, context());
  EXPECT_THAT(ValuesOf(dst), ::testing::ElementsAre(1, 2, 30, 40));
}

TEST(AntiQuantize, NamesWhatItRefuses) {
  const Tensor src = TensorOf(kInt8, {4, 6}, {});
  const Tensor scale = TensorOf(kFloat32, {3, 4}, {});
  EXPECT_THAT(AntiQuantize({src, scale}, {}), IsRefused("policy is missing"));
  EXPECT_THAT(AntiQuantize({src, scale}, {.policy = kPerGroup}), IsRefused("group_size is 0"));
  EXPECT_THAT(AntiQuantize({src, scale}, {.policy = kPerGroup, .group_size = 2}),
              IsRefused("scale has shape [3, 4]; for this src and the policy per_group it must "
                        "be [4, 3]"));
  EXPECT_THAT(AntiQuantize({src, Float8E8M0(1), 0.0F}, {.policy = kPerTensor}),
              IsRefused("a float8_e8m0 scale takes none"));
}

}  // namespace
}  // namespace lowbit::testing
