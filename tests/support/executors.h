// Executors as hosts write them, and threads to call from.
#ifndef LOWBIT_TESTS_SUPPORT_EXECUTORS_H_
#define LOWBIT_TESTS_SUPPORT_EXECUTORS_H_

#include <pthread.h>

#include <cstdint>
#include <functional>
#include <system_error>
#include <utility>
#include <vector>

#include "lowbit/context.h"

namespace lowbit::testing {

// Splits even the smallest call, and leaves it to `run` to get the tasks done.
class HostExecutor final : public Executor {
 public:
  HostExecutor(int workers, std::function<void(int, Task)> run)
      : workers_(workers), run_(std::move(run)) {}

  int NumWorkers() const override { return workers_; }
  std::int64_t MinTaskSize() const override { return 1; }
  void Run(int count, Task task) override { run_(count, task); }

 private:
  int workers_;
  std::function<void(int, Task)> run_;
};

// Calls body(i) for each i below `count`, each on a new thread with a stack of 256 KB.
inline void OnSmallThreads(int count, Task body) {
  struct Thread {
    const Task* body;
    int index;
    pthread_t handle;
  };
  const auto start = [](void* argument) -> void* {
    const auto& thread = *static_cast<Thread*>(argument);
    (*thread.body)(thread.index);
    return nullptr;
  };
  const auto check = [](int error) {
    if (error != 0) throw std::system_error(error, std::generic_category(), "starting a thread");
  };
  pthread_attr_t attributes;
  check(pthread_attr_init(&attributes));
  check(pthread_attr_setstacksize(&attributes, 256 << 10));
  std::vector<Thread> threads(count);
  for (int i = 0; i < count; ++i) {
    threads[i] = {&body, i, {}};
    check(pthread_create(&threads[i].handle, &attributes, start, &threads[i]));
  }
  for (const Thread& thread : threads) pthread_join(thread.handle, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_EXECUTORS_H_
