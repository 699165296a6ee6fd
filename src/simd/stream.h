// The ends of tensors, and the way out to memory.
//
// Vector loops have no tails: they touch whole chunks. A Reader and a Writer hand them the tensor
// itself wherever that is safe, and a buffer where it is not.
#ifndef LOWBIT_SIMD_STREAM_H_
#define LOWBIT_SIMD_STREAM_H_

#include <algorithm>
#include <cstring>

#include "simd/codes.h"

namespace lowbit::internal::LOWBIT_TARGET {

template <std::int64_t kMostBytes>
class Reader {
 public:
  Reader(const std::uint8_t* data, std::int64_t size) : data_(data), size_(size) {}
  explicit Reader(const Elements& elements)
      : Reader(elements.data, BytesOf(elements.count, BitWidth(elements.dtype))) {}

  // `touched` readable bytes from `offset` on; those past the end of the tensor are 0.
  HWY_INLINE const std::uint8_t* At(std::int64_t offset, std::int64_t touched) {
    return offset + touched <= size_ ? data_ + offset : Padded(offset, touched);
  }

 private:
  HWY_NOINLINE const std::uint8_t* Padded(std::int64_t offset, std::int64_t touched) {
    const std::int64_t present = size_ - offset;
    std::memcpy(buffer_, data_ + offset, present);
    std::memset(buffer_ + present, 0, touched - present);
    return buffer_;
  }

  const std::uint8_t* data_;
  std::int64_t size_;
  alignas(64) std::uint8_t buffer_[kMostBytes];
};

// Streaming stores skip the read that an ordinary store needs, but evict what they write. They
// pay when a call moves more than a last-level cache keeps for it.
constexpr bool WorthStreaming(std::int64_t bytes_read_and_written) {
  return HWY_ARCH_X86 && bytes_read_and_written > (std::int64_t{24} << 20);
}

// Fills a range of bytes from its start to its end, at any alignment, and writes nothing else.
class Writer {
 public:
  static constexpr std::int64_t kMostBytes = 8192 + 256;

  explicit Writer(bool streaming) : streaming_(streaming) {}
  Writer(std::uint8_t* begin, std::int64_t size, bool streaming)
      : next_(begin), end_(begin + size), streaming_(streaming) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  HWY_INLINE ~Writer() {
    if (!streaming_) return;
    FlushPending();
    hwy::FlushStream();
  }

  bool streaming() const { return streaming_; }

  // Goes on with another range.
  HWY_INLINE void MoveTo(std::uint8_t* begin, std::int64_t size) {
    if (begin != next_ + pending_) {
      FlushPending();
      next_ = begin;
    }
    end_ = begin + size;
  }

  // Where to write the next bytes, with room to touch `touched` of them, at most kMostBytes.
  HWY_INLINE std::uint8_t* Reserve(std::int64_t touched) {
    staged_ = streaming_ || touched > end_ - next_;
    return staged_ ? buffer_ + kLine : next_;
  }

  // The first `size` of those bytes are final.
  HWY_INLINE void Commit(std::int64_t size) {
    if (staged_) return CommitStaged(size);
    next_ += size;
  }

 private:
  static constexpr std::int64_t kLine = 64;

  void CommitStaged(std::int64_t size);
  void FlushPending();

  std::uint8_t* next_ = nullptr;
  std::uint8_t* end_ = nullptr;
  bool streaming_;
  bool staged_ = false;
  // Committed bytes that do not fill a cache line yet. They end where the reserved room starts.
  std::int64_t pending_ = 0;
  alignas(64) std::uint8_t buffer_[kLine + kMostBytes];
};

// Calls work(from, count, to) on runs that cover the elements `range` of two tensors.
template <class Work>
void ForEachRun(const Elements& source, Range range, std::uint8_t* result, int result_bits,
                Work work) {
  constexpr std::int64_t kLongest = 2048;
  const int source_bits = BitWidth(source.dtype);
  Reader<4 * kLongest> reader(source);
  Writer writer(result + BytesOf(range.begin, result_bits),
                BytesOf(range.end - range.begin, result_bits),
                WorthStreaming(BytesOf(source.count, source_bits + result_bits)));
  const std::int64_t longest = writer.streaming() ? 512 : kLongest;
  for (std::int64_t i = range.begin; i < range.end; i += longest) {
    const std::int64_t count = std::min(range.end - i, longest);
    work(reader.At(BytesOf(i, source_bits), TouchedBytes(count, source_bits)), count,
         writer.Reserve(TouchedBytes(count, result_bits)));
    writer.Commit(BytesOf(count, result_bits));
  }
}

// Stores change(codes) for each chunk of codes, between two types of at most 8 bits.
template <int kSourceBits, class Change>
HWY_FLATTEN void MapTensorCodes(const Elements& source, Range range, std::uint8_t* result,
                                int result_bits, Change change) {
  ForEachRun(source, range, result, result_bits,
             [=](const std::uint8_t* from, std::int64_t count, std::uint8_t* to) {
               WithCodeWidth(result_bits, [&](auto bits) {
                 for (std::int64_t i = 0; i < count; i += kChunk) {
                   Prefetch<kChunk>(from, kPrefetchDistance);
                   StoreCodes(bits, change(LoadCodes(kSourceBits, from)), to);
                   from += BytesOf(kChunk, kSourceBits);
                   to += BytesOf(kChunk, bits);
                 }
               });
             });
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_STREAM_H_
