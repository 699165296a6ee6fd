// Buffers that cost no page faults, and data that costs no more than a copy.
#ifndef LOWBIT_BENCH_BUFFERS_H_
#define LOWBIT_BENCH_BUFFERS_H_

#include <cstddef>

#include "lowbit/generate.h"
#include "lowbit/tensor.h"

namespace lowbit::bench {

// Hands out one range of addresses again for every job.
class Arena {
 public:
  // The arena of one of two concurrent calls. Its earlier buffers become invalid, and the next
  // ones start `misalignment` bytes into a page.
  static Arena& Reuse(int index, std::size_t misalignment = 0);

  MutableTensorView Take(const TensorSpec& spec);

 private:
  Tensor memory_;
  std::size_t used_ = 0;
  std::size_t touched_ = 0;
  std::size_t misalignment_ = 0;
};

// Repeats a generated tile, which is too long for a branch predictor to learn.
void Fill(const MutableTensorView& tensor, oracle::Values values, float magnitude);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_BUFFERS_H_
