// Memory for tensors and working memory, aligned to a cache line.
#ifndef LOWBIT_CORE_MEMORY_H_
#define LOWBIT_CORE_MEMORY_H_

#include <cstddef>
#include <cstdint>

namespace lowbit::internal {

// Null if there is no memory.
std::uint8_t* NewAligned(std::size_t size);

struct DeleteAligned {
  void operator()(std::uint8_t* data) const;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_MEMORY_H_
