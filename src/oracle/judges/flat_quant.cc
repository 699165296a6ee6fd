#include <algorithm>
#include <cmath>
#include <optional>

#include "ops/flat_quant/bounds.h"
#include "ops/flat_quant/op.h"
#include "ops/flat_quant/steps.h"
#include "oracle/check.h"
#include "oracle/comparison.h"
#include "oracle/mistakes.h"

namespace lowbit {
namespace internal {
namespace {

constexpr std::size_t kOut = 0;
constexpr std::size_t kScale = 1;

// Both types of factor have 16 bits.
std::vector<std::uint8_t> Transposed(const Elements& factor, std::int64_t order) {
  std::vector<std::uint8_t> bytes(BytesOf(factor.count, 16));
  for (std::int64_t i = 0; i < factor.count; ++i) {
    WriteAs(bytes.data(), i % order * order + i / order, ReadAs<std::uint16_t>(factor.data, i));
  }
  return bytes;
}

// A unit is a slice.
class FlatQuantJudge final : public Judge {
 public:
  explicit FlatQuantJudge(const Call<FlatQuantOp>& call)
      : Judge(call.outputs),
        x_shape_(call.inputs.x.shape()),
        plan_(call.plan),
        in_use_(flat::SlicesInUse(plan_)),
        route_{.or_by_division = plan_.rows == 1 && plan_.columns % 8 == 0} {
    if (!plan_.is_float4()) outputs_[kOut].spec = {DType::kInt4, x_shape_};
  }

  Status Prepare() override {
    const std::array factors{plan_.p1.data, plan_.p2.data};
    if (plan_.slices == 0 || factors == factors_) return {};
    factors_ = factors;
    bounds_.emplace(plan_);
    expected_.resize(plan_.slice_size());
    return {};
  }

  std::int64_t Units() const override { return plan_.slices; }
  std::int64_t UnitOf(std::size_t output, std::int64_t index) const override {
    return index / PerSlice(output);
  }

  void Examine(std::int64_t slice, Comparison& comparison) override {
    if (slice >= in_use_ || !bounds_->Transform(slice)) {
      for (const std::size_t output : {kOut, kScale}) {
        comparison.Skipped(output, {slice * PerSlice(output), (slice + 1) * PerSlice(output)},
                           slice >= in_use_ ? Skip::kUndefined : Skip::kUnbounded);
      }
      return;
    }
    if (plan_.is_float4()) {
      for (std::int64_t block = 0; block < plan_.scale_bytes; ++block) {
        ExamineBlock(block, slice * plan_.scale_bytes + block, comparison);
      }
    } else {
      comparison.Within(kScale, slice, bounds_->Int4Scale(route_));
      bounds_->Int4Elements(route_, expected_);
    }
    comparison.Within(kOut, slice * plan_.slice_size(), expected_);
  }

  // Each element depends on its whole slice, so the product is shown in the place of x.
  std::vector<oracle::InputValue> InputsBehind(std::size_t output,
                                               std::int64_t index) const override {
    const std::span<const Interval> y = bounds_->y();
    const auto product = [&](std::int64_t i, std::string_view role) {
      return oracle::InputValue{"(P1 X P2)",
                                Unflatten(x_shape_, UnitOf(output, index) * std::ssize(y) + i),
                                y[i].low / 2 + y[i].high / 2, role};
    };
    const std::int64_t position = index % PerSlice(output);
    std::vector<oracle::InputValue> values;
    if (output == kOut) values.push_back(product(position, {}));
    const std::int64_t block = output == kOut ? position / FlatQuantPlan::kBlocksize : position;
    const Range scaled = plan_.is_float4() ? bounds_->Block(block) : Range{0, std::ssize(y)};
    if (scaled.begin == scaled.end) return values;  // the padding
    const auto peak = std::ranges::max_element(
        y.begin() + scaled.begin, y.begin() + scaled.end, {},
        [](const Interval& each) { return std::max(-each.low, each.high); });
    values.push_back(
        product(peak - y.begin(), plan_.is_float4() ? "the block's peak" : "the slice's peak"));
    return values;
  }

  Places PlacesOf(std::size_t output) const override {
    Places places{{{"slice", PerSlice(output), in_use_}}};
    if (plan_.is_float4()) {
      places.axes.push_back(
          (output == kOut ? MxElementPlaces : MxScalePlaces)(Layout()).axes.back());
    } else if (output == kOut) {
      places.axes.push_back({"row", plan_.columns, plan_.rows});
      places.axes.push_back({"column", 1, plan_.columns});
    }
    return places;
  }

