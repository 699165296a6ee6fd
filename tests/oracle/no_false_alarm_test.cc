// Whatever is right passes.
#include "oracle/foreign_kernels.h"
#include "oracle/random_calls.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

// Counts what was judged, so that a test cannot pass on calls that judge next to nothing.
class Tally {
 public:
  AssertionResult Add(const TestCall& call, const oracle::Verdict& verdict) {
    const bool unbounded =
        verdict.outcome == oracle::Outcome::kNotJudged && call.op() == "flat_quant";
    if (!verdict.passed() && !unbounded) {
      return AssertionFailure() << verdict << "\n" << call.Describe();
    }
    for (const oracle::OutputVerdict& output : verdict.outputs) {
      if (output.matched + output.undefined + output.not_judged !=
          output.spec.shape.num_elements()) {
        return AssertionFailure() << "the counts do not add up\n" << verdict;
      }
      matched_ += output.matched;
      not_judged_ += output.not_judged;
    }
    return AssertionSuccess();
  }

  bool MostWasJudged() const { return matched_ > 2 * not_judged_; }

 private:
  std::int64_t matched_ = 0;
  std::int64_t not_judged_ = 0;
};

TEST(NoFalseAlarm, OnAnyPath) {
  for (const internal::Operator& op : internal::AllOperators()) {
    Tally tally;
    const bool by_intervals = op.key == "dequant_swiglu_quant" || op.key == "flat_quant";
    ForEachSeed(by_intervals ? 1000 : 150, [&](Random& random) {
      const TestCall call = RandomCall(op.key, random);
      for (const Isa isa : AllPaths()) {
        if (auto passed = tally.Add(call, Check(call, RunOn(isa, call))); !passed) {
          return passed << "\non " << Name(isa);
        }
      }
      return AssertionSuccess();
    });
    EXPECT_TRUE(tally.MostWasJudged()) << op.key;
  }
}

TEST(NoFalseAlarm, OnForeignFloat32Kernels) {
  using enum Summation;
  for (const char* op : {"dequant_swiglu_quant", "flat_quant"}) {
    Tally tally;
    ForEachSeed(2000, [&](Random& random) {
      const TestCall call = RandomCall(op, random, /*plain=*/true);
      const Style style{random.Pick({kAscending, kDescending, kPairwise, kEightLanes, kWideBlocks}),
                        random.OneIn(2), static_cast<int>(random.Between(-2, 2))};
      return tally.Add(call, Check(call, RunForeign(call, style)));
    });
    EXPECT_TRUE(tally.MostWasJudged()) << op;
  }
}

TEST(NoFalseAlarm, OnHansBuffersWithGarbageInUnusedBytes) {
  Tally tally;
  ForEachSeed(200, [&](Random& random) {
    TestCall call = RandomCall("hans_encode", random);
    return tally.Add(call, Check(call, RunForeign(call, {})));
  });
  EXPECT_TRUE(tally.MostWasJudged());
}

}  // namespace
}  // namespace lowbit::testing
