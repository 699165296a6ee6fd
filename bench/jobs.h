// Work that is ready to be timed. A job's buffers last until the next job is made.
#ifndef LOWBIT_BENCH_JOBS_H_
#define LOWBIT_BENCH_JOBS_H_

#include <cstdint>
#include <functional>

#include "lowbit/context.h"
#include "variant.h"

namespace lowbit::bench {

struct Work {
  double elements = 0;  // of the first input; for HansDecode, of the output
  double bytes = 0;     // read plus written
  double flops = 0;     // FlatQuant's products; a multiply-add is two
};

struct Job {
  std::function<void()> run;
  Work work;
};

// The operator's public `...Into` function on the calling thread.
Job CallJob(const Variant& variant, std::int64_t rows, Isa isa);

// The same call on a ThreadPool of two, and its limit: two threads with half the rows each.
Job TwoWorkersJob(const Variant& variant, std::int64_t rows, Isa isa);
Job TwoCallsJob(const Variant& variant, std::int64_t rows, Isa isa);

// The oracle's verdict on the outputs that the path `isa` gives.
Job VerdictJob(const Variant& variant, std::int64_t rows, Isa isa);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_JOBS_H_
