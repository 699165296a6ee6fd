// Hosts whose threads flush to zero, round another way or trap.
#include <cfenv>

#include "embedding/samples.h"
#include "support/executors.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

// The register that holds the state; on x86-64 it has the sticky flags too.
#if defined(__x86_64__)
std::uint64_t Control() { return __builtin_ia32_stmxcsr(); }
void FlushToZero() { __builtin_ia32_ldmxcsr(Control() | 0x8040); }
#else
std::uint64_t Control() {
  std::uint64_t value;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
// Also the default NaN and the alternative half precision.
void FlushToZero() { asm volatile("msr fpcr, %0" : : "r"(Control() | 7 << 24)); }
#endif

struct FloatState {
  const char* name;
  void (*enter)();

  // Runs `body` in this state, and expects it to leave the state as it found it.
  template <class Body>
  void Around(const Body& body) const {
    std::fenv_t saved;
    std::feholdexcept(&saved);
    enter();
    const std::uint64_t before = Control();
    body();
    const std::uint64_t after = Control();
    std::fesetenv(&saved);
    EXPECT_EQ(after, before) << name << " was not restored";
  }
};

constexpr FloatState kStates[] = {
    {"flush to zero", FlushToZero},
    {"rounding up", [] { std::fesetround(FE_UPWARD); }},
    {"rounding down", [] { std::fesetround(FE_DOWNWARD); }},
    {"rounding toward zero", [] { std::fesetround(FE_TOWARDZERO); }},
    {"every trap unmasked", [] { feenableexcept(FE_ALL_EXCEPT); }},  // most Arm cores have none
};

LOWBIT_PATH_SUITE(HostFloatState);

TEST_P(HostFloatState, OfTheCallerChangesNothing) {
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    const std::uint64_t expected = job.DigestOn(context());
    for (const FloatState& state : kStates) {
      std::uint64_t digest = 0;
      state.Around([&] { digest = job.DigestOn(context()); });
      EXPECT_EQ(digest, expected) << sample.name << ", " << state.name;
    }
  }
}

TEST_P(HostFloatState, OfTheWorkersChangesNothing) {
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    const std::uint64_t expected = job.DigestOn(context());
    for (const FloatState& state : kStates) {
      HostExecutor executor(3, [&](int count, Task task) {
        OnSmallThreads(count, [&](int index) { state.Around([&] { task(index); }); });
      });
      EXPECT_EQ(job.DigestOn({&executor, GetParam()}), expected)
          << sample.name << ", " << state.name;
    }
  }
}

TEST(OracleFloatState, ChangesNoInputAndNoVerdict) {
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    const std::uint64_t expected = job.DigestOn({});
    internal::NamedTensors outputs;
    for (std::size_t i = 0; i < job.outputs().size(); ++i) {
      outputs.emplace(job.op().outputs[i], job.outputs()[i]);
    }
    for (const FloatState& state : kStates) {
      std::uint64_t digest = 0;
      oracle::Verdict verdict;
      state.Around([&] {
        digest = Job(sample).DigestOn({});
        verdict = job.op().check(job.call(), outputs, {});
      });
      EXPECT_EQ(digest, expected) << sample.name << ", " << state.name;
      EXPECT_TRUE(verdict.passed()) << state.name << "\n" << verdict;
    }
  }
}

}  // namespace
}  // namespace lowbit::testing
