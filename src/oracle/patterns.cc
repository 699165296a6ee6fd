#include "oracle/patterns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/message.h"
#include "oracle/wording.h"

namespace lowbit::internal {
namespace {

using Axis = Places::Axis;

constexpr std::size_t kMostListed = 4;

// Whether `errors` scattered errors are unlikely to all fall into a `share` of the places, when
// that share was picked from 2^`choice_bits` to suit them.
bool IsTelling(std::int64_t errors, double share, double choice_bits) {
  constexpr double kChanceBits = 6;  // one time in 64
  return errors > 1 && static_cast<double>(errors) * -std::log2(share) >= choice_bits + kChanceBits;
}

// The positions on an axis that have a mismatch.
struct Hits {
  void Add(Range run) {
    if (runs++ == 0) extent.begin = run.begin;
    extent.end = run.end;
    count += run.end - run.begin;
    if (period != 1)
      period = run.end - run.begin > 1 ? 1 : std::gcd(period, run.begin - extent.begin);
    if (first_runs.size() < kMostListed) first_runs.push_back(run);
  }

  std::int64_t count = 0;
  std::int64_t period = 0;  // the greatest common divisor of their distances
  std::int64_t runs = 0;    // of neighbours
  std::vector<Range> first_runs;
  Range extent;
};

std::vector<bool> MarkPositions(const MismatchSet& mismatches, const Axis& axis) {
  std::vector<bool> marked(axis.length);
  std::int64_t unmarked = axis.length;
  for (std::int64_t i = mismatches.Next(0); i < mismatches.extent().end && unmarked > 0;) {
    const std::int64_t step = i / axis.stride;
    unmarked -= marked[step % axis.length] ? 0 : 1;
    marked[step % axis.length] = true;
    i = mismatches.Next((step + 1) * axis.stride);
  }
  return marked;
}

Hits FindHits(const MismatchSet& mismatches, const Axis& axis) {
  Hits hits;
  const std::int64_t end = mismatches.extent().end;
  if (axis.stride == 1 && axis.length >= end) {  // the positions are the elements
    for (std::int64_t i = mismatches.Next(0); i < end; i = mismatches.Next(hits.extent.end)) {
      hits.Add({i, mismatches.NextGap(i)});
    }
    return hits;
  }
  const std::vector<bool> marked = MarkPositions(mismatches, axis);
  for (std::int64_t i = 0; i < axis.length; ++i) {
    const std::int64_t first = i;
    while (i < axis.length && marked[i]) ++i;
    if (i > first) hits.Add({first, i});
  }
  return hits;
}

std::string Numbers(Range run) {
  return run.end - run.begin == 1 ? Format("{}", run.begin)
                                  : Format("{} to {}", run.begin, run.end - 1);
}

// "row 3", "rows 3 to 5"
std::string Named(const Axis& axis, Range run) {
  return Format("{}{} {}", axis.noun, run.end - run.begin == 1 ? "" : "s", Numbers(run));
}

std::string DescribeRun(const Axis& axis, Range run) {
  if (run.end < axis.length) return Named(axis, run);
  if (run.end - run.begin == 1) return Format("the last {} ({})", axis.noun, run.begin);
  return Format("the last {} {}s ({})", run.end - run.begin, axis.noun, Numbers(run));
}

// The simplest description that is telling, or none.
std::string DescribeAxis(const MismatchSet& mismatches, const Axis& axis) {
  const Hits hits = FindHits(mismatches, axis);
  const auto length = static_cast<double>(axis.length);
  const auto confined_to = [&](std::int64_t positions, double choice_bits) {
    return IsTelling(mismatches.count(), static_cast<double>(positions) / length, choice_bits);
  };
  const double position_bits = std::log2(length);

  if (axis.last_block > 0 && hits.extent.begin >= axis.last_block &&
      confined_to(axis.length - axis.last_block, 0)) {
    return Format("the last block ({})", Named(axis, hits.extent));
  }
  const bool all_listed = hits.runs == std::ssize(hits.first_runs);
  const std::string list = Join(hits.first_runs, Numbers) + (all_listed ? "" : ", ...");
  if (hits.period > 1 && hits.count > 2 &&
      IsTelling(hits.count - 1, 1 / static_cast<double>(hits.period), 0)) {
    if (hits.period > 2) return Format("one {} in {} ({})", axis.noun, hits.period, list);
    return Format("{} {}s", hits.extent.begin % 2 == 0 ? "even" : "odd", axis.noun);
  }
  const auto ends = static_cast<double>(std::min(2 * hits.runs, hits.count));
  const bool runs_tell = confined_to(hits.count, ends * position_bits);
  if (hits.runs == 1) return runs_tell ? DescribeRun(axis, hits.extent) : "";
  // Inputs make some rows or columns likelier to go wrong than others, so it takes a minority.
  if (2 * hits.count > axis.length) return {};
  if (runs_tell && all_listed) return Format("{}s {}", axis.noun, list);
  const std::int64_t span = hits.extent.end - hits.extent.begin;
  if (2 * span <= axis.length && confined_to(span, 2 * position_bits)) {
    return DescribeRun(axis, hits.extent);
  }
  if (!runs_tell || 4 * hits.count > axis.length) return {};
  return Format("{} of the {} {}s ({})", hits.count, axis.length, axis.noun, list);
}

// Without axes an index says nothing, so the region is told even for one mismatch.
bool IsWorthNaming(const MismatchSet& mismatches, Range region, const Places& places) {
  if (places.axes.empty()) return true;
  const auto elements = static_cast<double>(places.axes[0].stride * places.axes[0].length);
  return IsTelling(mismatches.count(), static_cast<double>(region.end - region.begin) / elements,
                   0);
}

std::string DescribeCodes(const MismatchSet& mismatches, DType dtype) {
  if (mismatches.all_zero_signs()) return "only the sign of a zero differs";
  const double any_one_code = std::exp2(-std::min(BitWidth(dtype), 8));
  if (mismatches.common_code() && IsTelling(mismatches.count() - 1, any_one_code, 2)) {
    return Format("all have the code {}", Hexadecimal(dtype, *mismatches.common_code()));
  }
  if (mismatches.all_neighbours() && IsTelling(mismatches.count(), 2 * any_one_code, 2)) {
    return "each is one code away from an expected one";
  }
  return {};
}

}  // namespace

Places MxElementPlaces(const MxLayout& layout) {
  const std::int64_t last_block = LastBlock(layout.length, layout.blocksize);
  if (layout.inner == 1) {
    return {{{"row", layout.length, layout.outer}, {"column", 1, layout.length, last_block}}};
  }
  return {{{"slice", layout.length * layout.inner, layout.outer},
           {"column", 1, layout.inner},
           {"row", layout.inner, layout.length, last_block}}};
}

Places MxScalePlaces(const MxLayout& layout) {
  if (layout.inner == 1) {
    const std::int64_t last_block = DivideUp(layout.length, layout.blocksize) - 1;
    return {{{"row", 2 * layout.pairs, layout.outer}, {"block", 1, 2 * layout.pairs, last_block}}};
  }
  return {{{"slice", 2 * layout.pairs * layout.inner, layout.outer},
           {"column", 2, layout.inner},
           {"block pair", 2 * layout.inner, layout.pairs}}};
}

std::string DescribePattern(const MismatchSet& mismatches, DType dtype, const Places& places) {
  std::string pattern;
  const auto add = [&](std::string_view prefix, const std::string& part) {
    if (!part.empty()) pattern += Format("{}{}{}", pattern.empty() ? "" : "; ", prefix, part);
  };
  const Range extent = mismatches.extent();
  for (const auto& [name, region] : places.regions) {
    const bool holds_all = region.begin <= extent.begin && extent.end <= region.end;
    if (holds_all && IsWorthNaming(mismatches, region, places)) add("only in ", name);
  }
  for (const Axis& axis : places.axes) add("only in ", DescribeAxis(mismatches, axis));
  add("", DescribeCodes(mismatches, dtype));
  return pattern;
}

}  // namespace lowbit::internal
