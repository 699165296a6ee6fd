#include "lowbit/thread_pool.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <vector>

namespace lowbit {
namespace {

TEST(ThreadPool, RunsEachTaskOnce) {
  for (const int workers : {-1, 0, 1, 2, 7}) {
    ThreadPool pool(workers);
    EXPECT_EQ(pool.NumWorkers(), std::max(workers, 1));
    for (const int count : {0, 1, 2, 100}) {
      std::vector<int> runs(count);
      pool.Run(count, [&](int index) { ++runs[index]; });
      EXPECT_EQ(runs, std::vector<int>(count, 1));
    }
  }
}

TEST(ThreadPool, RunsTasksAtTheSameTime) {
  ThreadPool pool(3);
  std::latch all_started(3);
  pool.Run(3, [&](int /*index*/) { all_started.arrive_and_wait(); });
  EXPECT_TRUE(all_started.try_wait());
}

TEST(ThreadPool, TakesCallsFromItsOwnTasks) {
  ThreadPool pool(3);
  std::atomic<int> runs = 0;
  pool.Run(8, [&](int /*outer*/) { pool.Run(8, [&](int /*inner*/) { ++runs; }); });
  EXPECT_EQ(runs, 64);
}

// The pauses sweep over the moment at which an idle thread stops looking for work and sleeps.
TEST(ThreadPool, EndsWhateverItsThreadsAreDoing) {
  constexpr int kWorkers = 16;
  using Clock = std::chrono::steady_clock;
  alarm(120);  // ends the process if a destructor hangs
  const auto end = Clock::now() + std::chrono::seconds(2);
  for (int i = 0; Clock::now() < end; ++i) {
    ThreadPool pool(kWorkers);
    std::atomic<int> runs = 0;
    pool.Run(kWorkers, [&](int /*index*/) { ++runs; });
    EXPECT_EQ(runs, kWorkers);
    const auto pause_end = Clock::now() + std::chrono::microseconds(i % 100);
    while (Clock::now() < pause_end) continue;
  }
  alarm(0);
}

}  // namespace
}  // namespace lowbit
