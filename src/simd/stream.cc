#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {

void Writer::CommitStaged(std::int64_t size) {
  const std::uint8_t* from = buffer_ + kLine - pending_;
  const std::uint8_t* const end = buffer_ + kLine + size;
  std::uint8_t* to = next_;
  // Only whole cache lines are streamed; what comes before the first is stored as usual.
  const auto to_boundary = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % kLine);
  if (const std::int64_t head = streaming_ ? std::min(to_boundary, end - from) : size; head > 0) {
    std::memcpy(to, from, head);
    from += head;
    to += head;
  }
  for (; end - from >= kLine; from += kLine, to += kLine) {
    HWY_UNROLL(4)
    for (int i = 0; i < kLine; i += kChunk) hn::Stream(LoadVector(du8, from + i), du8, to + i);
  }
  next_ = to;
  pending_ = end - from;
  if (pending_ == 0) return;
  HWY_UNROLL(4)
  for (int i = 0; i < kLine; i += kChunk)
    StoreVector(LoadVector(du8, end - kLine + i), buffer_ + i);
}

void Writer::FlushPending() {
  if (pending_ == 0) return;
  std::memcpy(next_, buffer_ + kLine - pending_, pending_);
  pending_ = 0;
}

}  // namespace lowbit::internal::LOWBIT_TARGET
