// A program that links heap.cc gets an operator new that can be watched and made to fail.
#ifndef LOWBIT_TESTS_EMBEDDING_HEAP_H_
#define LOWBIT_TESTS_EMBEDDING_HEAP_H_

#include <cstdint>
#include <functional>

#include "core/buffer.h"

namespace lowbit::testing {

// What all threads asked for, whether or not they got it.
struct HeapUse {
  std::int64_t requests = 0;
  std::int64_t bytes = 0;
};

// Runs `body`, which must not throw. The requests whose numbers are in `failing` find no memory.
HeapUse WatchHeap(const std::function<void()>& body, internal::Range failing = {}) noexcept;

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_EMBEDDING_HEAP_H_
