#include <algorithm>
#include <functional>
#include <limits>

#include "core/elements.h"
#include "ops/dequant_swiglu_quant/bounds.h"
#include "ops/dequant_swiglu_quant/groups.h"
#include "ops/dequant_swiglu_quant/op.h"
#include "oracle/check.h"
#include "oracle/comparison.h"
#include "oracle/mistakes.h"

namespace lowbit {
namespace internal {
namespace {

using oracle::InputValue;
using Plan = DequantSwigluQuantPlan;
using Flush = swiglu::Departures::Flush;

constexpr std::size_t kY = 0;
constexpr std::size_t kScale = 1;

// Counts need not rise as running totals do. Kernels that take them for such differ in where a
// group starts after a fall.
enum class AfterFall { kAtPreviousEntry, kAtHighestEntry, kAtFirstFreeRow };

// The group of each row that such a kernel writes.
std::vector<std::int64_t> GroupsByRunningTotals(const Plan& plan, AfterFall after_fall) {
  std::vector<std::int64_t> groups;
  std::int64_t previous = 0;
  for (std::int64_t entry = 0; entry < GroupCount(plan); ++entry) {
    const auto [id, total] = ReadGroup(plan, entry);
    const std::int64_t written = std::ssize(groups);
    Range rows{after_fall == AfterFall::kAtPreviousEntry ? previous : written, total};
    if (after_fall == AfterFall::kAtFirstFreeRow) rows.end = written + total - previous;
    groups.resize(std::max(written, rows.end));
    for (std::int64_t row = rows.begin; row < rows.end; ++row) groups[row] = id;
    previous = total;
  }
  return groups;
}

bool IsAllZero(const Output& output) {
  const std::uint8_t* bytes = output.given.data();
  return output.readable() && std::all_of(bytes, bytes + output.given_bytes(), std::logical_not());
}

// A unit is a row of y.
class SwigluJudge final : public Judge {
 public:
  explicit SwigluJudge(const Call<DequantSwigluQuantOp>& call)
      : Judge(call.outputs), inputs_(call.inputs), plan_(call.plan) {}

  Status Prepare() override {
    LOWBIT_TRY(CheckGroups(plan_, grouped_rows_));
    // If no group has a row, there is nothing else to judge, and the page's zeros are a pass.
    // Anything else may be a device's unwritten memory, which is not judged.
    only_zeros_ = grouped_rows_ == 0 && IsAllZero(outputs_[kY]);
    groups_.clear();
    ForEachGroup(plan_, {0, grouped_rows_},
                 [&](const SwigluRows& rows) { groups_.push_back(rows); });
    return {};
  }

  std::int64_t Units() const override { return plan_.y_rows; }
  std::int64_t UnitOf(std::size_t output, std::int64_t index) const override {
    return index / Width(output);
  }

  void Examine(std::int64_t row, Comparison& comparison) override {
    const bool written = row < grouped_rows_;
    if (written) {
      bounds_.Compute(plan_, GroupOf(row), row, departures_);
      comparison.Within(kY, row * plan_.y_columns, bounds_.y());
    } else if (const Range elements{row * plan_.y_columns, (row + 1) * plan_.y_columns};
               only_zeros_) {
      comparison.Exact(kY, elements, outputs_[kY].given.data());
    } else {
      comparison.Skipped(kY, elements, Skip::kUndefined);
    }
    if (written && IsDynamic()) {
      comparison.Within(kScale, row, bounds_.scale());
    } else {
      comparison.Skipped(kScale, {row, row + 1}, Skip::kUndefined);
    }
  }

  std::vector<InputValue> InputsBehind(std::size_t output, std::int64_t index) const override {
    const std::int64_t row = UnitOf(output, index);
    const std::int64_t k = output == kY ? index % plan_.y_columns : bounds_.PeakColumn();
    const auto operand = [&](const SwigluOperand& at, std::string_view role) {
      return InputAt("x", inputs_.x, at.row * plan_.x_columns + at.column + k * at.step, role);
    };
    const SwigluOperands operands = plan_.OperandsOf(row);
    std::vector<InputValue> values = {
        operand(operands.activated, output == kY ? "activated" : "activated, at the row's peak"),
        operand(operands.linear, "linear")};
    const auto add = [&](std::string_view name, const TensorView& view, const SwigluParameter& at) {
      if (at.present()) values.push_back(InputAt(name, view, at.IndexOf(GroupOf(row), row, k)));
    };
    add("quant_scale", inputs_.quant_scale, plan_.quant_scale);
    add("quant_offset", inputs_.quant_offset, plan_.quant_offset);
    return values;
  }

  Places PlacesOf(std::size_t output) const override {
    Places places{{{"row", Width(output), grouped_rows_}, {"column", 1, Width(output)}}};
    for (const auto& [rows, group] : groups_) {
      places.regions.push_back(
          {Format("group {}", group), {rows.begin * Width(output), rows.end * Width(output)}});
    }
    return places;
  }

  void TryMistakes(Diagnosis& diagnosis) override {
    TryRunningTotals(diagnosis);  // first, while `grouped_rows_` is the call's own
    TryActivations(diagnosis);
    TryParameters(diagnosis);
    TryConversions(diagnosis);
  }

 private:
  bool IsDynamic() const { return plan_.attributes.quant_mode == QuantMode::kDynamic; }
  std::int64_t Width(std::size_t output) const { return output == kY ? plan_.y_columns : 1; }

  std::int64_t GroupOf(std::int64_t row) const {
    const auto ends_before = [&](const SwigluRows& group) { return group.rows.end <= row; };
    return std::ranges::partition_point(groups_, ends_before)->group;
  }