  void TryMistakes(Diagnosis& diagnosis) override {
    TrySwappedNibbles(diagnosis, kOut);
    if (plan_.is_float4()) {
      TryRoundModes(diagnosis, plan_.mx.dtype, plan_.mx.mode);
      TryMxScaleMistakes(diagnosis, kScale, Layout(), plan_.mx);
    } else {
      TryInt4Mistakes(diagnosis);
    }
    TryFactors(diagnosis);
  }

 private:
  void TryInt4Mistakes(Diagnosis& diagnosis) {
    diagnosis.Try(plan_.attributes.clip_ratio, 1,
                  {Mistake::kClampIgnored, "clip_ratio is ignored"});
    TryRoundModes(diagnosis, DType::kInt4, route_.mode);
    if (diagnosis.Try(route_.single_rounding, true,
                      {Mistake::kSingleRounding,
                       "out is rounded straight from float32; it must go through float16"})) {
      return;
    }
    // A kernel with another rounding mode, such as a plain cast, often skips that step too.
    const Substitution<bool> meanwhile(route_.single_rounding, true);
    TryRoundModes(diagnosis, DType::kInt4, route_.mode);
  }

  std::int64_t PerSlice(std::size_t output) const {
    return output == kOut ? plan_.slice_size() : (plan_.is_float4() ? plan_.scale_bytes : 1);
  }

  MxLayout Layout() const {
    return {plan_.slices, plan_.slice_size(), 1, FlatQuantPlan::kBlocksize, plan_.scale_bytes / 2};
  }

  // Where two scale codes are admissible, the elements must fit the one that the candidate chose.
  void ExamineBlock(std::int64_t block, std::int64_t index, Comparison& comparison) {
    CodeRange codes = bounds_->Float4Scale(block);
    comparison.Within(kScale, index, codes);
    if (const Output& scales = outputs_[kScale]; scales.readable()) {
      const std::uint32_t chosen = scales.given.data()[index];
      if (codes.low <= chosen && chosen <= codes.high) codes = {chosen, chosen};
    }
    bounds_->Float4Elements(block, codes, expected_);
  }

  void TryFactors(Diagnosis& diagnosis) {
    const std::vector<std::uint8_t> p1 = Transposed(plan_.p1, plan_.rows);
    const std::vector<std::uint8_t> p2 = Transposed(plan_.p2, plan_.columns);
    const bool left = diagnosis.Try(plan_.p1.data, p1.data(),
                                    {Mistake::kFactorTransposed, "kronecker_p1 is transposed"});
    if (!plan_.has_p2()) return;
    const bool right = diagnosis.Try(plan_.p2.data, p2.data(),
                                     {Mistake::kFactorTransposed, "kronecker_p2 is transposed"});
    FlatQuantPlan changed = plan_;
    if (plan_.rows == plan_.columns) {
      std::swap(changed.p1, changed.p2);
      diagnosis.Try(
          plan_, changed,
          {Mistake::kFactorsSwapped, "kronecker_p1 and kronecker_p2 have changed places"});
    }
    if (left || right) return;  // then it would fit only because the other factor is symmetric
    changed.p1.data = p1.data();
    changed.p2.data = p2.data();
    diagnosis.Try(
        plan_, changed,
        {Mistake::kFactorTransposed, "kronecker_p1 and kronecker_p2 are both transposed"});
  }

  Shape x_shape_;
  FlatQuantPlan plan_;
  std::int64_t in_use_;
  flat::Int4Route route_;
  // Trials that leave the factors alone share the bounds, and so their last slice's products.
  std::array<const std::uint8_t*, 2> factors_ = {};
  std::optional<flat::SliceBounds> bounds_;
  std::vector<CodeRange> expected_;  // of one slice
};

}  // namespace
}  // namespace internal

oracle::Verdict oracle::CheckFlatQuant(const FlatQuantInputs& inputs,
                                       const FlatQuantAttributes& attributes,
                                       const FlatQuantOutputs<TensorView>& outputs,
                                       const CheckOptions& options) {
  return internal::Check<internal::FlatQuantOp, internal::FlatQuantJudge>(
      inputs, attributes, {outputs.out, outputs.quant_scale}, options);
}

}  // namespace lowbit
