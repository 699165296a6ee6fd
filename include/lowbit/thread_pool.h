// An Executor for programs that have no pool of their own.
#ifndef LOWBIT_THREAD_POOL_H_
#define LOWBIT_THREAD_POOL_H_

#include <memory>

#include "lowbit/context.h"

namespace lowbit {

// The thread that calls Run is one of the workers. Several threads may call it at once, and so
// may the pool's own tasks.
class ThreadPool final : public Executor {
 public:
  static constexpr int kMaxWorkers = 1024;

  // Starts `workers - 1` threads, or as many as the system and kMaxWorkers allow.
  explicit ThreadPool(int workers);
  ~ThreadPool() override;

  int NumWorkers() const override;
  void Run(int count, Task task) override;

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace lowbit

#endif  // LOWBIT_THREAD_POOL_H_
