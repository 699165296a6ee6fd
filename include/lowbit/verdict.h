// What the oracle found, as data and as text. See docs/oracle.md.
#ifndef LOWBIT_VERDICT_H_
#define LOWBIT_VERDICT_H_

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "lowbit/names.h"
#include "lowbit/shape.h"
#include "lowbit/status.h"

namespace lowbit {
namespace oracle {

enum class Outcome : std::int32_t {
  kPass = 0,
  kFail = 1,
  kNotJudged = 2,  // nothing is wrong, but nothing could be judged either
  kRefused = 3,    // the call is not valid, or an output has the wrong type or size
};

// The usual mistakes, which docs/oracle.md explains.
enum class Mistake : std::int32_t {
  kNibblesSwapped,
  kRoundMode,
  kSingleRounding,
  kSaturation,
  kParameterIgnored,
  kScaleAlg,
  kScalesOffByOne,
  kScalesUnpadded,
  kScalesNotInterleaved,
  kScalePaddingNotZero,
  kScaleCodeZero,
  kActivateLeft,
  kClampIgnored,
  kSwigluMode,
  kRunningTotals,
  kQuantScaleMultiplied,
  kQuantScaleDivided,
  kSubnormalScaleFlushed,
  kFactorTransposed,
  kFactorsSwapped,
  kOffsetSubtracted,
  kOffsetAfterScale,
  kNarrowArithmetic,
  kReshuff,
  kStatistic,
  kCoreCount,
};

// A mistake that reproduces every judged element of every output.
struct Cause {
  Mistake mistake = {};
  std::string description = {};
};

// An element as it is stored, and what that stands for.
struct Coded {
  std::uint32_t code = 0;
  double value = 0;
};

// A value that an element was computed from.
struct InputValue {
  std::string_view name = {};
  Shape index = {};
  double value = 0;
  std::string_view role = {};  // where the name does not say enough: "the block's peak"
};

struct Mismatch {
  Shape index = {};  // logical: it counts elements, not bytes
  Coded got = {};
  Coded low = {};  // the ends of the expected range; equal where the bytes are determined
  Coded high = {};
  std::vector<InputValue> inputs = {};
};

// Each element of `spec` is in exactly one of the four counts.
struct OutputVerdict {
  std::string_view name = {};
  TensorSpec spec = {};  // as it is judged: FlatQuant's int32 output is int4 here
  bool left_out = false;
  std::int64_t matched = 0;
  std::int64_t mismatched = 0;
  std::int64_t undefined = 0;   // a device does not write them, so they are ignored
  std::int64_t not_judged = 0;  // no bounds hold for them, or the output is left out or misfits
  std::string misfit = {};      // both sizes, if the output has the wrong one
  std::vector<Mismatch> first_mismatches = {};
  std::string pattern = {};  // what the mismatches have in common, if it is unlikely to be chance
};

struct [[nodiscard]] Verdict {
  bool passed() const { return outcome == Outcome::kPass; }

  // A few lines, without a newline at the end.
  std::string ToString() const;

  std::string_view op = {};  // "DynamicMxQuant"
  Outcome outcome = Outcome::kRefused;
  Status refusal = {};  // the reason for kRefused; ok otherwise
  std::vector<OutputVerdict> outputs = {};
  // Several if the inputs cannot tell them apart.
  std::vector<Cause> causes = {};
};

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Verdict& verdict) {
  return stream << verdict.ToString();
}

}  // namespace oracle

template <>
struct Names<oracle::Outcome> {
  static constexpr NamedValue<oracle::Outcome> kAll[] = {
      {oracle::Outcome::kPass, "pass"},
      {oracle::Outcome::kFail, "fail"},
      {oracle::Outcome::kNotJudged, "not_judged"},
      {oracle::Outcome::kRefused, "refused"},
  };
};

template <>
struct Names<oracle::Mistake> {
  using Mistake = oracle::Mistake;
  static constexpr NamedValue<Mistake> kAll[] = {
      {Mistake::kNibblesSwapped, "nibbles_swapped"},
      {Mistake::kRoundMode, "round_mode"},
      {Mistake::kSingleRounding, "single_rounding"},
      {Mistake::kSaturation, "saturation"},
      {Mistake::kParameterIgnored, "parameter_ignored"},
      {Mistake::kScaleAlg, "scale_alg"},
      {Mistake::kScalesOffByOne, "scales_off_by_one"},
      {Mistake::kScalesUnpadded, "scales_unpadded"},
      {Mistake::kScalesNotInterleaved, "scales_not_interleaved"},
      {Mistake::kScalePaddingNotZero, "scale_padding_not_zero"},
      {Mistake::kScaleCodeZero, "scale_code_zero"},
      {Mistake::kActivateLeft, "activate_left"},
      {Mistake::kClampIgnored, "clamp_ignored"},
      {Mistake::kSwigluMode, "swiglu_mode"},
      {Mistake::kRunningTotals, "running_totals"},
      {Mistake::kQuantScaleMultiplied, "quant_scale_multiplied"},
      {Mistake::kQuantScaleDivided, "quant_scale_divided"},
      {Mistake::kSubnormalScaleFlushed, "subnormal_scale_flushed"},
      {Mistake::kFactorTransposed, "factor_transposed"},
      {Mistake::kFactorsSwapped, "factors_swapped"},
      {Mistake::kOffsetSubtracted, "offset_subtracted"},
      {Mistake::kOffsetAfterScale, "offset_after_scale"},
      {Mistake::kNarrowArithmetic, "narrow_arithmetic"},
      {Mistake::kReshuff, "reshuff"},
      {Mistake::kStatistic, "statistic"},
      {Mistake::kCoreCount, "core_count"},
  };
};

}  // namespace lowbit

#endif  // LOWBIT_VERDICT_H_
