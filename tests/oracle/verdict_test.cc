// What a verdict holds, and which candidates it takes.
#include <gtest/gtest-spi.h>

#include <cfenv>
#include <cmath>

#include "lowbit/packing.h"
#include "oracle/random_calls.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::CheckCast;
using oracle::CheckDynamicMxQuant;
using oracle::Outcome;
using oracle::Verdict;
using ::testing::HasSubstr;

TensorView As(const TensorView& tensor, DType dtype, const Shape& shape) {
  return {tensor.data(), tensor.byte_size(), dtype, shape};
}

TEST(Verdict, HoldsTheFirstMismatchesAsDataAndAsText) {
  const Tensor x = TensorOf(kFloat32, {2, 4}, {0, 1, 2, 3, 4, 5.25, 6, 7});
  const Tensor y = TensorOf(kInt4, {2, 4}, {0, 1, 2, 3, 4, -3, 1, 7});
  const Verdict verdict = CheckCast(x, {kInt4}, y, {.max_mismatches = 1});
  EXPECT_EQ(verdict.outcome, Outcome::kFail);
  const oracle::OutputVerdict& output = verdict.outputs.at(0);
  EXPECT_EQ(output.matched, 6);
  EXPECT_EQ(output.mismatched, 2);
  ASSERT_EQ(output.first_mismatches.size(), 1);
  const oracle::Mismatch& first = output.first_mismatches[0];
  EXPECT_EQ(first.index, (Shape{1, 1}));
  EXPECT_EQ(first.got.code, 0xD);
  EXPECT_EQ(first.got.value, -3);
  EXPECT_EQ(first.low.value, 5);
  EXPECT_EQ(first.high.value, 5);
  EXPECT_EQ(first.inputs.at(0).value, 5.25);
  EXPECT_EQ(verdict.ToString(),
            "FAIL: Cast, 2 wrong of 8 elements judged\n"
            "  y, int4 [2, 4]: 2 wrong, 6 right\n"
            "    y[1, 1] is -3 (0xD), expected 5 (0x5); from x[1, 1] = 5.25");
}

TEST(Verdict, TakesAnyNaNButMindsTheSignOfZero) {
  const auto check = [](float x, std::uint32_t code) {
    return CheckCast(x, {kBFloat16}, BFloat16::FromBits(code)).outcome;
  };
  EXPECT_EQ(check(NAN, 0xFF81), Outcome::kPass);
  EXPECT_EQ(check(NAN, 0x7F80), Outcome::kFail);
  EXPECT_EQ(check(INFINITY, 0x7FFF), Outcome::kFail);
  EXPECT_EQ(check(-0.0F, 0x8000), Outcome::kPass);
  EXPECT_EQ(check(-0.0F, 0x0000), Outcome::kFail);
}

TEST(Verdict, TakesOutputsAsTorchNpuAndRawDumpsGiveThem) {
  const Tensor x = *oracle::Generate({kBFloat16, {4, 64}});
  const auto [y, scales] = *DynamicMxQuant(x);
  LOWBIT_EXPECT_PASS(
      CheckDynamicMxQuant(x, {}, {As(y, kUint8, {4, 32}), As(scales, kUint8, {4, 1, 2})}));
  LOWBIT_EXPECT_PASS(CheckDynamicMxQuant(x, {}, {As(y, kInt32, {32}), As(scales, kInt8, {8})}));
  LOWBIT_EXPECT_PASS(CheckDynamicMxQuant(x, {}, {As(y, kFloat4E2M1, {256}), scales}));
}

TEST(Verdict, RefusesOutputsOfTheWrongTypeOrSize) {
  const Tensor x = *oracle::Generate({kBFloat16, {4, 64}});
  const Tensor y = std::move(DynamicMxQuant(x)->y);
  const auto refusal = [&](const TensorView& candidate) {
    const Verdict verdict = CheckDynamicMxQuant(x, {}, {candidate});
    EXPECT_EQ(verdict.outcome, Outcome::kRefused);
    EXPECT_EQ(verdict.ToString(), "REFUSED: " + verdict.refusal.message());
    return verdict.refusal;
  };
  EXPECT_THAT(refusal(As(y, kFloat4E1M2, {4, 64})), IsRefused("it must be float4_e2m1 [4, 64]"));
  EXPECT_THAT(refusal(As(y, kUint8, {127})), IsRefused("has 127 bytes, but must have 128"));
  EXPECT_THAT(refusal(*Unpack(y)), IsRefused("must be packed"));
  EXPECT_THAT(refusal(As(y, kUint8, {-1})), IsRefused("negative"));
  EXPECT_THAT(refusal({nullptr, 128, kUint8, {128}}), IsRefused("null"));
  EXPECT_THAT(refusal({y.data(), 100, kUint8, {128}}),
              FailsWith(StatusCode::kBufferTooSmall, "its buffer has 100"));
  const internal::Operator& op = **internal::FindOperator("dynamic_mx_quant");
  EXPECT_THAT(op.check({{{"x", x}}}, {{"scale", y}}, {}).refusal,
              IsRefused("the outputs are y, mxscale"));
}

TEST(Verdict, CountsWhatIsLeftOutAndNeverPassesOnNothing) {
  const Tensor x = *oracle::Generate({kBFloat16, {4, 64}});
  const Verdict scales_only = CheckDynamicMxQuant(x, {}, {.mxscale = DynamicMxQuant(x)->mxscale});
  LOWBIT_EXPECT_PASS(scales_only);
  EXPECT_TRUE(scales_only.outputs[0].left_out);
  EXPECT_THAT(scales_only.ToString(), HasSubstr("left out, 256 not judged"));
  EXPECT_EQ(CheckDynamicMxQuant(x, {}, {}).outcome, Outcome::kNotJudged);
  EXPECT_EQ(oracle::CheckDequantSwigluQuant({x}, {}, {.scale = std::vector<float>(4)}).outcome,
            Outcome::kNotJudged);
  EXPECT_FALSE(Verdict{}.passed());
}