  // As memory does that was filled with one byte, or that holds something else altogether.
  bool LooksUnwritten(const Diagnosis& diagnosis, std::size_t output, Range rows) const {
    const Output& candidate = outputs_[output];
    if (!candidate.readable() || (output == kScale && !IsDynamic())) return true;
    const Range elements{rows.begin * Width(output), rows.end * Width(output)};
    const int bits = BitWidth(candidate.spec.dtype);
    const std::uint8_t* first = candidate.given.data() + BytesOf(elements.begin, bits);
    const std::uint8_t* end = candidate.given.data() + BytesOf(elements.end, bits);
    return std::adjacent_find(first, end, std::not_equal_to()) == end ||
           2 * diagnosis.mismatches(output).CountIn(elements) > elements.end - elements.begin;
  }

  void TryRunningTotals(Diagnosis& diagnosis) {
    if (GroupCount(plan_) == 1) return;
    const std::int64_t grouped_rows = grouped_rows_;
    for (const AfterFall after_fall :
         {AfterFall::kAtPreviousEntry, AfterFall::kAtHighestEntry, AfterFall::kAtFirstFreeRow}) {
      const std::vector<std::int64_t> groups = GroupsByRunningTotals(plan_, after_fall);
      // The rerun ignores the rows that this reading drops, so it would explain any error there.
      const Range dropped{std::ssize(groups), grouped_rows};
      if (!LooksUnwritten(diagnosis, kY, dropped) || !LooksUnwritten(diagnosis, kScale, dropped)) {
        continue;
      }
      // An entry (id, 1) for each row, and as many entries as there are ids at least.
      std::vector<std::int64_t> pairs;
      for (const std::int64_t id : groups) pairs.insert(pairs.end(), {id, 1});
      pairs.resize(2 * std::max(std::ssize(groups), GroupCount(plan_)));
      Plan misread = plan_;
      misread.group_index = ElementsOf(pairs);
      misread.groups_have_ids = true;
      diagnosis.Try(plan_, misread,
                    {Mistake::kRunningTotals,
                     "group_index is read as running totals; it holds each group's row count"});
    }
  }

  void TryActivations(Diagnosis& diagnosis) {
    DequantSwigluQuantAttributes& attributes = plan_.attributes;
    const SwigluMode mode = attributes.swiglu_mode;
    diagnosis.Try(
        attributes.activate_left, !attributes.activate_left,
        {Mistake::kActivateLeft, Format("activate_left is flipped: the {} half is activated",
                                        attributes.activate_left ? "second" : "first")});
    const bool unclamped =
        diagnosis.Try(attributes.clamp_limit, std::numeric_limits<float>::infinity(),
                      {Mistake::kClampIgnored, "clamp_limit is ignored"});
    for (const auto& [other, name] : Names<SwigluMode>::kAll) {
      if (other == mode || unclamped) continue;  // mode 3 without its clamp is mode 0
      diagnosis.Try(
          attributes.swiglu_mode, other,
          {Mistake::kSwigluMode, Format("swiglu_mode {} ({}) is run, not {}",
                                        static_cast<int>(other), name, static_cast<int>(mode))});
    }
  }

  void TryParameters(Diagnosis& diagnosis) {
    // The intervals have room for the rounding of this reciprocal.
    Elements& scale = plan_.quant_scale.values;
    TryValues(
        diagnosis, scale, [&](std::int64_t i) { return 1 / ReadFloat(scale, i); },
        IsDynamic() ? oracle::Cause{Mistake::kQuantScaleDivided,
                                    "quant_scale is divided by; dynamic mode multiplies by it"}
                    : oracle::Cause{Mistake::kQuantScaleMultiplied,
                                    "quant_scale is multiplied; static mode divides by it"});
    TrySubtracted(diagnosis, "quant_offset", plan_.quant_offset.values);
    TryIgnored(diagnosis, "activation_scale", plan_.activation_scale.values);
    TryIgnored(diagnosis, "bias", plan_.bias.values);
    TryIgnored(diagnosis, "quant_scale", scale);
    TryIgnored(diagnosis, "quant_offset", plan_.quant_offset.values);
  }

  void TryConversions(Diagnosis& diagnosis) {
    const DType dtype = plan_.attributes.dst_type;
    TrySwappedNibbles(diagnosis, kY);
    // The hybrid mode is not monotonic, so it has no bounds.
    if (dtype != DType::kHiFloat8) TryRoundModes(diagnosis, dtype, plan_.attributes.round_mode);
    if (BitWidth(dtype) == 4) {
      diagnosis.Try(departures_.single_rounding, true,
                    {Mistake::kSingleRounding,
                     "y is rounded straight from float32; it must go through bfloat16"});
    }
    if (!IsDynamic()) return;
    for (const Flush flush : {Flush::kDivisor, Flush::kDividend, Flush::kStoredScale}) {
      diagnosis.Try(departures_.flush, flush,
                    {Mistake::kSubnormalScaleFlushed,
                     "a subnormal scale is flushed to zero, which loses those rows; the divider of "
                     "Ascend 950 does this"});
    }
  }

  const DequantSwigluQuantInputs& inputs_;
  Plan plan_;
  swiglu::Departures departures_;
  std::int64_t grouped_rows_ = 0;
  bool only_zeros_ = false;
  std::vector<SwigluRows> groups_;
  swiglu::RowBounds bounds_;
};

}  // namespace
}  // namespace internal

oracle::Verdict oracle::CheckDequantSwigluQuant(
    const DequantSwigluQuantInputs& inputs, const DequantSwigluQuantAttributes& attributes,
    const DequantSwigluQuantOutputs<TensorView>& outputs, const CheckOptions& options) {
  return internal::Check<internal::DequantSwigluQuantOp, internal::SwigluJudge>(
      inputs, attributes, {outputs.y, outputs.scale}, options);
}

}  // namespace lowbit
