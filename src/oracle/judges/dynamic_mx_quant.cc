#include <algorithm>
#include <cmath>

#include "core/elements.h"
#include "ops/dynamic_mx_quant/op.h"
#include "oracle/check.h"
#include "oracle/comparison.h"
#include "oracle/mistakes.h"

namespace lowbit {
namespace internal {
namespace {

constexpr std::size_t kY = 0;
constexpr std::size_t kScale = 1;

// A unit is a pair of blocks across all of `inner`, which is contiguous in both outputs.
class DynamicMxQuantJudge final : public Judge {
 public:
  explicit DynamicMxQuantJudge(const Call<DynamicMxQuantOp>& call)
      : Judge(call.outputs),
        x_(call.inputs.x),
        plan_(call.plan),
        layout_(call.plan.layout),
        y_(RoomFor(plan_.outputs[kY])),
        scales_(RoomFor(plan_.outputs[kScale])) {}

  std::int64_t Units() const override { return layout_.outer * layout_.pairs; }

  std::int64_t UnitOf(std::size_t output, std::int64_t index) const override {
    return (output == kY ? layout_.ScaleIndexOfElement(index) : index) / (2 * layout_.inner);
  }

  void Examine(std::int64_t unit, Comparison& comparison) override {
    DynamicMxQuantReference(plan_, {unit * plan_.strips, (unit + 1) * plan_.strips}, y_.get(),
                            scales_.get());
    comparison.Exact(kY, ElementsOfBlocks(unit, 0, 2), y_.get());
    comparison.Exact(kScale, {2 * unit * layout_.inner, 2 * (unit + 1) * layout_.inner},
                     scales_.get());
  }

  void Glance(std::size_t output, std::int64_t index, Comparison& comparison) override {
    constexpr std::int64_t kWidth = 4;  // columns that fill whole bytes of every type
    if (layout_.inner <= kWidth) return;
    DynamicMxQuantPlan narrow = plan_;
    narrow.strip_width = kWidth;
    narrow.strips = DivideUp(layout_.inner, kWidth);
    const std::int64_t column = (output == kY ? index : index / 2) % layout_.inner;
    const std::int64_t item = UnitOf(output, index) * narrow.strips + column / kWidth;
    DynamicMxQuantReference(narrow, {item, item + 1}, y_.get(), scales_.get());
    if (output == kScale) return comparison.Exact(kScale, {index, index + 1}, scales_.get());
    const std::int64_t first = index - column % kWidth;
    const std::int64_t count = std::min(kWidth, layout_.inner - column / kWidth * kWidth);
    comparison.Exact(kY, {first, first + count}, y_.get());
  }

  std::vector<oracle::InputValue> InputsBehind(std::size_t output,
                                               std::int64_t index) const override {
    std::vector<oracle::InputValue> values;
    if (output == kY) values.push_back(InputAt("x", x_, index));
    const std::int64_t scale = output == kY ? layout_.ScaleIndexOfElement(index) : index;
    const Range block = ElementsOfBlocks(UnitOf(kScale, scale), scale % 2, scale % 2 + 1);
    if (block.begin == block.end) return values;  // the padding
    // The bits of a magnitude are ordered as it is, with NaN at the top.
    const auto order = [&](std::int64_t i) { return BitsOf(std::abs(ReadFloat(plan_.x, i))); };
    std::int64_t peak = block.begin + scale / 2 % layout_.inner;
    for (std::int64_t i = peak; i < block.end; i += layout_.inner) {
      if (order(i) > order(peak)) peak = i;
    }
    values.push_back(InputAt("x", x_, peak, "the block's peak"));
    return values;
  }

  Places PlacesOf(std::size_t output) const override {
    return output == kY ? MxElementPlaces(layout_) : MxScalePlaces(layout_);
  }

  void TryMistakes(Diagnosis& diagnosis) override {
    TrySwappedNibbles(diagnosis, kY);
    TryRoundModes(diagnosis, plan_.quantization.dtype, plan_.quantization.mode);
    TryMxScaleMistakes(diagnosis, kScale, layout_, plan_.quantization);
  }

 private:
  // Of the unit's blocks from `first` up to `end`.
  Range ElementsOfBlocks(std::int64_t unit, std::int64_t first, std::int64_t end) const {
    const std::int64_t o = unit / layout_.pairs;
    const auto start = [&](std::int64_t block) {
      const std::int64_t position = (unit % layout_.pairs * 2 + block) * layout_.blocksize;
      return (o * layout_.length + std::min(position, layout_.length)) * layout_.inner;
    };
    return {start(first), start(end)};
  }

  const TensorView& x_;
  DynamicMxQuantPlan plan_;
  MxLayout layout_;
  std::unique_ptr<std::uint8_t[]> y_;
  std::unique_ptr<std::uint8_t[]> scales_;
};

}  // namespace
}  // namespace internal

oracle::Verdict oracle::CheckDynamicMxQuant(const TensorView& x,
                                            const DynamicMxQuantAttributes& attributes,
                                            const DynamicMxQuantOutputs<TensorView>& outputs,
                                            const CheckOptions& options) {
  return internal::Check<internal::DynamicMxQuantOp, internal::DynamicMxQuantJudge>(
      {x}, attributes, {outputs.y, outputs.mxscale}, options);
}

}  // namespace lowbit
