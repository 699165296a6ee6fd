#include "ops/hans/table.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/message.h"

namespace lowbit::internal::hans {
namespace {

// The device sorts the entries as if they were float32 values. These are the ends of the ranges
// that hold neither a NaN nor -0.
constexpr std::int32_t kPlusInfinity = 0x7F800000;
constexpr std::int32_t kMinusInfinity = -0x00800000;
constexpr std::int32_t kMinusZero = std::numeric_limits<std::int32_t>::min();

bool HasOrder(std::int32_t entry) {
  return entry >= 0 ? entry <= kPlusInfinity : entry != kMinusZero && entry <= kMinusInfinity;
}

// Grows as the entry's float32 value falls, and then with the symbol, which is its low byte.
std::uint64_t SortKey(std::int32_t entry, int symbol) {
  const auto falling = static_cast<std::uint32_t>(entry >= 0 ? kPlusInfinity - entry : entry);
  return std::uint64_t{falling} << 8 | symbol;
}

}  // namespace

Status CheckPdfSpec(const TensorSpec& spec) {
  LOWBIT_REQUIRE(spec.dtype == DType::kInt32 && spec.shape.num_elements() == kSymbols,
                 "pdf is {}; it must be {} int32 values", spec, kSymbols);
  return {};
}

Status ReadPdf(const std::uint8_t* data, HansPdf& pdf) {
  std::memcpy(pdf.data(), data, sizeof(pdf));
  const auto* bad = std::ranges::find_if_not(pdf, HasOrder);
  LOWBIT_REQUIRE(bad == pdf.end(),
                 "pdf[{}] is {}; the device orders only entries from 0 to {} and from {} to {}",
                 bad - pdf.begin(), *bad, kPlusInfinity, kMinusZero + 1, kMinusInfinity);
  return {};
}

Table RankSymbols(const HansPdf& pdf) {
  // Most entries are 0. They are in order already, so only the others are sorted; on a small
  // tensor that is much of the call.
  std::uint64_t keys[kSymbols];
  std::uint8_t unseen[kSymbols];
  int seen = 0;
  for (int symbol = 0; symbol < kSymbols; ++symbol) {
    if (pdf[symbol] == 0) {
      unseen[symbol - seen] = symbol;
    } else {
      keys[seen++] = SortKey(pdf[symbol], symbol);
    }
  }
  std::sort(keys, keys + seen);
  std::uint64_t* negative = std::lower_bound(keys, keys + seen, SortKey(0, 0));

  Table table;
  std::uint8_t* next = std::copy(keys, negative, table.symbol_of);  // a key's low byte
  next = std::copy_n(unseen, kSymbols - seen, next);
  std::copy(negative, keys + seen, next);
  for (int rank = 0; rank < kSymbols; ++rank) table.rank_of[table.symbol_of[rank]] = rank;
  return table;
}

}  // namespace lowbit::internal::hans
