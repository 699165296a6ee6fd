#include "lowbit/thread_pool.h"

#include <unsupported/Eigen/CXX11/ThreadPool>

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <thread>

namespace lowbit {
namespace {

// Eigen's pool cannot unwind from a thread that fails to start, and would wait for it forever at
// its end. Nor is Cancel a way out: a thread that is just falling asleep misses it. So no thread
// enters the pool until all are known to have started.
struct Muster {
  bool complete() const { return started == wanted; }

  const int wanted;
  int started = 0;
  std::latch counted{1};
};

struct MusteringEnvironment : Eigen::StlThreadEnvironment {
  EnvThread* CreateThread(std::function<void()> body) {
    try {
      EnvThread* thread =
          StlThreadEnvironment::CreateThread([all = muster, body = std::move(body)] {
            all->counted.wait();
            if (all->complete()) body();
          });
      ++muster->started;
      return thread;
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  Muster* muster;
};

// One call of Run. A helper that wakes up late finds no task left, and Run does not wait for it.
struct Job {
  Job(int count, Task task) : count(count), task(task), unfinished(count) {}

  void Work() {
    for (int index = next++; index < count; index = next++) {
      task(index);
      unfinished.count_down();
    }
  }

  const int count;
  const Task task;
  std::atomic<int> next = 0;
  std::latch unfinished;
};

}  // namespace

struct ThreadPool::Threads {
  explicit Threads(int wanted) : muster{wanted}, pool(wanted, MusteringEnvironment{{}, &muster}) {
    muster.counted.count_down();
  }

  Muster muster;
  Eigen::ThreadPoolTempl<MusteringEnvironment> pool;
};

ThreadPool::ThreadPool(int workers) {
  try {
    // If some threads fail to start, try again with as many as did.
    for (int wanted = std::clamp(workers, 1, kMaxWorkers) - 1; wanted > 0 && !threads_;) {
      auto attempt = std::make_unique<Threads>(wanted);
      wanted = attempt->muster.started;
      if (attempt->muster.complete()) threads_ = std::move(attempt);
    }
  } catch (const std::bad_alloc&) {
    // The calling thread is the only worker, as NumWorkers tells.
  }
}

ThreadPool::~ThreadPool() = default;

int ThreadPool::NumWorkers() const { return 1 + (threads_ ? threads_->muster.started : 0); }

// The caller takes tasks until none is left, and then waits only for those that are running. So
// a nested call cannot deadlock, and a helper that cannot be scheduled is not missed.
void ThreadPool::Run(int count, Task task) {
  const int helpers = std::min(count, NumWorkers()) - 1;
  std::shared_ptr<Job> job;
  try {
    if (helpers > 0) job = std::make_shared<Job>(count, task);
    for (int i = 0; i < helpers; ++i) threads_->pool.Schedule([job] { job->Work(); });
  } catch (const std::bad_alloc&) {
    // Fewer helpers, or none.
  }
  if (job) {
    job->Work();
    job->unfinished.wait();
  } else {
    for (int index = 0; index < count; ++index) task(index);
  }
}

}  // namespace lowbit
