// A process's very first calls, made by many threads at once before `main`, and its very last.
// This is a program of its own because registering a path suite already calls the library.
#include <cstdio>
#include <cstdlib>
#include <latch>

#include "embedding/samples.h"
#include "support/executors.h"

namespace lowbit::testing {
namespace {

constexpr int kPaths = std::size(Names<Isa>::kAll);
constexpr int kThreads = 2 * kPaths;

Context ContextOf(int thread) { return {.max_isa = Names<Isa>::kAll[thread % kPaths].value}; }

// Constructed before the library's own statics, and so destroyed after them.
class EarlyAndLate {
 public:
  EarlyAndLate() {
    for (const Sample& sample : AllSamples()) {
      std::array<std::uint64_t, kThreads>& digests = early_.emplace_back();
      std::latch ready(kThreads);
      OnSmallThreads(kThreads, [&](int thread) {
        const Job job(sample);
        ready.arrive_and_wait();
        digests[thread] = job.DigestOn(ContextOf(thread));
      });
    }
  }

  ~EarlyAndLate() {
    for (std::size_t i = 0; i < early_.size(); ++i) {
      const Job job(AllSamples()[i]);
      for (int thread = 0; thread < kThreads; ++thread) {
        if (job.DigestOn(ContextOf(thread)) == early_[i][thread]) continue;
        std::fprintf(stderr, "%s differs on thread %d\n", AllSamples()[i].name.data(), thread);
        std::_Exit(EXIT_FAILURE);
      }
    }
  }

 private:
  std::vector<std::array<std::uint64_t, kThreads>> early_;
};

const EarlyAndLate kCalls;

}  // namespace
}  // namespace lowbit::testing

int main() {}
