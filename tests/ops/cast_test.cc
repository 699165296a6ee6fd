#include "lowbit/cast.h"

#include <iostream>
#include <numeric>

#include "core/elements.h"
#include "lowbit/packing.h"
#include "support/formats.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;
using ::testing::AssertionResult;
using ::testing::ElementsAre;

LOWBIT_PATH_SUITE(CastTest);

AssertionResult AllPathsAgree(const TensorView& x, const CastAttributes& cast) {
  const Tensor expected = *Cast(x, cast, {.max_isa = Isa::kReference});
  for (const Isa isa : AllPaths()) {
    if (isa == Isa::kReference) continue;
    const Tensor got = *Cast(x, cast, {.max_isa = isa});
    if (std::memcmp(got.data(), expected.data(), got.byte_size()) == 0) continue;
    const auto code = [](const TensorView& tensor, std::int64_t i) {
      return internal::ReadCode(tensor.data(), tensor.dtype(), i);
    };
    std::int64_t i = 0;
    while (code(got, i) == code(expected, i)) ++i;
    return ::testing::AssertionFailure()
           << internal::Format("{}: {} {:X} {} gives {:X}, not {:X}", isa, x.dtype(), code(x, i),
                               Describe(cast), code(got, i), code(expected, i));
  }
  return ::testing::AssertionSuccess();
}

TEST(Cast, ConvertsEveryCodeOfUpTo16BitsLikeTheReference) {
  for (const DType source : internal::kFormats) {
    if (source == kFloat32) continue;
    Tensor x = TensorOf(source, {1 << BitWidth(source)}, {});
    for (int code = 0; code < x.num_elements(); ++code) {
      internal::WriteCode(x.data(), source, code, code);
    }
    for (const CastAttributes& cast : AllCasts()) ASSERT_TRUE(AllPathsAgree(x, cast));
  }
}

TEST(Cast, ConvertsFloat32AroundEveryBoundaryLikeTheReference) {
  std::vector<std::uint32_t> bits;
  for (std::uint32_t upper = 0; upper < 0x10000; ++upper) {
    bits.push_back(upper << 16 | (upper * 2654435761U) >> 16);
    if (upper % 4 != 0) continue;
    for (const int step : {-1, 1, 0x1000, 0x3000, 0x7FFF, 0x8000, 0x8001, 0x18000}) {
      bits.push_back((upper << 16) + step);
    }
  }
  const TensorView x{bits.data(), 4 * bits.size(), kFloat32, {bits.size()}};
  for (const CastAttributes& cast : AllCasts()) ASSERT_TRUE(AllPathsAgree(x, cast));
}

// Opt-in, since it takes 20 to 30 minutes: see docs/testing.md.
TEST(Cast, DISABLED_ConvertsEveryFloat32LikeTheReference) {
  std::vector<std::uint32_t> bits(1 << 14);
  const TensorView x{bits.data(), 4 * bits.size(), kFloat32, {bits.size()}};
  for (const CastAttributes& cast : AllCasts()) {
    if (cast.saturate != SaturatesByDefault(*cast.dst_type)) continue;
    for (std::uint64_t first = 0; first < 1ULL << 32; first += bits.size()) {
      std::iota(bits.begin(), bits.end(), first);
      ASSERT_TRUE(AllPathsAgree(x, cast));
    }
    std::cout << "all 2^32 agree " << Describe(cast) << std::endl;
  }
}

TEST_P(CastTest, GivesTheReferenceBytesAtEveryLength) {
  const std::vector<CastAttributes> casts = AllCasts();
  ForEachSeed(600, [&](Random& random) {
    const CastAttributes cast = random.Pick(casts);
    const DType source = random.Pick(internal::kFormats);
    const int unit = std::max(PackingUnit(source), PackingUnit(*cast.dst_type));
    TestCall call("cast");
    call.Input("x", {source, {random.Length(5000, unit)}},
               {.seed = random.Seed(), .non_finite = true})
        .Set("dst_type", *cast.dst_type)
        .Set("round_mode", *cast.round_mode)
        .Set("saturate", *cast.saturate);
    return GivesBytesOf(Isa::kReference, call, GetParam());
  });
}

TEST_P(CastTest, FindsASpecialValueInEveryLane) {
  constexpr int kLanes = 64;
  for (const std::uint32_t special : {0x7FFFFFFFU, 0xFF800001U, 0xFF800000U, 0x7F7FFFFFU}) {
    std::vector<float> x(kLanes * kLanes, 1);
    for (int lane = 0; lane < kLanes; ++lane) x[lane * (kLanes + 1)] = FloatFromBits(special);
    for (const CastAttributes& cast : AllCasts()) {
      ASSERT_EQ(BytesOf(*Cast(x, cast, context())),
                BytesOf(*Cast(x, cast, {.max_isa = Isa::kReference})))
          << special << " " << Describe(cast);
    }
  }
}

TEST_P(CastTest, PacksAsDocumented) {
  const std::vector<std::uint8_t> six_bit = {0x01, 0x02, 0x03, 0xFF};
  EXPECT_THAT(BytesOf(*Pack(six_bit, kFloat6E2M3, context())), ElementsAre(0x81, 0x30, 0xFC));
  EXPECT_THAT(BytesOf(*Pack(std::vector{Int4(1), Int4(-1)}, {2}, context())), ElementsAre(0xF1));
  for (const DType dtype : {kInt4, kFloat6E3M2}) {
    const Tensor packed = *oracle::Generate({dtype, {3, 1236}});
    const Tensor codes = *Unpack(packed, context());
    EXPECT_EQ(codes.data()[1237], internal::ReadCode(packed.data(), dtype, 1237));
    EXPECT_EQ(BytesOf(*Pack(codes, dtype, context())), BytesOf(packed));
  }
}

TEST(Cast, NamesWhatItRefuses) {
  const std::vector<float> x(6);
  EXPECT_THAT(Cast(x, {.dst_type = kInt32}), IsRefused("dst_type is int32; it must be one of"));
  EXPECT_THAT(Cast(x, {.dst_type = kHiFloat8, .round_mode = RoundMode::kRint}),
              IsRefused("round_mode is rint; for hifloat8 it must be one of round, hybrid"));
  EXPECT_THAT(Cast(x, {.dst_type = kFloat6E2M3}), IsRefused("a multiple of 4"));
  EXPECT_THAT(Pack(x, kInt4), IsRefused("Pack: the type of codes is float32"));
  EXPECT_THAT(Unpack(x), IsRefused("Unpack: the packed type is float32"));
}

}  // namespace
}  // namespace lowbit::testing
