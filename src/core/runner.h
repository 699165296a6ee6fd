// Splitting an operator's work into tasks, the same way for the kernels and the reference.
#ifndef LOWBIT_CORE_RUNNER_H_
#define LOWBIT_CORE_RUNNER_H_

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/buffer.h"
#include "core/float_state.h"
#include "core/memory.h"
#include "core/message.h"
#include "lowbit/context.h"

namespace lowbit::internal {

// One round of work: `items` independent items, cut into `tasks` consecutive ranges.
struct Round {
  std::int64_t items = 0;
  int tasks = 0;

  Range RangeOf(int task) const {
    const std::int64_t share = items / tasks;
    const std::int64_t longer = items % tasks;
    return {task * share + std::min<std::int64_t>(task, longer),
            (task + 1) * share + std::min<std::int64_t>(task + 1, longer)};
  }
};

// A Context whose path has been chosen.
struct Runner {
  Isa isa = Isa::kReference;
  Executor* executor = nullptr;

  // At most one task per worker. `total_cost` is that of all items, as MinTaskSize counts it.
  Round Split(std::int64_t items, std::int64_t total_cost) const {
    if (executor == nullptr) return {items, items > 0 ? 1 : 0};
    const std::int64_t workers = std::max(executor->NumWorkers(), 1);
    const std::int64_t least_cost = std::max<std::int64_t>(executor->MinTaskSize(), 1);
    const std::int64_t worthwhile = std::max<std::int64_t>(total_cost / least_cost, 1);
    return {items, static_cast<int>(std::min({items, workers, worthwhile}))};
  }

  // Calls work(range, task) for each task; it must not throw. Even a single task goes through the
  // executor, which may be one that runs only its thread's share.
  template <class Work>
  void Run(const Round& round, const Work& work) const {
    if (round.tasks == 0) return;
    if (executor == nullptr) return work(Range{0, round.items}, 0);
    executor->Run(round.tasks, [&](int task) {
      const DefaultFloatState float_state;
      work(round.RangeOf(task), task);
    });
  }

  // For a round whose first `used` items are computed while the rest are only cleared. Each task
  // takes a share of both kinds, as work(computed, cleared, task).
  template <class Work>
  void RunOnUsed(const Round& round, std::int64_t used, const Work& work) const {
    Run(round, [&](Range /*items*/, int task) {
      const Range rest = Round{round.items - used, round.tasks}.RangeOf(task);
      work(Round{used, round.tasks}.RangeOf(task), Range{used + rest.begin, used + rest.end}, task);
    });
  }

  // Calls work(range) on ranges of `count` elements that share no cache line of a packed output.
  template <class Work>
  void RunOnElements(std::int64_t count, const Work& work) const {
    constexpr std::int64_t kUnit = 256;
    Run(Split(DivideUp(count, kUnit), count), [&](Range units, int /*task*/) {
      work(Range{units.begin * kUnit, std::min(units.end * kUnit, count)});
    });
  }
};

// Working memory for each task of a round, allocated before any output is written.
class Scratch {
 public:
  Status Allocate(const Round& round, std::int64_t bytes_per_task) {
    if (round.tasks == 0 || bytes_per_task == 0) return {};
    // A core's prefetcher runs on past the end of its part, and would take the next one's lines.
    constexpr std::int64_t kGap = 4096;
    stride_ = RoundUp(bytes_per_task, 64) + kGap;
    const std::size_t size = round.tasks * stride_ - kGap;
    memory_.reset(NewAligned(size));
    LOWBIT_REQUIRE_ELSE(kOutOfMemory, memory_ != nullptr,
                        "no memory for {} bytes of working memory", size);
    return {};
  }

  // Aligned to a cache line.
  std::uint8_t* ForTask(int task) { return memory_.get() + task * stride_; }

 private:
  std::int64_t stride_ = 0;
  std::unique_ptr<std::uint8_t, DeleteAligned> memory_;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_RUNNER_H_
