#include <algorithm>

#include "core/elements.h"
#include "ops/hans/plan.h"

namespace lowbit::internal::hans {
namespace {

// Reads a stream from its end to its start.
class StreamReader {
 public:
  StreamReader(const std::uint8_t* stream, std::int64_t length)
      : stream_(stream), cursor_(length - kTailBytes) {}

  std::int64_t cursor() const { return cursor_; }

  Damage ReadTail(std::int64_t coded_groups) {
    const std::uint8_t* tail = stream_ + cursor_;
    for (int g = 0; g < kTileGroups; ++g) {
      count_[g] = ReadAs<std::int32_t>(tail + kStateBytes, g);
      const bool sound =
          g < coded_groups ? 1 <= count_[g] && count_[g] <= kWordBits : count_[g] == 0;
      if (!sound) return {.kind = Damage::kCount, .group = g, .value = count_[g]};
      for (int j = 0; j < kGroup; ++j) {
        state_[g][j] = ReadAs<std::uint16_t>(tail, g * kGroup + j);
        if (state_[g][j] >> count_[g] != 0) {
          return {.kind = Damage::kState, .group = g, .value = state_[g][j]};
        }
      }
    }
    return {};
  }

  // Afterwards the low bits of the states are the tile's ranks.
  Damage ReadTile(std::int64_t tile, std::int64_t groups) {
    cursor_ -= kRowBytes;
    if (cursor_ < 0) return {Damage::kTooShort, tile};
    for (int g = 0; g < kTileGroups; ++g) {
      const int width = width_[g] = ReadAs<std::uint16_t>(stream_ + cursor_, g);
      if (g >= groups && width != 0) return {Damage::kAbsentWidth, tile, g, width};
      if (g < groups && (width < 1 || width > kMaxWidth)) return {Damage::kWidth, tile, g, width};
      if (tile == 0 && count_[g] != width) return {Damage::kFirstTile, tile, g, count_[g]};
    }
    return tile == 0 ? Damage{} : Refill(tile);
  }

  void TakeSymbols(const Table& table, std::int64_t groups, std::uint8_t* symbols) {
    for (int g = 0; g < groups; ++g) {
      for (int j = 0; j < kGroup; ++j) {
        symbols[g * kGroup + j] = table.symbol_of[state_[g][j] & ((1U << width_[g]) - 1)];
        state_[g][j] >>= width_[g];
      }
      count_[g] -= width_[g];
    }
  }

 private:
  Damage Refill(std::int64_t tile) {
    for (int g = kTileGroups - 1; g >= 0; --g) {
      if (count_[g] > width_[g]) continue;
      cursor_ -= kRowBytes;
      if (cursor_ < 0) return {Damage::kTooShort, tile};
      for (int j = 0; j < kGroup; ++j) {
        state_[g][j] = state_[g][j] << kWordBits | ReadAs<std::uint16_t>(stream_ + cursor_, j);
      }
      count_[g] += kWordBits;
    }
    return {};
  }

  const std::uint8_t* stream_;
  std::int64_t cursor_;
  std::uint32_t state_[kTileGroups][kGroup] = {};
  int count_[kTileGroups] = {};
  int width_[kTileGroups] = {};
};

}  // namespace

Damage UnpackReference(const DecodePlan& plan, const Table& table, Range range,
                       const std::uint8_t* stream, std::int64_t length, std::uint8_t* output) {
  const std::int64_t count = range.end - range.begin;
  StreamReader reader(stream, length);
  if (const Damage damage = reader.ReadTail(count / kGroup); damage.kind != Damage::kNone) {
    return damage;
  }
  for (std::int64_t tile = DivideUp(count, kTile) - 1; tile >= 0; --tile) {
    const std::int64_t begin = range.begin + tile * kTile;
    const Range elements = {begin, std::min(begin + kTile, range.end)};
    const std::int64_t groups = (elements.end - elements.begin) / kGroup;
    if (const Damage damage = reader.ReadTile(tile, groups); damage.kind != Damage::kNone) {
      return damage;
    }
    std::uint8_t symbols[kTile];
    reader.TakeSymbols(table, groups, symbols);
    UnspillReference(plan, elements, symbols, output);
  }
  if (reader.cursor() != 0) return {.kind = Damage::kTooLong, .value = reader.cursor()};
  return {};
}

void UnspillReference(const DecodePlan& plan, Range range, const std::uint8_t* symbols,
                      std::uint8_t* output) {
  const int kept = plan.element_bytes - 1;
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    std::uint8_t* element = output + i * plan.element_bytes;
    for (int b = 0; b < kept; ++b) element[b] = plan.mantissa[i * kept + b];
    element[kept] = symbols[i - range.begin];
  }
}

}  // namespace lowbit::internal::hans
