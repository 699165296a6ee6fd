// The histogram, without a load and a store for each element.
//
// Within its row of 16, a symbol becomes two bytes with one bit set. Counting a row is then a
// positional population count, which a tree of carry-save adders does in a few operations per
// vector (the Harley-Seal method). A block visits only the rows that it has: two to four for
// weights in bfloat16.
#include <cstring>

#include "ops/hans/plan.h"
#include "simd/byte_rows.h"
#include "simd/chunk.h"
#include "simd/instructions.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr int kLevels = 6;  // of the adder tree
constexpr std::int64_t kBlock = kChunk << kLevels;
constexpr std::int64_t kAhead = 2 * kPrefetchDistance;

// A chunk's symbols, in an order that takes no shuffle.
template <int kBytes>
HWY_INLINE VU8 SymbolsInAnyOrder(const std::uint8_t* elements) {
  const auto top_halves = [&](int half) {
    const std::uint8_t* start = elements + half * (kBytes / 2) * kChunk;
    const VU16 first = LoadVector(du16, start);
    if constexpr (kBytes == 2) return first;
    const VU32 second = LoadVector(du32, start + kChunk);
    return hn::OddEven(first, hn::BitCast(du16, hn::ShiftRight<16>(second)));
  };
  return hn::BitCast(
      du8, hn::OrAnd(hn::ShiftRight<8>(top_halves(0)), top_halves(1), hn::Set(du16, 0xFF00)));
}

// A bit for each symbol of a row, in every byte position.
struct RowBits {
  VU8 low;
  VU8 high;
};

class Counter {
 public:
  explicit Counter(std::int32_t* counts) : counts_(counts) {}

  // At most kBlock elements.
  template <int kBytes>
  void AddBlock(const std::uint8_t* elements, std::int64_t count) {
    RowSet present;
    for (std::int64_t i = 0; i < count; i += kChunk) {
      Prefetch<kChunk * kBytes>(elements + i * kBytes, kAhead);
      const VU8 symbols = SymbolsInAnyOrder<kBytes>(elements + i * kBytes);
      StoreVector(symbols, symbols_ + i);
      present.Add(symbols);
    }
    if (count < kBlock) {  // fill up with a symbol that is there, and take those off again
      std::memset(symbols_ + count, symbols_[0], kBlock - count);
      counts_[symbols_[0]] -= kBlock - count;
    }
    // Adding takes longer than loading, and memory must not idle: each row asks for a part of a
    // later block.
    std::int64_t part = 0;
    for (unsigned rows = present.Bits(); rows != 0; rows &= rows - 1) {
      AddRow(__builtin_ctz(rows), elements, kAhead + kBlock * kBytes + part);
      part = (part + kBlock / 2) % (kBlock * kBytes);
    }
  }

  void Finish() {
    for (unsigned rows = started_; rows != 0; rows &= rows - 1) {
      const int row = __builtin_ctz(rows);
      for (int level = 0; level < kLevels; ++level) Tally(row, sums_[row][level], level);
    }
  }

 private:
  HWY_NOINLINE void AddRow(int row, const std::uint8_t* elements, std::int64_t ahead) {
    if ((started_ >> row & 1) == 0) {
      for (RowBits& sum : sums_[row]) sum = {hn::Zero(du8), hn::Zero(du8)};
    }
    started_ |= 1U << row;
    RowBits sums[kLevels];
    HWY_UNROLL(8)
    for (int i = 0; i < kLevels; ++i) sums[i] = sums_[row][i];
    const RowBits carry = AddTree<kLevels>(
        row, 0, sums, [&](std::int64_t offset) { Prefetch<1>(elements, ahead + offset / 2); });
    HWY_UNROLL(8)
    for (int i = 0; i < kLevels; ++i) sums_[row][i] = sums[i];
    Tally(row, carry, kLevels);
  }

  // Adds 2^kLevel vectors to the binary counters whose digits are `sums`, and returns the carry.
  // It calls ask(offset) for every 128 symbols, which spreads the prefetches out.
  template <int kLevel, class Ask>
  HWY_INLINE RowBits AddTree(int row, std::int64_t offset, RowBits* sums, Ask ask) const {
    if constexpr (kChunk << kLevel == 128) ask(offset);
    if constexpr (kLevel == 0) {
      const VU8 columns = ColumnsIn(row, LoadVector(du8, symbols_ + offset));
      return {OneHot<0>(columns), OneHot<1>(columns)};
    } else {
      const RowBits a = AddTree<kLevel - 1>(row, offset, sums, ask);
      const RowBits b = AddTree<kLevel - 1>(row, offset + (kChunk << (kLevel - 1)), sums, ask);
      RowBits& sum = sums[kLevel - 1];
      return {CarrySaveAdd(a.low, b.low, sum.low), CarrySaveAdd(a.high, b.high, sum.high)};
    }
  }

  // Each set bit stands for 2^level elements.
  HWY_INLINE void Tally(int row, const RowBits& bits, int level) {
    std::int32_t* counts = counts_ + 16 * row;
    HWY_UNROLL(8)
    for (int i = 0; i < 8; ++i) {
      counts[i] += hn::CountTrue(du8, hn::TestBit(bits.low, hn::Set(du8, 1 << i))) << level;
      counts[8 + i] += hn::CountTrue(du8, hn::TestBit(bits.high, hn::Set(du8, 1 << i))) << level;
    }
  }

  HWY_ALIGN std::uint8_t symbols_[kBlock];
  RowBits sums_[kRows][kLevels];
  unsigned started_ = 0;  // the rows whose sums are initialized
  std::int32_t* counts_;
};

// The segments go from last to first, so that packing starts on what is still in the cache.
template <int kBytes>
void Count(const std::uint8_t* elements, Range range, std::int32_t* counts) {
  constexpr std::int64_t kSegment = 1 << 19;
  Counter counter(counts);
  for (std::int64_t end = range.end; end > range.begin; end -= kSegment) {
    for (std::int64_t i = HWY_MAX(range.begin, end - kSegment); i < end; i += kBlock) {
      counter.AddBlock<kBytes>(elements + i * kBytes, HWY_MIN(kBlock, end - i));
    }
  }
  counter.Finish();
}

}  // namespace
}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal::hans {

template <Isa>
void CountKernel(const Source& x, Range range, std::int32_t* counts) {
  (x.element_bytes == 2 ? target::Count<2> : target::Count<4>)(x.data, range, counts);
}

template decltype(CountReference) CountKernel<target::kIsa>;

}  // namespace lowbit::internal::hans
