#include "lowbit/thread_pool.h"

#include <unsupported/Eigen/CXX11/ThreadPool>

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <thread>

namespace lowbit {
namespace {

// Eigen's pool cannot unwind from a thread that fails to start, so that failure is only counted.
// The other threads steal the work that is queued for a missing one.
struct CountingEnvironment : Eigen::StlThreadEnvironment {
  EnvThread* CreateThread(std::function<void()> body) {
    try {
      EnvThread* thread = StlThreadEnvironment::CreateThread(std::move(body));
      ++*started;
      return thread;
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  int* started;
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
  explicit Threads(int wanted) : pool(wanted, CountingEnvironment{{}, &started}) {}
  // Otherwise the pool ends only when all the threads it wanted are idle, those that failed too.
  ~Threads() { pool.Cancel(); }

  int started = 0;
  Eigen::ThreadPoolTempl<CountingEnvironment> pool;
};

ThreadPool::ThreadPool(int workers) {
  try {
    if (workers > 1) threads_ = std::make_unique<Threads>(std::min(workers, kMaxWorkers) - 1);
  } catch (const std::bad_alloc&) {
    // The calling thread is the only worker, as NumWorkers tells.
  }
}

ThreadPool::~ThreadPool() = default;

int ThreadPool::NumWorkers() const { return 1 + (threads_ ? threads_->started : 0); }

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