TEST(Verdict, JudgesOnlyTheSizeOfAnEmptyOutput) {
  const TensorView x(nullptr, 0, kFloat16, {1 << 30, 2, 0});
  const auto outputs = *DynamicMxQuant(x, {.axis = 1});
  LOWBIT_EXPECT_PASS(CheckDynamicMxQuant(x, {.axis = 1}, {outputs.y, outputs.mxscale}));
  EXPECT_EQ(CheckDynamicMxQuant(x, {.axis = 1}, {}).outcome, Outcome::kNotJudged);
  EXPECT_EQ(CheckDynamicMxQuant(x, {.axis = 1}, {std::uint8_t{0}}).outcome, Outcome::kRefused);
}

TEST(Verdict, IgnoresAndCountsRowsAfterTheLastGroup) {
  const Tensor x = *oracle::Generate({kFloat16, {5, 8}}, {.values = oracle::Values::kWeights});
  const auto check = [&](std::int64_t count, std::uint8_t leftover) {
    const DequantSwigluQuantInputs inputs{.x = x, .group_index = count};
    auto outputs = *DequantSwigluQuant(inputs);
    std::fill(outputs.y.data() + 4 * count, outputs.y.data() + 20, leftover);
    std::fill_n(outputs.scale.data(), 20, 0xFF);
    return oracle::CheckDequantSwigluQuant(inputs, {}, {outputs.y, outputs.scale});
  };
  const Verdict verdict = check(3, 0xCD);
  LOWBIT_EXPECT_PASS(verdict);
  EXPECT_EQ(verdict.outputs[0].matched, 12);
  EXPECT_EQ(verdict.outputs[0].undefined, 8);
  EXPECT_EQ(verdict.outputs[1].undefined, 5);
  EXPECT_EQ(check(0, 0xCD).outcome, Outcome::kNotJudged);
  EXPECT_EQ(check(0, 0).outcome, Outcome::kPass);
}

TEST(Verdict, CountsFlatQuantSlicesThatHaveNoBounds) {
  const Tensor one = TensorOf(kFloat16, {1, 1}, {1});
  const Tensor identity = TensorOf(kFloat16, {2, 2}, {1, 0, 0, 1});
  const auto check = [&](float second) {
    const Tensor x = TensorOf(kFloat16, {2, 1, 2}, {INFINITY, 1, second, 2});
    const auto outputs = *FlatQuant({x, one, identity});
    return oracle::CheckFlatQuant({x, one, identity}, {}, {outputs.out, outputs.quant_scale});
  };
  LOWBIT_EXPECT_PASS(check(1));
  EXPECT_THAT(check(1).ToString(), HasSubstr("2 right, 2 not judged"));
  EXPECT_EQ(check(NAN).outcome, Outcome::kNotJudged);
}

// The peak is a tie between bfloat16 3.984375 and 4, and the scale steps at 4.
TEST(Verdict, HoldsFloat4ElementsToTheScaleThatTheCandidateChose) {
  const Tensor x = TensorOf(kFloat16, {1, 1, 2}, {3.9921875, 1});
  const Tensor one = TensorOf(kFloat16, {1, 1}, {1});
  const auto check = [&](std::uint8_t code, const std::vector<float>& elements) {
    const std::vector<std::uint8_t> scales = {code, 0};
    return oracle::CheckFlatQuant({x, one}, {.dst_dtype = kFloat4E2M1},
                                  {TensorOf(kFloat4E2M1, {1, 2}, elements), scales})
        .passed();
  };
  EXPECT_TRUE(check(126, {6, 2}));
  EXPECT_TRUE(check(127, {4, 1}));
  EXPECT_FALSE(check(126, {4, 1}));
  EXPECT_FALSE(check(127, {6, 2}));
  EXPECT_FALSE(check(128, {2, 0.5}));
}

TEST(Verdict, DoesNotDependOnTheRoundingModeOfTheCaller) {
  for (const internal::Operator& op : internal::AllOperators()) {
    ForEachSeed(10, [&](Random& random) {
      const TestCall call = RandomCall(op.key, random);
      Outputs outputs = RunOn(Isa::kReference, call);
      outputs[0].data()[0] ^= 4;
      const std::string expected = Check(call, outputs).ToString();
      std::fesetround(FE_DOWNWARD);
      const std::string text = Check(call, outputs).ToString();
      const bool restored = std::fegetround() == FE_DOWNWARD;
      std::fesetround(FE_TONEAREST);
      return ::testing::AssertionResult(restored && text == expected) << text << "\n" << expected;
    });
  }
}

TEST(Verdict, IsTheFailureMessageInGoogleTest) {
  EXPECT_NONFATAL_FAILURE(LOWBIT_EXPECT_PASS(CheckCast(1.0F, {kInt8}, std::int8_t{5})),
                          "y is 5 (0x05), expected 1 (0x01); from x = 1");
  EXPECT_FATAL_FAILURE(LOWBIT_ASSERT_PASS(CheckCast(1.0F, {kInt8}, {})), "NOT JUDGED");
  EXPECT_NONFATAL_FAILURE(EXPECT_TRUE(Passes(CheckCast(1.0F, {}, {}))), "dst_type is missing");
}

}  // namespace
}  // namespace lowbit::testing
