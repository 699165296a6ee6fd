// Prints how each sample's time and memory grow when it has ten times the rows: ./run large.
// It fails if memory grows faster than the rows. Times are too noisy to fail on.
#include <chrono>
#include <cstdio>

#include "embedding/heap.h"
#include "embedding/samples.h"

namespace lowbit::testing {
namespace {

struct Cost {
  double milliseconds = 1e9;  // the best of several calls into the caller's buffers
  double megabytes = 0;       // all that the form that allocates asks for
};

Cost Measure(const Sample& sample, std::int64_t rows) {
  using Clock = std::chrono::steady_clock;
  const Job job(sample, rows);
  Cost cost;
  cost.megabytes = WatchHeap([&] { job.op().run(job.call(), {}).value(); }).bytes / 1e6;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const Clock::time_point start = Clock::now();
    if (!job.Run({}).ok()) std::abort();
    const std::chrono::duration<double, std::milli> taken = Clock::now() - start;
    cost.milliseconds = std::min(cost.milliseconds, taken.count());
  }
  return cost;
}

bool GrowsLinearly(const Sample& sample) {
  constexpr std::int64_t kUsualElements = 4096 * 4096;
  const Job small(sample);
  const std::int64_t elements =
      std::ranges::max_element(small.outputs(), {}, &MutableTensorView::num_elements)
          ->num_elements();
  const std::int64_t rows = kUsualElements / elements * kSampleRows;
  const Cost usual = Measure(sample, rows);
  const Cost large = Measure(sample, 10 * rows);
  std::printf("%-24s %8.2f ms  x %4.1f %8.1f MB  x %4.1f\n", sample.name.data(), usual.milliseconds,
              large.milliseconds / usual.milliseconds, usual.megabytes,
              large.megabytes / usual.megabytes);
  return large.megabytes <= 10.1 * usual.megabytes;
}

}  // namespace
}  // namespace lowbit::testing

// An argument picks the samples whose names begin with it.
int main(int argc, char** argv) {
  bool linear = true;
  for (const auto& sample : lowbit::testing::AllSamples()) {
    if (argc < 2 || sample.name.starts_with(argv[1]))
      linear &= lowbit::testing::GrowsLinearly(sample);
  }
  return linear ? 0 : 1;
}
