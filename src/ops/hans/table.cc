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
  std::uint64_t keys[kSymbols];
  for (int symbol = 0; symbol < kSymbols; ++symbol) keys[symbol] = SortKey(pdf[symbol], symbol);
  std::ranges::sort(keys);
  Table table;
  for (int rank = 0; rank < kSymbols; ++rank) {
    const auto symbol = static_cast<std::uint8_t>(keys[rank]);
    table.symbol_of[rank] = symbol;
    table.rank_of[symbol] = static_cast<std::uint8_t>(rank);
  }
  return table;
}

}  // namespace lowbit::internal::hans
