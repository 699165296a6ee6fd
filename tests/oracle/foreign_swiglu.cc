#include <cfloat>

#include "ops/dequant_swiglu_quant/op.h"
#include "oracle/foreign_parts.h"

namespace lowbit::testing {
namespace {

using internal::MaxOrNaN;
using internal::MinOrNaN;
using internal::ReadAs;

class Swiglu {
 public:
  Swiglu(const TestCall& call, const Style& style)
      : call_(call),
        style_(style),
        width_(in_.x.shape()[1]),
        y_(Garbage({attributes_.dst_type, {in_.x.shape()[0], width_ / 2}})),
        scale_(Garbage({DType::kFloat32, {in_.x.shape()[0]}})) {}

  Outputs Run() {
    const bool grouped = in_.group_index.has_value();
    std::int64_t start = 0;
    for (group_ = 0; group_ < (grouped ? in_.group_index.num_elements() : 1); ++group_) {
      const std::int64_t entry =
          grouped ? ReadAs<std::int64_t>(in_.group_index.data(), group_) : in_.x.shape()[0];
      const std::int64_t end = Has(Bug::kRunningTotals) ? entry : start + entry;
      for (row_ = start; row_ < end; ++row_) QuantizeRow();
      start = end;
    }
    return MakeOutputs(std::move(y_), std::move(scale_));
  }

 private:
  bool Has(Bug bug) const { return style_.bug == bug; }

  // The intervals do not cover a reciprocal that leaves the normal range.
  float Divide(float dividend, float divisor) const {
    const bool multiply = style_.other_division && std::isnormal(1 / divisor);
    return multiply ? dividend * (1 / divisor) : dividend / divisor;
  }

  float Exp(float z) const {
    const auto power = static_cast<float>(std::exp(static_cast<double>(z)));
    const float off = FloatFromBits(BitsOf(power) + style_.exp_ulps);
    return std::isnormal(power) && std::isnormal(off) ? off : power;
  }

  float Parameter(const TensorView& parameter, std::int64_t column) const {
    return Load(parameter, group_ * parameter.shape().back() + column);
  }

  float Dequantized(std::int64_t column) const {
    float value = Load(in_.x, row_ * width_ + column);
    if (in_.x.dtype() != DType::kInt32) return value;
    value *= Parameter(in_.weight_scale, column);
    const bool stale = Has(Bug::kStaleRowScale) && row_ % 8 == 7;
    if (in_.activation_scale.has_value())
      value *= Load(in_.activation_scale, row_ - (stale ? 1 : 0));
    return in_.bias.has_value() && !Has(Bug::kNoBias) ? value + Parameter(in_.bias, column) : value;
  }

  float Activated(std::int64_t k) const {
    const SwigluMode mode = Has(Bug::kPlainMode) ? SwigluMode::kPlain : attributes_.swiglu_mode;
    const bool interleaved = mode == SwigluMode::kInterleaved;
    float a = Dequantized(interleaved ? 2 * k : k);
    float b = Dequantized(interleaved ? 2 * k + 1 : width_ / 2 + k);
    if (!interleaved && attributes_.activate_left == Has(Bug::kOtherHalf)) std::swap(a, b);
    const float limit =
        Has(Bug::kNoClamp) || mode == SwigluMode::kPlain ? INFINITY : attributes_.clamp_limit;
    b = MaxOrNaN(MinOrNaN(b, limit), -limit);
    if (interleaved || mode == SwigluMode::kClamped) {
      a = MinOrNaN(a, limit);
      return Divide(a, 1 + Exp(a * -attributes_.glu_alpha)) * (b + attributes_.glu_bias);
    }
    const float power =
        Has(Bug::kHalfSigmoid) ? internal::RoundedTo(DType::kFloat16, Exp(-a)) : Exp(-a);
    return MinOrNaN(Divide(a, 1 + power), limit) * b;
  }

  void Static(std::vector<float>& t) const {
    for (std::int64_t k = 0; k < std::ssize(t); ++k) {
      const float scale = in_.quant_scale.has_value() ? Parameter(in_.quant_scale, k) : 1;
      const float offset = in_.quant_offset.has_value() ? Parameter(in_.quant_offset, k) : 0;
      t[k] = Has(Bug::kMultiplies) ? t[k] * scale : Divide(t[k], scale);
      t[k] += Has(Bug::kOffsetSubtracted) ? -offset : offset;
    }
  }

  void Dynamic(std::vector<float>& t) {
    for (std::int64_t k = 0; in_.quant_scale.has_value() && k < std::ssize(t); ++k) {
      t[k] *= Parameter(in_.quant_scale, k);
    }
    float scale = Divide(PeakOf(t), LargestValue(y_.dtype()));
    if (Has(Bug::kFlushesSubnormals) && scale < FLT_MIN) scale = 0;
    internal::WriteAs(scale_.data(), row_, scale);
    for (float& value : t) value = Divide(value, scale);
  }

  void QuantizeRow() {
    std::vector<float> t(width_ / 2);
    for (std::int64_t k = 0; k < std::ssize(t); ++k) t[k] = Activated(k);
    attributes_.quant_mode == QuantMode::kStatic ? Static(t) : Dynamic(t);
    const bool twice = BitWidth(y_.dtype()) == 4 && !Has(Bug::kRoundsOnce);
    for (std::int64_t k = 0; k < std::ssize(t); ++k) {
      Store(y_, row_ * std::ssize(t) + k,
            twice ? internal::RoundedTo(DType::kBFloat16, t[k]) : t[k], attributes_.round_mode,
            /*saturate=*/true, style_.bug);
    }
  }

  const Arguments<internal::DequantSwigluQuantOp> call_;
  const DequantSwigluQuantInputs& in_ = call_.inputs;
  const DequantSwigluQuantAttributes& attributes_ = call_.attributes;
  Style style_;
  std::int64_t width_;
  Tensor y_;
  Tensor scale_;
  std::int64_t group_ = 0;
  std::int64_t row_ = 0;
};

}  // namespace

Outputs ForeignSwiglu(const TestCall& call, const Style& style) {
  return Swiglu(call, style).Run();
}

}  // namespace lowbit::testing
