#include "python/workers.h"

#include <pthread.h>

namespace lowbit::python {
namespace {

// Never destroyed: a daemon thread may be using it when the process exits.
std::shared_ptr<ThreadPool>* shared_pool = nullptr;

// A forked child has none of the pool's threads, so it can neither use nor join them.
void AbandonPool() { shared_pool = nullptr; }

// A pool that is outgrown lives on until the calls that use it have returned.
std::shared_ptr<ThreadPool> PoolOfAtLeast(int workers) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, AbandonPool);
  if (shared_pool == nullptr) shared_pool = new std::shared_ptr<ThreadPool>;
  std::shared_ptr<ThreadPool>& pool = *shared_pool;
  if (!pool || pool->NumWorkers() < workers) pool = std::make_shared<ThreadPool>(workers);
  return pool;
}

Status CheckThreads(std::int64_t threads) {
  LOWBIT_REQUIRE(threads >= 1 && threads <= ThreadPool::kMaxWorkers,
                 "threads is {}; it must be from 1 to {}", threads, ThreadPool::kMaxWorkers);
  return {};
}

}  // namespace

Workers::Workers(nb::handle threads, nb::handle reference) {
  bool plain = false;
  ReadOption("reference", reference, plain);
  if (plain) context_.max_isa = Isa::kReference;

  std::int64_t wanted = 1;
  ReadOption("threads", threads, wanted);
  RaiseIfFailed(CheckThreads(wanted));
  if (wanted == 1) return;
  count_ = static_cast<int>(wanted);
  pool_ = PoolOfAtLeast(count_);
  context_.executor = this;
}

}  // namespace lowbit::python
