// What the calls take from the heap, and what they do when it has nothing to give.
#include <map>

#include "embedding/heap.h"
#include "embedding/samples.h"
#include "lowbit/lowbit.h"
#include "lowbit/oracle.h"
#include "support/executors.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;

constexpr int kWorkers = 2;

void OneByOne(int count, Task task) {
  for (int index = 0; index < count; ++index) task(index);
}

// Fails each allocation of `call` in turn: once that one alone, once all from there on.
// Returns how many it makes.
std::int64_t ExpectOutOfMemoryInTurn(const std::function<StatusCode()>& call) {
  const StatusCode usual = call();
  StatusCode code{};
  const std::function<void()> body = [&] { code = call(); };
  const std::int64_t requests = WatchHeap(body).requests;
  for (std::int64_t first = 0; first < requests; ++first) {
    for (const std::int64_t end : {first + 1, INT64_MAX}) {
      WatchHeap(body, {first, end});
      EXPECT_EQ(Name(code), "out_of_memory") << "request " << first << " of " << requests;
    }
  }
  EXPECT_EQ(call(), usual);
  return requests;
}

LOWBIT_PATH_SUITE(Heap);

TEST_P(Heap, GivesTheIntoFormsOnlyTheirWorkingMemory) {
  // For each worker: the documented sizes, with room for rounding up to whole vectors.
  const auto flat = [](std::int64_t m, std::int64_t n) {
    m = internal::RoundUp(m, 16);
    n = internal::RoundUp(n, 16);
    return 4 * m * m + 4 * n * n + 6 * m * n + 2 * std::max(m * m, n * n) + 192 * m + 4096;
  };
  const std::map<std::string_view, std::int64_t> allowed = {{"swiglu_dynamic", 2 * (4 * 200 + 256)},
                                                            {"flat_int4", flat(144, 224)},
                                                            {"flat_float4", flat(20, 36)}};
  constexpr std::int64_t kGaps = (kWorkers - 1) * std::int64_t{4096};
  HostExecutor executor(kWorkers, OneByOne);
  for (const Sample& sample : AllSamples()) {
    SCOPED_TRACE(sample.name);
    const auto use = [&](std::int64_t rows) {
      const Job job(sample, rows);
      return WatchHeap([&] { job.DigestOn({&executor, GetParam()}); });
    };
    const HeapUse small = use(kSampleRows);
    const bool has_working_memory = allowed.contains(sample.name);
    EXPECT_LE(small.requests, has_working_memory ? 1 : 0);
    EXPECT_LE(small.bytes, has_working_memory ? kWorkers * allowed.at(sample.name) + kGaps : 0);
    EXPECT_EQ(use(10 * kSampleRows).bytes, small.bytes);
  }
}

TEST_P(Heap, FailingLeavesTheCallersBuffersAlone) {
  HostExecutor executor(kWorkers, OneByOne);
  for (const Sample& sample : AllSamples()) {
    SCOPED_TRACE(sample.name);
    const Job job(sample);
    job.Spoil();
    const std::uint64_t untouched = job.Digest();
    ExpectOutOfMemoryInTurn([&] {
      job.Spoil();
      const Status status = job.Run({&executor, GetParam()});
      return status.ok() || job.Digest() == untouched ? status.code() : StatusCode::kDamagedData;
    });
  }
}

#define LOWBIT_EXPECT_OUT_OF_MEMORY(status)                                 \
  do {                                                                      \
    SCOPED_TRACE(#status);                                                  \
    EXPECT_GT(ExpectOutOfMemoryInTurn([&] { return (status).code(); }), 0); \
  } while (false)

TEST_P(Heap, FailingIsAStatusInTheFormsThatAllocate) {
  const Context on = context();
  const Tensor x = *oracle::Generate({kBFloat16, {128, 16, 16}});
  const Tensor factor = *oracle::Generate({kBFloat16, {16, 16}});
  const Tensor int4 = *oracle::Generate({kInt4, {2, 64}});
  const Tensor codes = *Unpack(int4);
  const auto mx = *DynamicMxQuant(x);
  const HansCompressed hans = *HansCompress(x);
  const AntiQuantizeAttributes per_tensor = {.policy = AntiQuantizePolicy::kPerTensor};

  LOWBIT_EXPECT_OUT_OF_MEMORY(Tensor::Allocate(x.spec()).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(Cast(x, {.dst_type = kFloat16}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(Pack(codes, kInt4, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(Unpack(int4, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(DynamicMxQuant(x, {}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(AntiMxQuant({mx.y, mx.mxscale}, {}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(AntiQuantize({int4, 0.5F}, per_tensor, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(
      DequantSwigluQuant({x}, {.quant_mode = QuantMode::kDynamic}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(FlatQuant({x, factor, factor}, {}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansEncode({x}, {.statistic = true}, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansDecode({hans.mantissa, hans.fixed, hans.var, hans.pdf},
                                         {.dtype = kBFloat16, .reshuff = true}, on)
                                  .status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansCompress(x, on).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansDecompress(hans, on).status());
}

TEST(FailingHeap, IsAStatusWhileARefusalIsWorded) {
  const Tensor x = *oracle::Generate({kBFloat16, {2, 64}});
  LOWBIT_EXPECT_OUT_OF_MEMORY(DynamicMxQuant(x, {.blocksize = 48}).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(CastSpecs(x, {}).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansHistogram(1).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(HansSizesToKeep(x, false).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(ActiveIsa({.max_isa = static_cast<Isa>(99)}).status());
}

TEST(FailingHeap, IsARefusalOfTheOracle) {
  const TensorSpec spec = {kBFloat16, {2, 64}};
  const Tensor x = *oracle::Generate(spec);
  const auto wrong = *DynamicMxQuant(x, {.round_mode = RoundMode::kFloor});
  LOWBIT_EXPECT_OUT_OF_MEMORY(oracle::Generate(spec).status());
  LOWBIT_EXPECT_OUT_OF_MEMORY(oracle::CheckDynamicMxQuant(x, {}, {wrong.y, wrong.mxscale}).refusal);
}

TEST(FailingHeap, LeavesAThreadPoolThatStillRunsEveryTask) {
  std::atomic<int> sum = 0;
  const std::function<void()> body = [&] {
    sum = 0;
    ThreadPool(3).Run(10, [&](int index) { sum += index; });
  };
  const std::int64_t requests = WatchHeap(body).requests;
  for (std::int64_t first = 0; first < requests; ++first) {
    WatchHeap(body, {first, first + 1});
    EXPECT_EQ(sum, 45) << "request " << first;
  }
}

}  // namespace
}  // namespace lowbit::testing
