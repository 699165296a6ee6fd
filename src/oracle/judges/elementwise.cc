// The judges of Cast, AntiMxQuant and AntiQuantize, where each element stands alone.
#include <algorithm>

#include "core/elements.h"
#include "ops/anti_mx_quant/op.h"
#include "ops/anti_quantize/op.h"
#include "ops/cast/op.h"
#include "oracle/check.h"
#include "oracle/comparison.h"
#include "oracle/mistakes.h"

namespace lowbit {
namespace internal {
namespace {

using oracle::InputValue;

template <class Op>
class ElementwiseJudge : public Judge {
 public:
  explicit ElementwiseJudge(const Call<Op>& call)
      : Judge(call.outputs),
        inputs_(call.inputs),
        plan_(call.plan),
        count_(plan_.outputs[0].shape.num_elements()),
        expected_(RoomFor(plan_.outputs[0])) {}

  std::int64_t Units() const final { return DivideUp(count_, kUnit); }
  std::int64_t UnitOf(std::size_t /*output*/, std::int64_t index) const final {
    return index / kUnit;
  }

  void Examine(std::int64_t unit, Comparison& comparison) final {
    const Range elements{unit * kUnit, std::min((unit + 1) * kUnit, count_)};
    Compute(elements, expected_.get());
    comparison.Exact(0, elements, expected_.get());
  }

 protected:
  virtual void Compute(Range elements, std::uint8_t* output) const = 0;

  const typename Op::Inputs& inputs_;
  typename Op::Plan plan_;

 private:
  static constexpr std::int64_t kUnit = 256;  // fills whole bytes of every type

  std::int64_t count_;
  std::unique_ptr<std::uint8_t[]> expected_;
};

class CastJudge final : public ElementwiseJudge<CastOp> {
 public:
  using ElementwiseJudge::ElementwiseJudge;

  std::vector<InputValue> InputsBehind(std::size_t /*output*/, std::int64_t index) const override {
    return {InputAt("x", inputs_.x, index)};
  }

  void TryMistakes(Diagnosis& diagnosis) override {
    TrySwappedNibbles(diagnosis, 0);
    TrySwappedNibbles(diagnosis, "x", plan_.x);
    TryMisreadScaleCodes(diagnosis, plan_.x);
    TryEncodings(diagnosis, plan_.y);
  }

 private:
  void Compute(Range elements, std::uint8_t* y) const override {
    CastReference(plan_, elements, y);
  }
};

class AntiMxQuantJudge final : public ElementwiseJudge<AntiMxQuantOp> {
 public:
  using ElementwiseJudge::ElementwiseJudge;

  std::vector<InputValue> InputsBehind(std::size_t /*output*/, std::int64_t index) const override {
    return {InputAt("x", inputs_.x, index),
            InputAt("mxscale", inputs_.mxscale, plan_.layout.ScaleIndexOfElement(index))};
  }

  Places PlacesOf(std::size_t /*output*/) const override { return MxElementPlaces(plan_.layout); }

  void TryMistakes(Diagnosis& diagnosis) override {
    TrySwappedNibbles(diagnosis, "x", plan_.x);
    TryMisreadScaleCodes(diagnosis, plan_.mxscale);
    TryMisreadScaleLayouts(diagnosis, plan_.layout, plan_.mxscale);
    TryEncodings(diagnosis, plan_.y);
  }

 private:
  void Compute(Range elements, std::uint8_t* y) const override {
    AntiMxQuantReference(plan_, elements, y);
  }
};

class AntiQuantizeJudge final : public ElementwiseJudge<AntiQuantizeOp> {
 public:
  using ElementwiseJudge::ElementwiseJudge;

  std::vector<InputValue> InputsBehind(std::size_t /*output*/, std::int64_t index) const override {
    const std::int64_t parameter = plan_.ParameterOf(index);
    std::vector<InputValue> values = {InputAt("src", inputs_.src, index),
                                      InputAt("scale", inputs_.scale, parameter)};
    if (inputs_.offset.has_value()) values.push_back(InputAt("offset", inputs_.offset, parameter));
    return values;
  }

  Places PlacesOf(std::size_t output) const override {
    Places places = Judge::PlacesOf(output);
    const auto cut = [](Places::Axis& axis, std::int64_t group) {
      if (group > 1) axis.last_block = LastBlock(axis.length, group);
    };
    if (places.axes.size() == 2) cut(places.axes.front(), plan_.group_rows);
    cut(places.axes.back(), plan_.group_columns);
    return places;
  }

  void TryMistakes(Diagnosis& diagnosis) override {
    TrySwappedNibbles(diagnosis, "src", plan_.src);
    TryMisreadScaleCodes(diagnosis, plan_.scale);
    TryEncodings(diagnosis, plan_.dst);
    if (plan_.offset.count == 0) return;
    TrySubtracted(diagnosis, "offset", plan_.offset);
    TryIgnored(diagnosis, "offset", plan_.offset);
    diagnosis.Try(wrong_formula_, OffsetAfterScale,
                  {Mistake::kOffsetAfterScale,
                   "offset is added after the multiplication; it must be added before"});
    diagnosis.Try(wrong_formula_, SumInOutputType,
                  {Mistake::kNarrowArithmetic,
                   Format("src + offset is rounded to {}, as in AscendAntiQuant; it must stay in "
                          "float32",
                          plan_.dst.dtype)});
  }

 private:
  using Formula = float (*)(float src, float offset, float scale, DType dtype);

  static float OffsetAfterScale(float src, float offset, float scale, DType /*dtype*/) {
    return src * scale + offset;
  }
  static float SumInOutputType(float src, float offset, float scale, DType dtype) {
    return RoundedTo(dtype, src + offset) * scale;
  }

  void Compute(Range elements, std::uint8_t* dst) const override {
    if (wrong_formula_ == nullptr) return AntiQuantizeReference(plan_, elements, dst);
    for (std::int64_t i = elements.begin; i < elements.end; ++i) {
      const std::int64_t parameter = plan_.ParameterOf(i);
      WriteFloat(dst, plan_.dst, i,
                 wrong_formula_(ReadFloat(plan_.src, i), ReadFloat(plan_.offset, parameter),
                                ReadFloat(plan_.scale, parameter), plan_.dst.dtype));
    }
  }

  Formula wrong_formula_ = nullptr;
};

}  // namespace
}  // namespace internal

namespace oracle {

Verdict CheckCast(const TensorView& x, const CastAttributes& attributes, const TensorView& y,
                  const CheckOptions& options) {
  return internal::Check<internal::CastOp, internal::CastJudge>({x}, attributes, {y}, options);
}

Verdict CheckAntiMxQuant(const AntiMxQuantInputs& inputs, const AntiMxQuantAttributes& attributes,
                         const TensorView& y, const CheckOptions& options) {
  return internal::Check<internal::AntiMxQuantOp, internal::AntiMxQuantJudge>(inputs, attributes,
                                                                              {y}, options);
}

Verdict CheckAntiQuantize(const AntiQuantizeInputs& inputs,
                          const AntiQuantizeAttributes& attributes, const TensorView& dst,
                          const CheckOptions& options) {
  return internal::Check<internal::AntiQuantizeOp, internal::AntiQuantizeJudge>(inputs, attributes,
                                                                                {dst}, options);
}

}  // namespace oracle
}  // namespace lowbit
