// The inner loop of dequantization: (element + offset) * scale over consecutive elements.
#ifndef LOWBIT_SIMD_SCALE_RUN_H_
#define LOWBIT_SIMD_SCALE_RUN_H_

#include "simd/dequantize.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The loop broadcasts the parameters of groups whose size is a multiple of this.
inline constexpr std::int64_t kGroupUnit = 16;
inline constexpr std::int64_t kDoubleUnit = 2 * kGroupUnit;
inline constexpr std::int64_t kLongestRun = 2048;

struct Run {
  const std::uint8_t* from = nullptr;
  std::int64_t count = 0;
  const float* scale = nullptr;
  const float* offset = nullptr;  // null if there is none
  std::int64_t lookahead = 0;     // how many bytes after `from` the elements of a later run lie
  // In a grouped loop, element i uses the parameters ((i + phase) * reciprocal) >> 32.
  std::int64_t phase = 0;
  std::int64_t reciprocal = 0;
  std::int64_t groups = 0;       // up to the end of the last chunk
  bool in_double_units = false;  // whether groups start only at multiples of kDoubleUnit
  // In the other loop, element i uses the parameters i & mask.
  std::int64_t mask = -1;
  bool moderate = false;  // whether HasModerateParameters is known to hold
};

// Whether the run's first `count` parameters give finite elements results that suit an encoder's
// Normal, which lets them overflow to Inf. Where many elements share a parameter, that is cheaper
// to ask than to test the results.
bool HasModerateParameters(const Dequantization& work, const Run& run, std::int64_t count);

using ScaleRunFunction = void (*)(const Dequantization& work, const Run& run, std::uint8_t* to);

// Without `grouped`, neighbouring elements share no parameters.
ScaleRunFunction ChooseScaleRun(const Dequantization& work, bool grouped);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_SCALE_RUN_H_
