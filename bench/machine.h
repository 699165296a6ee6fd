// The machine's own limits.
#ifndef LOWBIT_BENCH_MACHINE_H_
#define LOWBIT_BENCH_MACHINE_H_

#include <cstdint>

#include "jobs.h"

namespace lowbit::bench {

Job MemcpyJob(std::int64_t bytes);

// Independent float32 multiply-adds on the vectors of `isa`, which the CPU must have.
Job FmaJob(Isa isa);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_MACHINE_H_
