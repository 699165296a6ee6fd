#include <algorithm>
#include <bit>

#include "core/elements.h"
#include "ops/hans/plan.h"

namespace lowbit::internal::hans {
namespace {

std::uint8_t SymbolOf(const Source& x, std::int64_t index) {
  return x.data[(index + 1) * x.element_bytes - 1];
}

void CopyMantissa(const Source& x, Range range, std::uint8_t* mantissa) {
  const int kept = x.element_bytes - 1;
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    for (int b = 0; b < kept; ++b) mantissa[i * kept + b] = x.data[i * x.element_bytes + b];
  }
}

struct RankedTile {
  std::uint8_t rank[kTileGroups][kGroup] = {};
  int width[kTileGroups] = {};  // 0 for a group that is absent
};

RankedTile RankTile(const Source& x, const Table& table, Range elements) {
  RankedTile tile;
  for (int g = 0; elements.begin + g * kGroup < elements.end; ++g) {
    std::uint8_t largest = 1;
    for (int j = 0; j < kGroup; ++j) {
      tile.rank[g][j] = table.rank_of[SymbolOf(x, elements.begin + g * kGroup + j)];
      largest = std::max(largest, tile.rank[g][j]);
    }
    tile.width[g] = std::bit_width(largest);
  }
  return tile;
}

class StreamWriter {
 public:
  explicit StreamWriter(std::uint8_t* stream) : stream_(stream) {}

  std::int64_t used() const { return used_; }

  bool Fits(const RankedTile& tile, std::int64_t room) const {
    int emitting = 0;
    for (int g = 0; g < kTileGroups; ++g) emitting += count_[g] + tile.width[g] > kWordBits;
    return used_ + emitting * kRowBytes + kReserveBytes <= room;
  }

  void WriteTile(const RankedTile& tile) {
    for (int g = 0; g < kTileGroups; ++g) {
      for (int j = 0; j < kGroup; ++j) {
        state_[g][j] = state_[g][j] << tile.width[g] | tile.rank[g][j];
      }
      count_[g] += tile.width[g];
      if (count_[g] <= kWordBits) continue;
      for (std::uint32_t& state : state_[g]) {
        Write<std::uint16_t>(state);
        state >>= kWordBits;
      }
      count_[g] -= kWordBits;
    }
    for (const int width : tile.width) Write<std::uint16_t>(width);
  }

  void WriteTail() {
    for (const auto& group : state_) {
      for (const std::uint32_t state : group) Write<std::uint16_t>(state);
    }
    for (const int count : count_) Write<std::int32_t>(count);
  }

 private:
  template <class T>
  void Write(std::uint32_t value) {
    WriteAs(stream_ + used_, 0, static_cast<T>(value));
    used_ += sizeof(T);
  }

  std::uint8_t* stream_;
  std::int64_t used_ = 0;
  std::uint32_t state_[kTileGroups][kGroup] = {};
  int count_[kTileGroups] = {};
};

}  // namespace

void CountReference(const Source& x, Range range, std::int32_t* counts) {
  for (std::int64_t i = range.begin; i < range.end; ++i) ++counts[SymbolOf(x, i)];
}

Packed PackReference(const Source& x, const Table& table, Range range, std::int64_t room,
                     std::uint8_t* mantissa, std::uint8_t* stream) {
  StreamWriter writer(stream);
  std::int64_t next = range.begin;
  while (next < range.end) {
    const Range elements = {next, std::min(next + kTile, range.end)};
    const RankedTile tile = RankTile(x, table, elements);
    if (!writer.Fits(tile, room)) break;
    writer.WriteTile(tile);
    CopyMantissa(x, elements, mantissa);
    next = elements.end;
  }
  writer.WriteTail();
  return {.length = writer.used(), .coded = next - range.begin};
}

void SpillReference(const Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols) {
  CopyMantissa(x, range, mantissa);
  for (std::int64_t i = range.begin; i < range.end; ++i) symbols[i - range.begin] = SymbolOf(x, i);
}

}  // namespace lowbit::internal::hans
