#include "lowbit/codec.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "support/formats.h"

namespace lowbit {
namespace {

using enum DType;
using enum RoundMode;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

TEST(Codec, EveryCodeSurvivesDecodeAndEncode) {
  for (const DType dtype : internal::kFormats) {
    if (dtype == kFloat32) continue;
    for (std::uint32_t code = 0; code < 1U << BitWidth(dtype); ++code) {
      const float value = Decode(dtype, code);
      const std::uint32_t again = Encode(dtype, value, DefaultRoundMode(dtype), false);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(Decode(dtype, again)) : again == code)
          << Name(dtype) << " code " << code;
    }
  }
}

// A second account of rounding: pick between two neighbours in the list of all values.
TEST(Codec, RoundsBetweenNeighboursAsEachModeSays) {
  for (const CastAttributes& cast : testing::AllCasts()) {
    const DType dtype = *cast.dst_type;
    const RoundMode mode = *cast.round_mode;
    if (dtype == kFloat32 || dtype == kFloat8E8M0 || mode == kHybrid) continue;
    std::map<float, std::uint32_t> codes;
    for (std::uint32_t code = 0; code < 1U << BitWidth(dtype); ++code) {
      if (std::isfinite(Decode(dtype, code))) codes.emplace(Decode(dtype, code), code);
    }
    for (auto low = codes.begin(), high = std::next(low); high != codes.end(); ++low, ++high) {
      const float below = low->first;
      const float above = high->first;
      const float middle = below / 2 + above / 2;
      for (const float value : {std::nextafter(below, kInf), std::nextafter(middle, -kInf), middle,
                                std::nextafter(middle, kInf), std::nextafter(above, -kInf)}) {
        const bool tie_up = mode == kRound ? value > 0 : high->second % 2 == 0;
        bool up = value == middle ? tie_up : value > middle;
        if (mode == kFloor || mode == kCeil) up = mode == kCeil;
        if (mode == kTrunc) up = value < 0;
        ASSERT_EQ(Decode(dtype, Encode(dtype, value, mode, *cast.saturate)), up ? above : below)
            << value << " " << testing::Describe(cast);
      }
    }
  }
}

struct Example {
  DType dtype;
  float value;
  RoundMode mode;
  bool saturate;
  std::uint32_t code;
};

TEST(Codec, GivesTheDocumentedExamples) {
  constexpr Example kExamples[] = {
      {kInt8, 0.49999997F, kRound, true, 0},
      {kInt8, 65504, kRint, false, 0xE0},
      {kInt8, 1e30F, kRint, false, 0},
      {kInt8, -kInf, kRint, false, 0x80},
      {kInt4, kNaN, kRint, true, 0},
      {kFloat16, 65519.996F, kRint, false, 0x7BFF},
      {kFloat16, 65520, kRint, false, 0x7C00},
      {kFloat16, 65535, kTrunc, false, 0x7BFF},
      {kFloat16, 65536, kTrunc, false, 0x7C00},
      {kFloat16, -1e-30F, kCeil, false, 0x8000},
      {kBFloat16, kNaN, kRint, true, 0},
      {kFloat8E5M2, 61440, kRint, false, 0x7C},
      {kFloat8E4M3FN, 464, kRint, false, 0x7E},
      {kFloat8E4M3FN, -464.00003F, kRint, false, 0x7F},
      {kFloat8E4M3FN, -kInf, kRint, true, 0xFE},
      {kFloat4E2M1, 0.24999999F, kRound, false, 0},
      {kFloat4E2M1, 7.9999995F, kFloor, false, 7},
      {kFloat8E8M0, -3, kTrunc, false, 128},
      {kFloat8E8M0, 3e38F, kCeil, false, 0xFF},
      {kFloat8E8M0, 3e38F, kCeil, true, 0xFE},
      {kFloat8E8M0, kInf, kTrunc, true, 0xFF},
      {kHiFloat8, 0x1p-23F, kRound, false, 0x01},
      {kHiFloat8, -0x1.FFp-24F, kRound, false, 0x00},
      {kHiFloat8, 40960, kRound, false, 0x6F},
      {kHiFloat8, 16, kHybrid, false, 0x41},
      {kHiFloat8, 32768, kHybrid, false, 0x6F},
      {kHiFloat8, kNaN, kRound, false, 0x80},
  };
  for (const auto& [dtype, value, mode, saturate, code] : kExamples) {
    EXPECT_EQ(Encode(dtype, value, mode, saturate), code) << Name(dtype) << " of " << value;
  }
  EXPECT_EQ(Encode(kHiFloat8, 16, kHybrid, false, kFloat16), 0x40);
  EXPECT_EQ(Decode(kFloat8E8M0, 0), 0x1p-127F);
  EXPECT_EQ(Decode(kHiFloat8, 0x4F), 224);
  EXPECT_EQ(Decode(kHiFloat8, 0x7E), 0x1p-15F);
}

}  // namespace
}  // namespace lowbit
