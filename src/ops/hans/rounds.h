// Rounds of tasks where each depends on the whole of the one before.
#ifndef LOWBIT_OPS_HANS_ROUNDS_H_
#define LOWBIT_OPS_HANS_ROUNDS_H_

#include <atomic>

#include "core/message.h"
#include "core/runner.h"

namespace lowbit::internal::hans {

class Rounds {
 public:
  explicit Rounds(const Runner& runner) : runner_(runner) {}

  Isa isa() const { return runner_.isa; }

  Round Split(std::int64_t items, std::int64_t total_cost) const {
    return runner_.Split(items, total_cost);
  }

  // Runner::Run, which fails unless the executor ran every task.
  template <class Work>
  Status Run(const Round& round, const Work& work) {
    std::atomic<int> done = 0;
    runner_.Run(round, [&](Range range, int task) {
      work(range, task);
      ++done;
    });
    LOWBIT_REQUIRE(done == round.tasks,
                   "the executor ran {} of {} tasks; HANS needs one that runs them all, so make "
                   "the call on one thread only",
                   done.load(), round.tasks);
    // Of threads that each run their share, one gets past a first round with a single task. It
    // must go on alone: the others have left, and a barrier would wait for them for ever.
    if (first_ && round.tasks == 1) runner_.executor = nullptr;
    first_ = false;
    return {};
  }

 private:
  Runner runner_;
  bool first_ = true;
};

}  // namespace lowbit::internal::hans

#endif  // LOWBIT_OPS_HANS_ROUNDS_H_
