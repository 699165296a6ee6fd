#include "core/memory.h"

#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, size)
#endif

namespace lowbit::internal {
namespace {

constexpr std::size_t kAlignment = 64;

// Faulting in a fresh output 4 KB at a time takes several times as long as computing it.
void AdviseHugePages([[maybe_unused]] std::uint8_t* data, [[maybe_unused]] std::size_t size) {
#if defined(__linux__)
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (size < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % kHugePage;
  madvise(data + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

// glibc's aligned allocation cannot reuse the block that was just freed, so that each call of a
// loop would write to cold memory, at half the speed. The byte before the data tells where its
// block is.
std::uint8_t* NewAligned(std::size_t size) {
  auto* block = static_cast<std::uint8_t*>(::operator new(size + kAlignment, std::nothrow));
  if (block == nullptr) return nullptr;
  const std::size_t skipped = kAlignment - reinterpret_cast<std::uintptr_t>(block) % kAlignment;
  block[skipped - 1] = static_cast<std::uint8_t>(skipped);
  ASAN_POISON_MEMORY_REGION(block + skipped + size, kAlignment - skipped);
  AdviseHugePages(block + skipped, size);
  return block + skipped;
}

void DeleteAligned::operator()(std::uint8_t* data) const { ::operator delete(data - data[-1]); }

}  // namespace lowbit::internal
