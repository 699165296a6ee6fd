// The operators as somebody else might write them from their pages: in float32, sharing only the
// number formats with the library, and with a bug if one is asked for.
#ifndef LOWBIT_TESTS_ORACLE_FOREIGN_KERNELS_H_
#define LOWBIT_TESTS_ORACLE_FOREIGN_KERNELS_H_

#include "oracle/candidates.h"

namespace lowbit::testing {

enum class Bug {
  kNone,
  // Wherever they apply.
  kNibblesSwapped,
  kTiesAway,
  kTruncates,
  kSaturates,
  kFlushesSubnormals,
  kRoundsTwice,
  kRoundsOnce,
  kDropsNegativeZero,
  kSkipsTail,
  kOffsetSubtracted,
  // Block scales.
  kScaleRoundedUp,
  kScaleRoundedDown,
  kScaleBias,
  kScaleExponent,
  kScalesUnpadded,
  kScalesNotInterleaved,
  kPaddingUnwritten,
  kShortBlockReadsOn,
  kPeakWithoutAbs,
  kScaleCodeZero,
  // AntiQuantize.
  kOffsetLast,
  kHalfArithmetic,
  kShortGroupMerged,
  // DequantSwigluQuant.
  kOtherHalf,
  kNoClamp,
  kPlainMode,
  kRunningTotals,
  kMultiplies,
  kNoBias,
  kHalfSigmoid,
  kStaleRowScale,
  // FlatQuant.
  kLeftTransposed,
  kRightTransposed,
  kNoClip,
  kWideIntermediate,
  // HANS.
  kOtherReshuff,
  kNoStatistic,
  kFewerCores,
  kQuietsNaN,
};

enum class Summation { kAscending, kDescending, kPairwise, kEightLanes, kWideBlocks };

// Choices that the pages leave open, and then the bug.
struct Style {
  Summation summation = Summation::kAscending;
  // A multiplication in the place of each division. For FlatQuant with M = 1, that chip kernel.
  bool other_division = false;
  int exp_ulps = 0;  // how far exp is off
  Bug bug = Bug::kNone;
};

// What they leave undefined holds garbage. DequantSwigluQuant takes a matrix, parameters of shape
// [G, C] and counts without ids; AntiQuantize takes groups along rows; MX takes rule A or C.
Outputs RunForeign(const TestCall& call, const Style& style);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_ORACLE_FOREIGN_KERNELS_H_
