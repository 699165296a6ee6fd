// Gives each element of a matrix with short rows the value of its column.
#ifndef LOWBIT_SIMD_ROW_REPEATER_H_
#define LOWBIT_SIMD_ROW_REPEATER_H_

#include <algorithm>

#include "simd/chunk.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Copying row after row would take a store for each, mostly across cache lines. This builds each
// distinct vector once, and stores it wherever it recurs.
class RowRepeater {
 public:
  HWY_INLINE explicit RowRepeater(std::int64_t columns)
      : columns_(static_cast<int>(columns)),
        advance_(kLanes % columns_),
        period_(columns_ * kLanes >> __builtin_ctz(columns_ | kLanes)) {
    const VF lanes = hn::Iota(df, 0);
    const VF length = hn::Set(df, static_cast<float>(columns));
    first_columns_ = hn::BitCast(du32, RoundToInt32(lanes - hn::Floor(lanes / length) * length));
  }

  // Fills `count` values. It reads up to a vector past the row, and writes as much past them.
  HWY_INLINE void Repeat(const float* row, std::int64_t count, float* to) const {
    const VF head = LoadVector(df, row);
    const std::int64_t period = period_;
    VU32 columns = first_columns_;
    int first_column = 0;
    for (std::int64_t start = 0; start < std::min(period, count); start += kLanes) {
      // A lane that has wrapped around lies in the head of the row.
      const VU32 in_head = columns & hn::Set(du32, kLanes - 1);
      const VF values = hn::IfThenElse(hn::RebindMask(df, in_head == columns),
                                       hn::TableLookupLanes(head, hn::IndicesFromVec(df, in_head)),
                                       LoadVector(df, row + first_column));
      for (std::int64_t i = start; i < count; i += period) StoreVector(values, to + i);
      columns = columns + hn::Set(du32, advance_);
      columns = hn::Min(columns, columns - hn::Set(du32, columns_));
      first_column += advance_;
      if (first_column >= columns_) first_column -= columns_;
    }
  }

 private:
  static constexpr int kLanes = kFloatLanes;

  VU32 first_columns_;  // of the lanes of the first vector
  int columns_;
  int advance_;  // in columns, from one vector to the next
  int period_;   // the least common multiple of the row and the vector
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_ROW_REPEATER_H_
