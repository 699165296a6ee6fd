// From a `pdf` to the ranks of the symbols.
#ifndef LOWBIT_OPS_HANS_TABLE_H_
#define LOWBIT_OPS_HANS_TABLE_H_

#include <cstdint>

#include "lowbit/hans.h"
#include "ops/hans/format.h"

namespace lowbit::internal::hans {

struct Table {
  alignas(64) std::uint8_t rank_of[kSymbols];
  alignas(64) std::uint8_t symbol_of[kSymbols];
};

Status CheckPdfSpec(const TensorSpec& spec);

// Copies a caller's table, and refuses entries whose order the device leaves open.
Status ReadPdf(const std::uint8_t* data, HansPdf& pdf);

Table RankSymbols(const HansPdf& pdf);

}  // namespace lowbit::internal::hans

#endif  // LOWBIT_OPS_HANS_TABLE_H_
