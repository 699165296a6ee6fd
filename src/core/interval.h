// What the admissible bounds are made of.
#ifndef LOWBIT_CORE_INTERVAL_H_
#define LOWBIT_CORE_INTERVAL_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace lowbit::internal {

// Admits the codes whose values lie between those of `low` and `high`, where -0 equals +0. An end
// that is NaN admits NaN, and sets no limit on its side unless both are.
struct CodeRange {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

// Empty at first.
struct Interval {
  // NaN counts as 0, which is what every saturating conversion makes of it.
  void Include(float value) {
    if (std::isnan(value)) value = 0;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();
};

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_INTERVAL_H_
