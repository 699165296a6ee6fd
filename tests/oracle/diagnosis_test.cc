// Causes on inputs that say little, and patterns where there is no cause.
#include <functional>

#include "oracle/foreign_kernels.h"
#include "oracle/random_calls.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::Mistake;
using oracle::Values;
using oracle::Verdict;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Verdict CheckRounding(const std::vector<float>& x, const std::vector<std::int8_t>& y) {
  return oracle::CheckCast(x, {kInt8}, y);
}

TEST(Diagnosis, ListsEveryCauseThatTheInputsCannotTellApart) {
  const Verdict positive = CheckRounding({0.75, 1.75, 2.75}, {0, 1, 2});
  EXPECT_THAT(positive.ToString(), HasSubstr("  cause: the rounding mode is floor, not rint\n"
                                             "  or: the rounding mode is trunc, not rint\n"));
  EXPECT_EQ(CheckRounding({0.75, 1.75, 2.75, -0.25}, {0, 1, 2, -1}).causes.size(), 1);
}

TEST(Diagnosis, WarnsOfACauseThatRestsOnOneMismatch) {
  EXPECT_THAT(CheckRounding({2.5, 0.25, -0.25, 0.75}, {3, 0, 0, 1}).ToString(),
              HasSubstr("possible cause: the rounding mode is round"));
}

TEST(Diagnosis, NamesNoCauseThatLeavesOneElementUnexplained) {
  TestCall call("cast");
  call.Input("x", {kFloat32, {5000}}, {.values = Values::kWeights}).Set("dst_type", kBFloat16);
  Outputs outputs = RunForeign(call, {.bug = Bug::kTruncates});
  EXPECT_THAT(MistakesIn(Check(call, outputs)), ElementsAre(Mistake::kRoundMode));
  outputs[0].data()[5001] ^= 0x10;
  EXPECT_THAT(MistakesIn(Check(call, outputs)), IsEmpty());
}

TEST(Diagnosis, NamesNoCauseForNoiseOrForAnOutputThatWasNeverWritten) {
  for (const internal::Operator& op : internal::AllOperators()) {
    ForEachSeed(60, [&](Random& random) {
      const TestCall call = RandomCall(op.key, random);
      Outputs outputs = RunOn(Isa::kReference, call);
      if (outputs[0].num_elements() < 64) return ::testing::AssertionSuccess();
      const bool noise = random.OneIn(2);
      for (Tensor& output : outputs) {
        std::generate_n(output.data(), output.byte_size(),
                        [&] { return noise ? random.Seed() : 0xCD; });
      }
      const Verdict verdict = Check(call, outputs);
      return ::testing::AssertionResult(!verdict.passed() && verdict.causes.empty()) << verdict;
    });
  }
}

TestCall GroupedCall(const std::vector<std::int64_t>& counts) {
  TestCall call("dequant_swiglu_quant");
  call.Input("x", {kFloat16, {12, 64}}, {1, Values::kWeights, 2});
  call.Input("quant_scale", {kFloat32, {counts.size(), 32}}, {2, Values::kScales, 0.05});
  call.Input("group_index", Int64s(counts, {counts.size()}));
  return call;
}

TEST(Diagnosis, NamesRunningTotalsWhetherOrNotTheCountsRise) {
  for (const std::vector<std::int64_t>& counts :
       {std::vector<std::int64_t>{2, 4, 6}, {4, 4, 4}, {5, 2, 4}, {3, 0, 5, 1}}) {
    const TestCall call = GroupedCall(counts);
    EXPECT_THAT(MistakesIn(Check(call, RunForeign(call, {.bug = Bug::kRunningTotals}))),
                ElementsAre(Mistake::kRunningTotals));
  }
}

TEST(Diagnosis, DoesNotBlameRunningTotalsForOtherErrorsInTheRowsThatTheyDrop) {
  const TestCall call = GroupedCall({6, 6});
  Outputs outputs = RunOn(Isa::kReference, call);
  std::fill_n(outputs[0].data() + 11 * 32, 32, 99);
  const Verdict verdict = Check(call, outputs);
  EXPECT_THAT(verdict.causes, IsEmpty());
  EXPECT_EQ(verdict.outputs[0].pattern,
            "only in group 1; only in the last row (11); all have the code 0x63");
}

TEST(Diagnosis, DoesNotBlameAFactorWhoseTransposeHasNoBounds) {
  const Tensor x = TensorOf(kFloat16, {1, 1, 2}, {1, 1000});
  const Tensor p1 = TensorOf(kFloat16, {1, 1}, {1});
  const Tensor p2 = TensorOf(kFloat16, {2, 2}, {1, 1000, 0, 1});
  const Verdict verdict = oracle::CheckFlatQuant({x, p1, p2}, {}, {.quant_scale = 5.0F});
  EXPECT_EQ(verdict.outcome, oracle::Outcome::kFail);
  EXPECT_THAT(verdict.causes, IsEmpty());
}

TEST(Diagnosis, FindsUnpaddedScalesAtTheFrontOfAFullBuffer) {
  TestCall call("dynamic_mx_quant");
  call.Input("x", {kFloat16, {5, 96}}, {.values = Values::kWeights});
  Outputs outputs = RunForeign(call, {.bug = Bug::kScalesUnpadded});
  Tensor full = *oracle::Generate({kFloat8E8M0, {5, 2, 2}});
  std::copy_n(outputs[1].data(), 15, full.data());
  outputs[1] = std::move(full);
  EXPECT_THAT(MistakesIn(Check(call, outputs)), ElementsAre(Mistake::kScalesUnpadded));
}

std::string PatternOf(const std::function<bool(int row, int column)>& wrong) {
  const Tensor x =
      *oracle::Generate({kInt8, {64, 100}}, {.values = Values::kWeights, .magnitude = 40});
  std::vector<std::uint8_t> y = BytesOf(x);
  for (int i = 0; i < 6400; ++i) y[i] ^= wrong(i / 100, i % 100) ? 0x20 : 0;
  return oracle::CheckCast(x, {kInt8}, y).outputs.at(0).pattern;
}

TEST(Patterns, SayWhereTheErrorsLie) {
  EXPECT_EQ(PatternOf([](int r, int) { return r == 5; }), "only in row 5");
  EXPECT_EQ(PatternOf([](int r, int) { return r == 3 || r / 4 == 5; }), "only in rows 3, 20 to 23");
  EXPECT_EQ(PatternOf([](int, int c) { return c >= 96; }), "only in the last 4 columns (96 to 99)");
  EXPECT_EQ(PatternOf([](int, int c) { return c % 2 == 1; }), "only in odd columns");
  EXPECT_EQ(PatternOf([](int r, int c) { return r == 63 && c % 16 == 15; }),
            "only in the last row (63); only in one column in 16 (15, 31, 47, 63, ...)");
  EXPECT_EQ(PatternOf([](int r, int) { return r % 11 == 0 || r == 60; }),
            "only in 7 of the 64 rows (0, 11, 22, 33, ...)");
}

TEST(Patterns, AreRarelySeenInScatteredErrors) {
  Random random(1);
  int seen = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int odds = random.Pick({2, 20, 200, 1000, 3000});
    seen += PatternOf([&](int, int) { return random.OneIn(odds); }).empty() ? 0 : 1;
  }
  EXPECT_LE(seen, 9);
}

}  // namespace
}  // namespace lowbit::testing
