#include "ops/flat_quant/bounds.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/dynamic_mx_quant/block_reference.h"
#include "ops/flat_quant/steps.h"

namespace lowbit::internal::flat {
namespace {

// c = a * b, where b and c have `columns` columns and b has `depth` rows.
void Multiply(const std::vector<double>& a, const std::vector<double>& b, std::int64_t depth,
              std::int64_t columns, std::vector<double>& c) {
  const std::int64_t rows = std::ssize(a) / depth;
  c.assign(rows * columns, 0);
  for (std::int64_t i = 0; i < rows; ++i) {
    double* sums = &c[i * columns];
    const double* left = &a[i * depth];
    std::int64_t l = 0;
    // Four terms at a time, or loading and storing the sums would take most of the time.
    for (; l + 4 <= depth; l += 4) {
      const double* right = &b[l * columns];
      const double f[] = {left[l], left[l + 1], left[l + 2], left[l + 3]};
      for (std::int64_t j = 0; j < columns; ++j) {
        sums[j] += (f[0] * right[j] + f[1] * right[columns + j]) +
                   (f[2] * right[2 * columns + j] + f[3] * right[3 * columns + j]);
      }
    }
    for (; l < depth; ++l) {
      for (std::int64_t j = 0; j < columns; ++j) sums[j] += left[l] * b[l * columns + j];
    }
  }
}

// Whether no float32 sum of terms with these total magnitudes can overflow. False for NaN.
bool AllSafe(const std::vector<double>& magnitudes) {
  return std::ranges::all_of(magnitudes, [](double total) { return total < 0x1p127; });
}

// Where a sum of `terms` terms may end up, in any order and after its rounding to `dtype`. The
// exact sum lies within `radius` of `centre`.
Interval RoundedSum(double centre, double radius, std::int64_t terms, double total_magnitude,
                    DType dtype) {
  const double error = total_magnitude == 0 ? 0 : terms * (total_magnitude * 0x1p-24 + 0x1p-149);
  return {RoundedTo(dtype, static_cast<float>(centre - radius - error)),
          RoundedTo(dtype, static_cast<float>(centre + radius + error))};
}

float DivisionScale(float peak, float clip_ratio) { return peak * (clip_ratio / 7); }

std::uint32_t ToInt4(const Int4Route& route, float scaled) {
  if (!route.single_rounding) return Int4Code(scaled, 1, route.mode);
  return Encode({DType::kInt4, route.mode, /*saturate=*/true}, scaled);
}

}  // namespace

SliceBounds::SliceBounds(const FlatQuantPlan& plan) : plan_(plan), y_(plan.slice_size()) {
  Read(plan.p1, 0, plan.p1.count, p1_);
  Read(plan.p2, 0, plan.p2.count, p2_);
}

void SliceBounds::Read(const Elements& elements, std::int64_t first, std::int64_t count,
                       Operand& into) {
  into.values.resize(count);
  into.magnitudes.resize(count);
  for (std::int64_t i = 0; i < count; ++i) {
    into.values[i] = ReadFloat(elements, first + i);
    into.magnitudes[i] = std::abs(into.values[i]);
  }
}

bool SliceBounds::Transform(std::int64_t slice) {
  if (std::exchange(transformed_, std::nullopt) != slice) {
    const std::int64_t size = plan_.slice_size();
    Read(plan_.x, slice * size, size, slice_);
    radii_.assign(size, 0);
    if ((plan_.has_p2() && !MultiplyRight()) || !MultiplyLeft()) return false;
    peak_ = Peak({0, size});
  }
  transformed_ = slice;
  return true;
}

bool SliceBounds::MultiplyRight() {
  const std::int64_t n = plan_.columns;
  Multiply(slice_.magnitudes, p2_.magnitudes, n, n, sums_.magnitudes);
  if (!AllSafe(sums_.magnitudes)) return false;
  Multiply(slice_.values, p2_.values, n, n, sums_.values);
  for (std::int64_t i = 0; i < plan_.slice_size(); ++i) {
    const Interval t = RoundedSum(sums_.values[i], 0, n, sums_.magnitudes[i], plan_.x.dtype);
    slice_.values[i] = (static_cast<double>(t.high) + t.low) / 2;
    radii_[i] = (static_cast<double>(t.high) - t.low) / 2;
    slice_.magnitudes[i] = std::max(std::abs(t.low), std::abs(t.high));
  }
  return true;
}

// p * [t - r, t + r] is [p * t - |p| * r, p * t + |p| * r], so the ends are plain products too.
bool SliceBounds::MultiplyLeft() {
  const std::int64_t m = plan_.rows;
  Multiply(p1_.magnitudes, slice_.magnitudes, m, plan_.columns, sums_.magnitudes);
  if (!AllSafe(sums_.magnitudes)) return false;
  Multiply(p1_.values, slice_.values, m, plan_.columns, sums_.values);
  Multiply(p1_.magnitudes, radii_, m, plan_.columns, sum_radii_);
  for (std::int64_t i = 0; i < plan_.slice_size(); ++i) {
    y_[i] = RoundedSum(sums_.values[i], sum_radii_[i], m, sums_.magnitudes[i], plan_.y_type());
  }
  return true;
}

Interval SliceBounds::Peak(Range elements) const {
  Interval peak{0, 0};
  for (std::int64_t i = elements.begin; i < elements.end; ++i) {
    peak.low = std::max({peak.low, y_[i].low, -y_[i].high});
    peak.high = std::max({peak.high, -y_[i].low, y_[i].high});
  }
  return peak;
}

CodeRange SliceBounds::Int4Scale(const Int4Route& route) const {
  const float clip_ratio = plan_.attributes.clip_ratio;
  Interval scale;
  for (const float peak : {peak_.low, peak_.high}) {
    scale.Include(Scale(peak, clip_ratio));
    if (route.or_by_division) scale.Include(DivisionScale(peak, clip_ratio));
  }
  return {BitsOf(scale.low), BitsOf(scale.high)};
}

void SliceBounds::Int4Elements(const Int4Route& route, std::span<CodeRange> out) const {
  constexpr float kLeastFloat16 = 0x1p-24F;  // a smaller peak is 0, and then so is every element
  const float clip_ratio = plan_.attributes.clip_ratio;
  const float peaks[] = {std::max(peak_.low, kLeastFloat16), std::max(peak_.high, kLeastFloat16)};
  const float gains[] = {Gain(peaks[0], clip_ratio), Gain(peaks[1], clip_ratio)};
  for (std::size_t i = 0; i < out.size(); ++i) {
    Interval scaled;
    for (const float y : {y_[i].low, y_[i].high}) {
      for (const float gain : gains) scaled.Include(y * gain);
      if (!route.or_by_division) continue;
      for (const float peak : peaks) scaled.Include(y / DivisionScale(peak, clip_ratio));
    }
    out[i] = {ToInt4(route, scaled.low), ToInt4(route, scaled.high)};
  }
}

Range SliceBounds::Block(std::int64_t block) const {
  const std::int64_t first = block * FlatQuantPlan::kBlocksize;
  return {first, std::clamp(plan_.slice_size(), first, first + FlatQuantPlan::kBlocksize)};
}

CodeRange SliceBounds::Float4Scale(std::int64_t block) const {
  const Interval peak = Peak(Block(block));
  return {MxScaleCode(plan_.mx.rule, peak.low), MxScaleCode(plan_.mx.rule, peak.high)};
}

void SliceBounds::Float4Elements(std::int64_t block, CodeRange scale,
                                 std::span<CodeRange> out) const {
  const Range elements = Block(block);
  const Interval peak = Peak(elements);
  // Under the code 0, the peak decides whether the block is flushed.
  Interval multiplier;
  for (const std::uint32_t code : {scale.low, scale.high}) {
    multiplier.Include(MxMultiplier(plan_.mx.rule, code, peak.low));
    multiplier.Include(MxMultiplier(plan_.mx.rule, code, peak.high));
  }
  for (std::int64_t i = elements.begin; i < elements.end; ++i) {
    const auto [low, high] = y_[i];
    out[i] = {
        MxElementCode(plan_.mx, plan_.y_type(), low, low < 0 ? multiplier.high : multiplier.low),
        MxElementCode(plan_.mx, plan_.y_type(), high, high < 0 ? multiplier.low : multiplier.high)};
  }
}

}  // namespace lowbit::internal::flat
