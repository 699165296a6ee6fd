#include <cfloat>
#include <numeric>

#include "ops/flat_quant/op.h"
#include "oracle/foreign_parts.h"

namespace lowbit::testing {
namespace {

using internal::RoundedTo;
using Floats = std::vector<float>;

float Sum(std::span<const float> terms, Summation order) {
  const std::size_t count = terms.size();
  if (order == Summation::kDescending) return std::accumulate(terms.rbegin(), terms.rend(), 0.0F);
  if (order == Summation::kPairwise && count > 1) {
    return Sum(terms.first(count / 2), order) + Sum(terms.subspan(count / 2), order);
  }
  if (order == Summation::kEightLanes) {
    float lanes[8] = {};
    for (std::size_t i = 0; i < count; ++i) lanes[i % 8] += terms[i];
    return Sum(lanes, Summation::kPairwise);
  }
  if (order == Summation::kWideBlocks && count > 16) {  // as a matrix unit might
    const double block = std::accumulate(terms.end() - 16, terms.end(), 0.0);
    return static_cast<float>(Sum(terms.first(count - 16), order) + block);
  }
  return std::accumulate(terms.begin(), terms.end(), 0.0F);
}

Floats Product(std::span<const float> a, std::span<const float> b, std::size_t depth,
               Summation order, DType dtype) {
  const std::size_t columns = b.size() / depth;
  Floats c(a.size() / depth * columns);
  Floats terms(depth);
  for (std::size_t n = 0; n < c.size(); ++n) {
    const std::size_t i = n / columns;
    const std::size_t j = n % columns;
    for (std::size_t l = 0; l < depth; ++l) terms[l] = a[i * depth + l] * b[l * columns + j];
    c[n] = RoundedTo(dtype, Sum(terms, order));
  }
  return c;
}

Floats Factor(const TensorView& factor, bool transposed) {
  Floats values(factor.num_elements());
  for (std::int64_t n = 0; n < std::ssize(values); ++n) {
    const std::int64_t order = factor.shape()[0];
    values[n] = Load(factor, transposed ? n % order * order + n / order : n);
  }
  return values;
}

void ToInt4(const Floats& y, std::int64_t slice, float clip, bool divide, Bug bug,
            Outputs& outputs) {
  const float peak = PeakOf(y);
  const float scale = divide ? peak * (clip / 7) : peak * clip / 7;
  const float gain = peak == 0 ? 7 : 7 / clip / peak;
  internal::WriteAs(outputs[1].data(), slice, scale);
  for (std::int64_t i = 0; i < std::ssize(y); ++i) {
    const float scaled = divide ? y[i] / scale : y[i] * gain;
    const bool once = bug == Bug::kRoundsOnce || bug == Bug::kTruncates;
    Store(outputs[0], slice * std::ssize(y) + i, once ? scaled : RoundedTo(DType::kFloat16, scaled),
          RoundMode::kRint, /*saturate=*/true, bug);
  }
}

// For `dst_type_max` 0 or 6.
void ToFloat4(const Floats& y, std::int64_t slice, bool round_up, Bug bug, Outputs& outputs) {
  const std::int64_t stored = 2 * internal::DivideUp(std::ssize(y), 64);
  std::uint8_t* codes = outputs[1].data() + slice * stored;
  codes[stored - 1] = 0;
  for (std::size_t first = 0; first < y.size(); first += 32) {
    const auto block = std::span(y).subspan(first, std::min<std::size_t>(32, y.size() - first));
    const float peak = PeakOf(block);
    if (!std::isfinite(peak)) continue;  // the slice cannot be judged
    const int code = ScaleCode(peak, DType::kFloat4E2M1, round_up, bug);
    codes[first / 32] = code;
    for (std::size_t i = 0; i < block.size(); ++i) {
      Store(outputs[0], slice * y.size() + first + i,
            peak < FLT_MIN ? 0 : std::ldexp(block[i], 127 - code), RoundMode::kRint,
            /*saturate=*/true, bug);
    }
  }
}

}  // namespace

Outputs ForeignFlatQuant(const TestCall& call, const Style& style) {
  const auto [inputs, attributes] = Arguments<internal::FlatQuantOp>(call);
  const Shape& shape = inputs.x.shape();
  const bool float4 = attributes.dst_dtype == DType::kFloat4E2M1;
  Outputs outputs = MakeOutputs(Garbage({float4 ? DType::kFloat4E2M1 : DType::kInt4, shape}),
                                Garbage(FlatQuantSpecs(inputs, attributes)->quant_scale));
  const Floats x = ValuesOf(inputs.x);
  const Floats p1 = Factor(inputs.kronecker_p1, style.bug == Bug::kLeftTransposed);
  const Floats p2 = Factor(inputs.kronecker_p2, style.bug == Bug::kRightTransposed);
  const DType t_type = style.bug == Bug::kWideIntermediate ? DType::kFloat32 : inputs.x.dtype();
  const std::int64_t size = shape[1] * shape[2];
  const std::int64_t slices = inputs.group_list.has_value()
                                  ? internal::ReadAs<std::int64_t>(inputs.group_list.data(), 0)
                                  : shape[0];
  for (std::int64_t k = 0; k < slices; ++k) {
    Floats t(x.begin() + k * size, x.begin() + (k + 1) * size);
    if (!p2.empty()) t = Product(t, p2, shape[2], style.summation, t_type);
    const Floats y =
        Product(p1, t, shape[1], style.summation, float4 ? DType::kBFloat16 : DType::kFloat16);
    if (float4) {
      ToFloat4(y, k, attributes.dst_type_max != 0, style.bug, outputs);
    } else {
      const bool divide = style.other_division && shape[1] == 1 && shape[2] % 8 == 0;
      ToInt4(y, k, style.bug == Bug::kNoClip ? 1 : attributes.clip_ratio, divide, style.bug,
             outputs);
    }
  }
  return outputs;
}

}  // namespace lowbit::testing
