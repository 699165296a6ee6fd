// Saying what the mismatches of an output have in common.
#ifndef LOWBIT_ORACLE_PATTERNS_H_
#define LOWBIT_ORACLE_PATTERNS_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/mx.h"
#include "oracle/mismatch_set.h"

namespace lowbit::internal {

// The terms in which to say where an output's mismatches lie.
struct Places {
  // Element i has the position i / stride % length.
  struct Axis {
    std::string_view noun;  // "row"
    std::int64_t stride = 1;
    std::int64_t length = 1;
    std::int64_t last_block = 0;  // where it starts, on an axis that is cut into several blocks
  };
  struct Region {
    std::string name;  // "the header"
    Range elements;
  };

  std::vector<Axis> axes = {};  // the outermost first
  std::vector<Region> regions = {};
};

// Where the last block of an axis starts.
constexpr std::int64_t LastBlock(std::int64_t length, std::int64_t blocksize) {
  return (length - 1) / blocksize * blocksize;
}

// For the elements and the scales of an MX tensor. The blocks run along the last of the axes.
Places MxElementPlaces(const MxLayout& layout);
Places MxScalePlaces(const MxLayout& layout);

// "only in row 3; only in the last block (columns 64 to 69)". All that it says is true, and it
// leaves out what scattered errors would show by chance, so it may be empty.
std::string DescribePattern(const MismatchSet& mismatches, DType dtype, const Places& places);

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_PATTERNS_H_
