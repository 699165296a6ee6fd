// (element + offset) * scale over a matrix: the kernel of AntiQuantize and of AntiMxQuant.
#ifndef LOWBIT_SIMD_DEQUANTIZE_H_
#define LOWBIT_SIMD_DEQUANTIZE_H_

#include "core/buffer.h"
#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Each patch of `group_rows` by `group_columns` elements has one scale and one offset.
struct Dequantization {
  Elements source = {};
  Elements scale = {};
  Elements offset = {};
  std::int64_t columns = 0;
  std::int64_t group_rows = 1;
  std::int64_t group_columns = 1;
  std::int64_t parameter_columns = 1;  // from one row of parameters to the next
  // Not 0 for MX along an inner axis: the groups start anew after this many rows, and the e8m0
  // scales of each two rows of groups are interleaved.
  std::int64_t paired_rows = 0;
  Encoding result = {};
  bool drop_negative_zero = false;
};

// The range is of elements.
void Dequantize(const Dequantization& work, Range range, std::uint8_t* result);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_DEQUANTIZE_H_
