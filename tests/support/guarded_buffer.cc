#include "support/guarded_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace lowbit::testing {

GuardedBuffer::GuardedBuffer(std::size_t size, Placement placement, std::uint8_t filling)
    : size_(size),
      page_(sysconf(_SC_PAGESIZE)),
      room_((size + 64 + page_) / page_ * page_),
      filling_(filling) {
  void* mapping = mmap(nullptr, room_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  room_start_ = static_cast<std::uint8_t*>(mapping) + page_;
  mprotect(room_start_, room_, PROT_READ | PROT_WRITE);
  std::memset(room_start_, filling, room_);
  data_ = room_start_;
  if (placement == Placement::kAtEnd) data_ += room_ - size;
  if (placement == Placement::kUnaligned) data_ += size % 61 | 1;
}

GuardedBuffer::~GuardedBuffer() { munmap(room_start_ - page_, room_ + 2 * page_); }

bool GuardedBuffer::SurroundingsAreUntouched() const {
  const auto untouched = [&](std::uint8_t byte) { return byte == filling_; };
  return std::all_of(room_start_, data_, untouched) &&
         std::all_of(data_ + size_, room_start_ + room_, untouched);
}

}  // namespace lowbit::testing
