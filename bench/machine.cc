#include "machine.h"

#include <benchmark/benchmark.h>

#include <cstring>

#include "buffers.h"

namespace lowbit::bench {
namespace {

constexpr int kSteps = 1 << 14;

// There are more chains than the units' count times their latency, and fewer than registers.
// Returns the number of operations.
template <class Vector, int kChains>
[[gnu::always_inline]] inline double MultiplyAdd() {
  volatile float opaque = 0.5F;
  const Vector half = Vector{} + opaque;
  Vector chains[kChains];
  for (Vector& chain : chains) chain = Vector{} + opaque;
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 32
    for (Vector& chain : chains) chain = chain * half + half;
  }
  Vector sum = {};
#pragma GCC unroll 32
  for (const Vector& chain : chains) sum += chain;
  benchmark::DoNotOptimize(&sum);
  return 2.0 * kSteps * kChains * sizeof(Vector) / sizeof(float);
}

#if defined(__x86_64__)
using Lanes8 [[gnu::vector_size(32)]] = float;
using Lanes16 [[gnu::vector_size(64)]] = float;
[[gnu::target("avx2,fma")]] double MultiplyAddAvx2() { return MultiplyAdd<Lanes8, 12>(); }
[[gnu::target("avx512f")]] double MultiplyAddAvx512() { return MultiplyAdd<Lanes16, 12>(); }
#endif

double MultiplyAddOn([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  if (isa >= Isa::kAvx512) return MultiplyAddAvx512();
  if (isa == Isa::kAvx2) return MultiplyAddAvx2();
#endif
  using Lanes4 [[gnu::vector_size(16)]] = float;
  return MultiplyAdd<Lanes4, 24>();
}

}  // namespace

Job MemcpyJob(std::int64_t bytes) {
  Arena& arena = Arena::Reuse(0);
  const MutableTensorView from = arena.Take({DType::kInt8, {bytes}});
  const MutableTensorView to = arena.Take(from.spec());
  Fill(from, oracle::Values::kWeights, 32);
  return {[=] { std::memcpy(to.data(), from.data(), bytes); }, {.bytes = 2.0 * bytes}};
}

Job FmaJob(Isa isa) {
  return {[isa] { MultiplyAddOn(isa); }, {.flops = MultiplyAddOn(isa)}};
}

}  // namespace lowbit::bench
