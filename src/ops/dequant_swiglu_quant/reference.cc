#include <cmath>

#include "ops/dequant_swiglu_quant/steps.h"

namespace lowbit::internal {
namespace {

using Plan = DequantSwigluQuantPlan;

float Activate(const Plan& plan, std::int64_t group, const SwigluOperands& operands,
               std::int64_t k) {
  const auto [a, z] = swiglu::GateArgumentsOf(
      plan.attributes, swiglu::Dequantize(plan, group, operands.activated, k));
  const float gate = a / (1 + static_cast<float>(std::exp(static_cast<double>(z))));
  return swiglu::Combine(plan.attributes, gate,
                         swiglu::Dequantize(plan, group, operands.linear, k));
}

void Write(const Plan& plan, std::int64_t row, std::int64_t k, float t, std::uint8_t* y) {
  WriteCode(y, plan.attributes.dst_type, row * plan.y_columns + k,
            swiglu::Convert(plan.attributes, t));
}

// Each returns the row's scale.
float StaticRow(const Plan& plan, std::int64_t group, std::int64_t row, std::uint8_t* y) {
  const SwigluOperands operands = plan.OperandsOf(row);
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    float t = Activate(plan, group, operands, k);
    if (plan.quant_scale.present()) t /= swiglu::ValueOf(plan.quant_scale, group, row, k);
    if (plan.quant_offset.present()) t += swiglu::ValueOf(plan.quant_offset, group, row, k);
    Write(plan, row, k, t, y);
  }
  return 0;
}

float DynamicRow(const Plan& plan, std::int64_t group, std::int64_t row, float* u,
                 std::uint8_t* y) {
  const SwigluOperands operands = plan.OperandsOf(row);
  float peak = 0;
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    u[k] = Activate(plan, group, operands, k);
    if (plan.quant_scale.present()) u[k] *= swiglu::ValueOf(plan.quant_scale, group, row, k);
    peak = MaxOrNaN(peak, std::abs(u[k]));
  }
  const float scale = peak / plan.largest_value;
  for (std::int64_t k = 0; k < plan.y_columns; ++k) Write(plan, row, k, u[k] / scale, y);
  return scale;
}

}  // namespace

void DequantSwigluQuantReference(const Plan& plan, const SwigluRows& work, float* row_buffer,
                                 std::uint8_t* y, std::uint8_t* scale) {
  const bool dynamic = plan.attributes.quant_mode == QuantMode::kDynamic;
  for (std::int64_t row = work.rows.begin; row < work.rows.end; ++row) {
    WriteFloat(scale, {}, row,
               dynamic ? DynamicRow(plan, work.group, row, row_buffer, y)
                       : StaticRow(plan, work.group, row, y));
  }
}

}  // namespace lowbit::internal
