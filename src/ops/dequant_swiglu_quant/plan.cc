#include <cmath>

#include "ops/dequant_swiglu_quant/groups.h"
#include "ops/dequant_swiglu_quant/op.h"

namespace lowbit::internal {
namespace {

using Inputs = DequantSwigluQuantInputs;
using Plan = DequantSwigluQuantPlan;

Status CheckAttributes(const DequantSwigluQuantAttributes& attributes) {
  const DType dtype = attributes.dst_type;
  const SwigluMode mode = attributes.swiglu_mode;
  LOWBIT_TRY(RequireKnown("quant_mode", attributes.quant_mode));
  LOWBIT_TRY(RequireKnown("swiglu_mode", mode));
  LOWBIT_TRY(RequireOneOf("dst_type", dtype,
                          {DType::kInt8, DType::kHiFloat8, DType::kFloat8E5M2, DType::kFloat8E4M3FN,
                           DType::kFloat4E2M1, DType::kFloat4E1M2}));
  LOWBIT_TRY(
      BitWidth(dtype) == 4
          ? RequireOneOf("round_mode", attributes.round_mode, kFiveRoundModes, dtype)
          : RequireOneOf("round_mode", attributes.round_mode, {DefaultRoundMode(dtype)}, dtype));
  if (mode == SwigluMode::kPlain) return {};
  LOWBIT_REQUIRE(std::isfinite(attributes.clamp_limit) && attributes.clamp_limit > 0,
                 "clamp_limit is {}; it must be finite and above 0", attributes.clamp_limit);
  if (mode == SwigluMode::kClampedGate) return {};
  LOWBIT_REQUIRE(std::isfinite(attributes.glu_alpha), "glu_alpha is {}; it must be finite",
                 attributes.glu_alpha);
  LOWBIT_REQUIRE(std::isfinite(attributes.glu_bias), "glu_bias is {}; it must be finite",
                 attributes.glu_bias);
  return {};
}

Status PlanShapes(const Shape& shape, Plan& plan) {
  LOWBIT_REQUIRE(shape.rank() >= 2, "x has rank {}; it must be from 2 to {}", shape.rank(),
                 Shape::kMaxRank);
  LOWBIT_REQUIRE(shape.back() > 0, "x has shape {}; its last dimension cannot be 0", shape);
  AxisSplit split;
  LOWBIT_TRY(SplitAtAxis(shape, "activate_dim", plan.attributes.activate_dim, split));
  LOWBIT_REQUIRE(split.length % 2 == 0, "x has shape {}; axis {} is halved, so it must be even",
                 shape, split.axis);
  auto& [y, scale] = plan.outputs;
  y = {plan.attributes.dst_type, shape};
  y.shape[split.axis] /= 2;
  scale = {DType::kFloat32, std::span(y.shape.begin(), y.shape.end() - 1)};
  plan.x_columns = shape.back();
  plan.y_columns = y.shape.back();
  plan.y_rows = scale.shape.num_elements();
  if (split.axis != shape.rank() - 1) {
    plan.half_length = split.length / 2;
    plan.rows_per_index = split.inner / plan.x_columns;
  }
  return {};
}

Status PlanGroups(const TensorView& group_index, Plan& plan) {
  if (!group_index.has_value()) return {};
  const Shape& shape = group_index.shape();
  LOWBIT_TRY(
      RequireOneOf("the type of group_index", group_index.dtype(), {DType::kInt32, DType::kInt64}));
  LOWBIT_REQUIRE(!plan.SplitsInnerAxis(),
                 "activate_dim is {}; with group_index it must be the last axis",
                 plan.attributes.activate_dim);
  plan.group_index = ElementsOf(group_index);
  plan.groups_have_ids = shape.rank() == 2 && shape[1] == 2;
  LOWBIT_REQUIRE(plan.group_index.count > 0 && (shape.rank() <= 1 || plan.groups_have_ids),
                 "group_index has shape {}; it must be [G] or [G, 2], with G at least 1", shape);
  return {};
}

// The shapes that a parameter may have besides one value for each column.
struct Forms {
  bool one_value = false;  // for all groups, or for each
  const Shape* elementwise = nullptr;
};

// The first form that fits decides, in the order of the table in docs/dequant_swiglu_quant.md.
Status PlanParameter(std::string_view name, const TensorView& view, std::int64_t columns,
                     Forms forms, const Plan& plan, SwigluParameter& parameter) {
  const Shape& shape = view.shape();
  const bool grouped = plan.group_index.count > 0;
  const std::int64_t groups = GroupCount(plan);
  const Elements values = ElementsOf(view);
  if (grouped && shape == Shape{groups, columns}) {
    parameter = {.values = values, .group_stride = columns, .column_stride = 1};
  } else if (grouped && forms.one_value && (shape == Shape{groups} || shape == Shape{groups, 1})) {
    parameter = {.values = values, .group_stride = 1};
  } else if (forms.elementwise != nullptr && shape == *forms.elementwise) {
    parameter = {.values = values, .row_stride = columns, .column_stride = 1};
  } else if (values.count == columns &&
             (!grouped || (shape.rank() > 0 && shape.back() == columns))) {
    parameter = {.values = values, .column_stride = 1};
  } else {
    LOWBIT_REQUIRE(forms.one_value && values.count == 1, "{} has shape {}; it must be [{}]{}{}{}{}",
                   name, shape, columns, grouped ? Format(" or [{}, {}]", groups, columns) : "",
                   grouped && forms.one_value ? Format(" or [{}]", groups) : "",
                   forms.one_value ? " or one value" : "",
                   forms.elementwise != nullptr ? " or the shape of x" : "");
    parameter = {.values = values};
  }
  return {};
}

Status PlanDequantization(const Inputs& inputs, Plan& plan) {
  const DType dtype = inputs.x.dtype();
  if (dtype != DType::kInt32) {
    LOWBIT_REQUIRE(!inputs.activation_scale.has_value(),
                   "activation_scale is given, but only int32 x takes one, not {}", dtype);
    LOWBIT_REQUIRE(!inputs.bias.has_value(), "bias is given, but only int32 x takes one, not {}",
                   dtype);
    return {};
  }
  LOWBIT_REQUIRE(inputs.weight_scale.has_value(), "weight_scale is missing; int32 x needs it");
  LOWBIT_TRY(
      RequireOneOf("the type of weight_scale", inputs.weight_scale.dtype(), {DType::kFloat32}));
  LOWBIT_TRY(PlanParameter("weight_scale", inputs.weight_scale, plan.x_columns, {}, plan,
                           plan.weight_scale));
  if (const TensorView& view = inputs.activation_scale; view.has_value()) {
    LOWBIT_TRY(RequireOneOf("the type of activation_scale", view.dtype(), {DType::kFloat32}));
    plan.activation_scale = {.values = ElementsOf(view), .row_stride = 1};
    const std::int64_t rows = plan.SplitsInnerAxis() ? 2 * plan.y_rows : plan.y_rows;
    LOWBIT_REQUIRE(plan.activation_scale.values.count == rows,
                   "activation_scale has shape {}; it must have {} elements, one for each row of x",
                   view.shape(), rows);
  }
  if (!inputs.bias.has_value()) return {};
  LOWBIT_TRY(RequireOneOf("the type of bias", inputs.bias.dtype(),
                          {DType::kInt32, DType::kFloat32, DType::kFloat16, DType::kBFloat16}));
  return PlanParameter("bias", inputs.bias, plan.x_columns, {.elementwise = &inputs.x.shape()},
                       plan, plan.bias);
}

Status PlanQuantization(const Inputs& inputs, Plan& plan) {
  if (inputs.quant_scale.has_value()) {
    LOWBIT_TRY(RequireOneOf("the type of quant_scale", inputs.quant_scale.dtype(), kWideTypes));
    LOWBIT_TRY(PlanParameter("quant_scale", inputs.quant_scale, plan.y_columns, {.one_value = true},
                             plan, plan.quant_scale));
  }
  if (!inputs.quant_offset.has_value() || plan.attributes.quant_mode == QuantMode::kDynamic) {
    return {};
  }
  LOWBIT_TRY(RequireOneOf("the type of quant_offset", inputs.quant_offset.dtype(), kWideTypes));
  return PlanParameter("quant_offset", inputs.quant_offset, plan.y_columns, {.one_value = true},
                       plan, plan.quant_offset);
}

}  // namespace

Status DequantSwigluQuantOp::MakePlan(const Inputs& inputs, const Attributes& attributes,
                                      Plan& plan) {
  LOWBIT_TRY(RequireOneOf("the type of x", inputs.x.dtype(),
                          {DType::kInt32, DType::kFloat16, DType::kBFloat16}));
  LOWBIT_TRY(CheckAttributes(attributes));
  plan.attributes = attributes;
  plan.largest_value = LargestValue(attributes.dst_type);
  plan.x = ElementsOf(inputs.x);
  LOWBIT_TRY(PlanShapes(inputs.x.shape(), plan));
  LOWBIT_TRY(PlanGroups(inputs.group_index, plan));
  LOWBIT_TRY(PlanDequantization(inputs, plan));
  return PlanQuantization(inputs, plan);
}

SwigluOperands DequantSwigluQuantPlan::OperandsOf(std::int64_t y_row) const {
  const bool interleaved = attributes.swiglu_mode == SwigluMode::kInterleaved;
  SwigluOperand first{y_row, 0, interleaved ? 2 : 1};
  SwigluOperand second{y_row, interleaved ? 1 : y_columns, first.step};
  if (SplitsInnerAxis()) {
    // Each run of y's rows comes from two neighbouring runs of x's.
    const std::int64_t run = interleaved ? rows_per_index : half_length * rows_per_index;
    first = {y_row + y_row / run * run, 0, 1};
    second = {first.row + run, 0, 1};
  }
  if (interleaved || attributes.activate_left) return {first, second};
  return {second, first};
}

}  // namespace lowbit::internal
