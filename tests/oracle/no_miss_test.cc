// Whatever is wrong is caught, and no cause is named that does not fit.
#include "core/elements.h"
#include "oracle/judge.h"
#include "oracle/random_calls.h"
#include "oracle/wrong_kernels.h"

namespace lowbit::testing {
namespace {

using oracle::Outcome;
using oracle::Verdict;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

TEST(NoMiss, CatchesAndNamesEveryWrongKernel) {
  for (const WrongKernel& kernel : WrongKernels()) {
    for (const std::uint64_t seed : {0, 10, 20}) {
      SCOPED_TRACE(internal::Format("{}, seed {}", kernel.name, seed));
      const TestCall call = kernel.call(seed);
      LOWBIT_EXPECT_PASS(Check(call, RunForeign(call, {})));
      const Verdict verdict = Check(call, RunForeign(call, {.bug = kernel.bug}));
      EXPECT_EQ(verdict.outcome, Outcome::kFail) << verdict;
      EXPECT_EQ(MistakesIn(verdict),
                kernel.cause ? std::vector{*kernel.cause} : std::vector<oracle::Mistake>{})
          << verdict;
      EXPECT_THAT(verdict.ToString(), ::testing::HasSubstr(kernel.says));
    }
  }
}

// Flips one bit of a right output. The oracle's own ranges play no part in what is demanded of it.
class Flips {
 public:
  AssertionResult Try(const TestCall& call, Random& random) {
    Outputs outputs = RunOn(Isa::kReference, call);
    const Verdict right = Check(call, outputs);
    const auto n = random.Between(0, std::ssize(outputs) - 1);
    const oracle::OutputVerdict& before = right.outputs[n];
    // What is ignored lies at the end, except in `fixed` and in FlatQuant's unbounded slices.
    if (before.matched == 0 || before.not_judged > 0) return AssertionSuccess();
    const std::int64_t judged = before.name == "fixed" ? 512 : before.matched;
    const std::int64_t index = random.Between(0, judged - 1);
    const DType dtype = before.spec.dtype;
    const std::uint32_t code = internal::ReadCode(outputs[n].data(), dtype, index);
    const std::uint32_t flipped = code ^ 1U << random.Between(0, BitWidth(dtype) - 1);
    internal::WriteCode(outputs[n].data(), dtype, index, flipped);

    const Verdict verdict = Check(call, outputs);
    ++tried_;
    if (verdict.passed()) return Excuse(call, dtype, code, flipped) << "\n" << call.Describe();
    const std::vector<oracle::Mistake> mistakes = MistakesIn(verdict);
    named_ += mistakes.empty() || mistakes[0] == oracle::Mistake::kScalePaddingNotZero ? 0 : 1;
    const auto& found = verdict.outputs[n].first_mismatches;
    // Another admissible scale code leaves the elements at fault.
    if (call.op() == "flat_quant" && found.empty()) return AssertionSuccess();
    if (verdict.outcome == Outcome::kFail && found.size() == 1 && found[0].got.code == flipped &&
        found[0].index == internal::Unflatten(before.spec.shape, index)) {
      return AssertionSuccess();
    }
    return AssertionFailure() << "element " << index << " of " << before.name << "\n" << verdict;
  }

  int tried() const { return tried_; }
  int excused() const { return excused_; }
  int named() const { return named_; }

 private:
  AssertionResult Excuse(const TestCall& call, DType dtype, std::uint32_t a, std::uint32_t b) {
    const double was = internal::ValueOfCode(dtype, a);
    const double is = internal::ValueOfCode(dtype, b);
    if (std::isnan(was) && std::isnan(is) && !call.op().starts_with("hans"))
      return AssertionSuccess();
    if (call.op() != "dequant_swiglu_quant" && call.op() != "flat_quant") {
      return AssertionFailure() << was << " passed as " << is;
    }
    // A zero's sign, and the last bits of a float32 scale, are open by design.
    const bool by_design = was == is || (dtype == DType::kFloat32 &&
                                         (a ^ b) < (call.op() == "flat_quant" ? 1U << 17 : 32U));
    excused_ += by_design ? 0 : 1;
    return AssertionSuccess();
  }

  int tried_ = 0;
  int excused_ = 0;  // inside an open interval
  int named_ = 0;    // by coincidence: the flip hit a tensor's only tie, say
};

TEST(NoMiss, CatchesASingleFlippedBit) {
  for (const internal::Operator& op : internal::AllOperators()) {
    Flips flips;
    ForEachSeed(300, [&](Random& random) { return flips.Try(RandomCall(op.key, random), random); });
    EXPECT_GT(flips.tried(), 150) << op.key;
    EXPECT_LE(flips.excused(), flips.tried() / 30) << op.key;
    EXPECT_LE(flips.named(), flips.tried() / 50) << op.key;
  }
}

}  // namespace
}  // namespace lowbit::testing
