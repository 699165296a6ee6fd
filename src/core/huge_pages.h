#ifndef LOWBIT_CORE_HUGE_PAGES_H_
#define LOWBIT_CORE_HUGE_PAGES_H_

#include <cstddef>
#include <cstdint>

namespace lowbit::internal {

// For memory that has just been allocated. Faulting in a fresh output 4 KB at a time takes several
// times as long as computing it.
void AdviseHugePages(std::uint8_t* data, std::size_t size);

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_HUGE_PAGES_H_
