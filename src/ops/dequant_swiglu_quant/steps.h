// The arithmetic of docs/dequant_swiglu_quant.md for one element. The reference and the
// admissible bounds are both made of these steps.
#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_STEPS_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_STEPS_H_

#include "core/elements.h"
#include "ops/dequant_swiglu_quant/plan.h"

namespace lowbit::internal::swiglu {

inline float ValueOf(const SwigluParameter& parameter, std::int64_t group, std::int64_t row,
                     std::int64_t column) {
  return ReadFloat(parameter.values, parameter.IndexOf(group, row, column));
}

// The operand of column `k` of y.
inline float Dequantize(const DequantSwigluQuantPlan& plan, std::int64_t group,
                        const SwigluOperand& operand, std::int64_t k) {
  const std::int64_t row = operand.row;
  const std::int64_t column = operand.column + k * operand.step;
  const std::int64_t index = row * plan.x_columns + column;
  if (plan.x.dtype != DType::kInt32) return ReadFloat(plan.x, index);

  const bool integer_bias = plan.bias.present() && plan.bias.values.dtype == DType::kInt32;
  auto sum = ReadAs<std::uint32_t>(plan.x.data, index);  // unsigned, so that it wraps
  if (integer_bias) {
    sum += ReadAs<std::uint32_t>(plan.bias.values.data, plan.bias.IndexOf(group, row, column));
  }
  auto value = static_cast<float>(static_cast<std::int32_t>(sum));
  value *= ValueOf(plan.weight_scale, group, row, column);
  if (plan.activation_scale.present()) value *= ValueOf(plan.activation_scale, group, row, column);
  if (plan.bias.present() && !integer_bias) value += ValueOf(plan.bias, group, row, column);
  return value;
}

// The gate is a / (1 + exp(z)).
struct GateArguments {
  float a;
  float z;
};

inline GateArguments GateArgumentsOf(const DequantSwigluQuantAttributes& attributes, float a) {
  const SwigluMode mode = attributes.swiglu_mode;
  if (mode == SwigluMode::kPlain || mode == SwigluMode::kClampedGate) return {a, -a};
  a = MinOrNaN(a, attributes.clamp_limit);
  return {a, a * -attributes.glu_alpha};
}

// The result `s`, from the gate and the linear operand.
inline float Combine(const DequantSwigluQuantAttributes& attributes, float gate, float b) {
  if (attributes.swiglu_mode == SwigluMode::kPlain) return gate * b;
  const float limit = attributes.clamp_limit;
  const float clipped = MaxOrNaN(MinOrNaN(b, limit), -limit);
  if (attributes.swiglu_mode == SwigluMode::kClampedGate) return MinOrNaN(gate, limit) * clipped;
  return gate * (clipped + attributes.glu_bias);
}

// The code of `t`. The device reaches the 4-bit types through bfloat16.
inline std::uint32_t Convert(const DequantSwigluQuantAttributes& attributes, float t) {
  if (BitWidth(attributes.dst_type) == 4) t = RoundedTo(DType::kBFloat16, t);
  return Encode({.dtype = attributes.dst_type, .mode = attributes.round_mode, .saturate = true}, t);
}

}  // namespace lowbit::internal::swiglu

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_STEPS_H_
