#include "lowbit/scalar.h"

#include <gtest/gtest.h>

#include <cmath>

namespace lowbit {
namespace {

static_assert(sizeof(BFloat16) == 2 && sizeof(Int4) == 1 && std::is_trivially_copyable_v<Float16>);
static_assert(!std::is_convertible_v<float, Float16> && !std::is_convertible_v<Float16, float>);
static_assert(Float4E2M1(2.5F).bits() == 4 && Float4E2M1(2.5F, RoundMode::kRound).bits() == 5);
static_assert(static_cast<float>(Float8E4M3FN(HiFloat8::FromBits(0x2F))) == 15);
static_assert(Int4(100).bits() == 7 && Int4::FromBits(0xF8) == Int4(-8));

template <class T>
void ExpectLimits(double lowest, double denorm_min, double min, double max, double epsilon) {
  using Limits = std::numeric_limits<T>;
  SCOPED_TRACE(Name(DTypeOf<T>::value));
  EXPECT_EQ(static_cast<double>(Limits::lowest()), lowest);
  EXPECT_EQ(static_cast<double>(Limits::denorm_min()), denorm_min);
  EXPECT_EQ(static_cast<double>(Limits::min()), min);
  EXPECT_EQ(static_cast<double>(Limits::max()), max);
  EXPECT_EQ(static_cast<double>(Limits::epsilon()), epsilon);
  EXPECT_EQ(std::isinf(static_cast<float>(Limits::infinity())), Limits::has_infinity);
  EXPECT_EQ(std::isnan(static_cast<float>(Limits::quiet_NaN())), Limits::has_quiet_NaN);
}

TEST(Scalar, HasNumericLimits) {
  ExpectLimits<Float16>(-65504, 0x1p-24, 0x1p-14, 65504, 0x1p-10);
  ExpectLimits<BFloat16>(-0x1.FEp127, 0x1p-133, 0x1p-126, 0x1.FEp127, 0x1p-7);
  ExpectLimits<HiFloat8>(-32768, 0x1p-22, 0x1p-15, 32768, 0.125);
  ExpectLimits<Float8E5M2>(-57344, 0x1p-16, 0x1p-14, 57344, 0.25);
  ExpectLimits<Float8E4M3FN>(-448, 0x1p-9, 0x1p-6, 448, 0.125);
  ExpectLimits<Float8E8M0>(0x1p-127, 0x1p-127, 0x1p-127, 0x1p127, 1);
  ExpectLimits<Float6E3M2>(-28, 0.0625, 0.25, 28, 0.25);
  ExpectLimits<Float6E2M3>(-7.5, 0.125, 1, 7.5, 0.125);
  ExpectLimits<Float4E2M1>(-6, 0.5, 1, 6, 0.5);
  ExpectLimits<Float4E1M2>(-1.75, 0.25, 1, 1.75, 0.25);
  ExpectLimits<Int4>(-8, 0, -8, 7, 0);
}

TEST(Scalar, RoundsADoubleOnce) {
  EXPECT_EQ(Float16(1 + 0x1p-11 + 0x1p-40).bits(), 0x3C01);  // a tie, if taken to float first
  EXPECT_EQ(Float16(1 + 0x1p-11).bits(), 0x3C00);
  EXPECT_EQ(BFloat16(0x1p-134 + 0x1p-170).bits(), 1);
  EXPECT_EQ(BFloat16(1 + 1e-10, RoundMode::kCeil).bits(), 0x3F81);
  EXPECT_EQ(BFloat16(-1e-300).bits(), 0x8000);
  EXPECT_EQ(BFloat16(1e300).bits(), 0x7F80);
  EXPECT_EQ(BFloat16(std::nan("")).bits(), 0x7FFF);
}

TEST(Names, GoBothWays) {
  for (const auto& [dtype, name] : Names<DType>::kAll) EXPECT_EQ(FromName<DType>(name), dtype);
  EXPECT_EQ(Name(static_cast<DType>(40)), "float4_e2m1");
  EXPECT_EQ(Name(static_cast<DType>(5)), "");
  EXPECT_EQ(FromName<RoundMode>("Rint"), std::nullopt);
}

}  // namespace
}  // namespace lowbit
