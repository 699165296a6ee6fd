// The ways in which hosts use threads. All of these threads have 256 KB stacks, but the pool's.
#include <barrier>

#include "embedding/samples.h"
#include "lowbit/thread_pool.h"
#include "support/executors.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

constexpr int kThreads = 3;

LOWBIT_PATH_SUITE(HostThreads);

TEST_P(HostThreads, MayHaveSmallStacks) {
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    const std::uint64_t expected = job.DigestOn(context());
    OnSmallThreads(
        1, [&](int /*thread*/) { EXPECT_EQ(job.DigestOn(context()), expected) << sample.name; });
  }
}

// The callers share a pool, and are started by `start`.
void ExpectCallersToAgree(Isa isa, ThreadPool& pool, const std::function<void(int, Task)>& start) {
  HostExecutor eager(kThreads, [&](int count, Task task) { pool.Run(count, task); });
  for (const Sample& sample : AllSamples()) {
    const std::uint64_t expected = Job(sample).DigestOn({.max_isa = isa});
    start(kThreads, [&](int /*caller*/) {
      EXPECT_EQ(Job(sample).DigestOn({&eager, isa}), expected) << sample.name;
    });
  }
}

TEST_P(HostThreads, MayCallAtTheSameTime) {
  ThreadPool pool(kThreads);
  ExpectCallersToAgree(GetParam(), pool, OnSmallThreads);
}

TEST_P(HostThreads, MayCallFromATaskOfTheSamePool) {
  ThreadPool pool(kThreads);
  ExpectCallersToAgree(GetParam(), pool, [&](int count, Task task) { pool.Run(count, task); });
}

// Every thread makes the same call and runs only its share. With `meet`, it then waits for the
// others at the end of each round.
std::vector<Status> RunInShares(const Job& job, Isa isa, int threads, bool meet) {
  std::vector<Status> statuses(threads);
  std::barrier barrier(threads);
  job.Spoil();
  OnSmallThreads(threads, [&](int thread) {
    HostExecutor share(threads, [&](int count, Task task) {
      for (int index = thread; index < count; index += threads) task(index);
      if (meet) barrier.arrive_and_wait();
    });
    statuses[thread] = job.Run({&share, isa});
  });
  return statuses;
}

TEST_P(HostThreads, MayEachRunOnlyTheirShareExceptOfHans) {
  for (const Sample& sample : AllSamples()) {
    SCOPED_TRACE(sample.name);
    const Job job(sample);
    const std::uint64_t expected = job.DigestOn(context());
    for (const auto& [threads, meet] : {std::pair(2, true), std::pair(7, false)}) {
      const std::vector<Status> statuses = RunInShares(job, GetParam(), threads, meet);
      if (sample.is_hans()) {
        EXPECT_THAT(statuses, ::testing::Each(IsRefused("one that runs them all")));
      } else {
        EXPECT_TRUE(std::ranges::all_of(statuses, &Status::ok));
        EXPECT_EQ(job.Digest(), expected);
      }
    }
  }
}

}  // namespace
}  // namespace lowbit::testing
