#include "embedding/heap.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace lowbit::testing {
namespace {

std::atomic<std::int64_t> requests = 0;
std::atomic<std::int64_t> bytes = 0;
std::atomic<std::int64_t> failing_begin = 0;
std::atomic<std::int64_t> failing_end = 0;

void* Take(std::size_t size, std::align_val_t alignment = std::align_val_t{16}) {
  bytes += size;
  const std::int64_t number = requests++;
  if (number >= failing_begin && number < failing_end) return nullptr;
  void* memory = nullptr;
  return posix_memalign(&memory, static_cast<std::size_t>(alignment), size) == 0 ? memory : nullptr;
}

void* OrThrow(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

HeapUse WatchHeap(const std::function<void()>& body, internal::Range failing) noexcept {
  requests = bytes = 0;
  failing_begin = failing.begin;
  failing_end = failing.end;
  body();
  failing_end = 0;
  return {requests, bytes};
}

}  // namespace lowbit::testing

using lowbit::testing::OrThrow;
using lowbit::testing::Take;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

void* operator new(size_t size) { return OrThrow(Take(size)); }
void* operator new(size_t size, align_val_t unit) { return OrThrow(Take(size, unit)); }
void* operator new(size_t size, const nothrow_t&) noexcept { return Take(size); }
void* operator new(size_t size, align_val_t unit, const nothrow_t&) noexcept {
  return Take(size, unit);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, size_t, align_val_t) noexcept { std::free(memory); }
