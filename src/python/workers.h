#ifndef LOWBIT_PYTHON_WORKERS_H_
#define LOWBIT_PYTHON_WORKERS_H_

#include <memory>

#include "lowbit/thread_pool.h"
#include "python/convert.h"

namespace lowbit::python {

// What `threads=` and `reference=` ask for. Starting threads takes longer than most calls do, so
// all calls share one pool, and each uses only as many of its workers as it asked for.
class Workers final : private Executor {
 public:
  // The GIL must be held: it guards the shared pool.
  Workers(nb::handle threads, nb::handle reference);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  const Context& context() const { return context_; }

 private:
  int NumWorkers() const override { return count_; }
  void Run(int count, Task task) override { pool_->Run(count, task); }

  std::shared_ptr<ThreadPool> pool_;
  int count_ = 1;
  Context context_;
};

}  // namespace lowbit::python

#endif  // LOWBIT_PYTHON_WORKERS_H_
