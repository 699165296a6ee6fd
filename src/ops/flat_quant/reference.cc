#include <algorithm>
#include <cmath>

#include "ops/dynamic_mx_quant/block_reference.h"
#include "ops/flat_quant/steps.h"

namespace lowbit::internal {
namespace {

using Plan = FlatQuantPlan;

void Read(const Elements& elements, std::int64_t first, std::int64_t count, float* values) {
  for (std::int64_t i = 0; i < count; ++i) values[i] = ReadFloat(elements, first + i);
}

// c = a * b, rounded to `dtype`. Each sum starts from +0 and takes its terms in ascending order.
void Multiply(const float* a, const float* b, std::int64_t rows, std::int64_t depth,
              std::int64_t columns, DType dtype, float* c) {
  for (std::int64_t i = 0; i < rows; ++i) {
    float* sums = c + i * columns;
    std::fill_n(sums, columns, 0.0F);
    for (std::int64_t l = 0; l < depth; ++l) {
      for (std::int64_t j = 0; j < columns; ++j) sums[j] += a[i * depth + l] * b[l * columns + j];
    }
    for (std::int64_t j = 0; j < columns; ++j) sums[j] = RoundedTo(dtype, sums[j]);
  }
}

void QuantizeToInt4(const Plan& plan, const float* y, std::uint8_t* out, std::uint8_t* scale) {
  float peak = 0;
  for (std::int64_t i = 0; i < plan.slice_size(); ++i) peak = MaxOrNaN(peak, std::abs(y[i]));
  WriteFloat(scale, {}, 0, flat::Scale(peak, plan.attributes.clip_ratio));
  const float gain = flat::Gain(peak, plan.attributes.clip_ratio);
  for (std::int64_t i = 0; i < plan.slice_size(); ++i) {
    WriteCode(out, DType::kInt4, i, flat::Int4Code(y[i], gain));
  }
}

void QuantizeToFloat4(const Plan& plan, const float* y, std::uint8_t* out, std::uint8_t* scales) {
  scales[plan.scale_bytes - 1] = 0;  // spare if the number of blocks is odd
  for (std::int64_t first = 0; first < plan.slice_size(); first += Plan::kBlocksize) {
    const std::int64_t count = std::min(Plan::kBlocksize, plan.slice_size() - first);
    std::uint8_t block[Plan::kBlocksize * sizeof(BFloat16)];
    for (std::int64_t i = 0; i < count; ++i) WriteFloat(block, {DType::kBFloat16}, i, y[first + i]);
    scales[first / Plan::kBlocksize] =
        QuantizeMxBlock(plan.mx, {block, DType::kBFloat16, count}, 0, 1, count, out + first / 2);
  }
}

}  // namespace

std::int64_t FlatQuantReferenceBytes(const Plan& plan) {
  return BytesOf(plan.p1.count + plan.p2.count + 2 * plan.slice_size(), 32);
}

void FlatQuantReference(const Plan& plan, Range slices, std::uint8_t* memory, std::uint8_t* out,
                        std::uint8_t* quant_scale) {
  const std::int64_t size = plan.slice_size();
  auto* p1 = reinterpret_cast<float*>(memory);
  float* p2 = p1 + plan.p1.count;
  float* t = p2 + plan.p2.count;
  float* y = t + size;
  float* x = plan.has_p2() ? y : t;  // it is not needed once t is known
  Read(plan.p1, 0, plan.p1.count, p1);
  Read(plan.p2, 0, plan.p2.count, p2);
  const auto quantize = plan.is_float4() ? QuantizeToFloat4 : QuantizeToInt4;
  for (std::int64_t k = slices.begin; k < slices.end; ++k) {
    Read(plan.x, k * size, size, x);
    if (plan.has_p2()) Multiply(x, p2, plan.rows, plan.columns, plan.columns, plan.x.dtype, t);
    Multiply(p1, t, plan.rows, plan.rows, plan.columns, plan.y_type(), y);
    quantize(plan, y, out + k * size / 2, quant_scale + k * plan.scale_bytes);
  }
}

}  // namespace lowbit::internal
