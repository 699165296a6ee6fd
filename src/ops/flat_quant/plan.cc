#include "ops/flat_quant/op.h"

namespace lowbit::internal {
namespace {

Status CheckX(const TensorView& x) {
  LOWBIT_TRY(RequireOneOf("the type of x", x.dtype(), {DType::kFloat16, DType::kBFloat16}));
  const Shape& shape = x.shape();
  LOWBIT_REQUIRE(shape.rank() == 3, "x has shape {}; it must be [K, M, N], of rank 3", shape);
  LOWBIT_REQUIRE(shape[1] > 0 && shape[2] > 0, "x has shape {}; only its first dimension may be 0",
                 shape);
  LOWBIT_REQUIRE(shape[2] % 2 == 0, "x has shape {}; its last dimension must be even", shape);
  return {};
}

Status CheckAttributes(const FlatQuantAttributes& attributes) {
  LOWBIT_TRY(RequireOneOf("dst_dtype", attributes.dst_dtype,
                          {DType::kInt4, DType::kInt32, DType::kFloat4E2M1}));
  LOWBIT_REQUIRE(attributes.clip_ratio > 0 && attributes.clip_ratio <= 1,
                 "clip_ratio is {}; it must be above 0 and at most 1", attributes.clip_ratio);
  return CheckDstTypeMax(attributes.dst_type_max);
}

Status CheckFactor(std::string_view name, const TensorView& factor, const TensorView& x,
                   std::int64_t side) {
  const TensorSpec expected = {x.dtype(), {side, side}};
  LOWBIT_REQUIRE(factor.spec() == expected, "{} is {}; for x of {} it must be {}", name,
                 factor.spec(), x.spec(), expected);
  return {};
}

Status CheckRightFactor(const TensorView& p2, const TensorView& x, const FlatQuantPlan& plan) {
  // The device's interface spells an absent factor as shape [0, 0].
  const bool absent = !p2.has_value() || p2.spec() == TensorSpec{x.dtype(), {0, 0}};
  if (!absent) return CheckFactor("kronecker_p2", p2, x, plan.columns);
  LOWBIT_REQUIRE(plan.is_float4(),
                 "kronecker_p2 is {}; that needs the dst_dtype float4_e2m1, not {}",
                 p2.has_value() ? "empty" : "missing", plan.attributes.dst_dtype);
  return {};
}

Status CheckGroupList(const TensorView& list, const FlatQuantPlan& plan) {
  const GroupListType type = plan.attributes.group_list_type;
  LOWBIT_REQUIRE(!plan.is_float4(), "group_list needs the dst_dtype int4 or int32, not {}",
                 plan.attributes.dst_dtype);
  LOWBIT_TRY(RequireOneOf("the type of group_list", list.dtype(), {DType::kInt64}));
  LOWBIT_TRY(RequireKnown("group_list_type", type));
  const Shape& shape = list.shape();
  const bool pairs = type == GroupListType::kPairs;
  LOWBIT_REQUIRE(pairs ? shape.rank() == 2 && shape[1] == 2 : shape.rank() == 1,
                 "group_list has shape {}; for group_list_type {} ({}) it must be {}", shape,
                 static_cast<int>(type), type, pairs ? "[G, 2]" : "[G]");
  return {};
}

Status PlanInt4(const Shape& shape, FlatQuantPlan& plan) {
  plan.outputs[0] = {plan.attributes.dst_dtype, shape};
  plan.outputs[1] = {DType::kFloat32, {plan.slices}};
  plan.scale_bytes = sizeof(float);
  if (plan.attributes.dst_dtype == DType::kInt32) {
    LOWBIT_REQUIRE(plan.columns % 8 == 0,
                   "x has shape {}; for the dst_dtype int32 its last dimension must be a multiple "
                   "of 8",
                   shape);
    plan.outputs[0].shape[2] /= 8;
  }
  return {};
}

Status PlanFloat4(FlatQuantPlan& plan) {
  constexpr DType kType = DType::kFloat4E2M1;
  plan.outputs[0] = {kType, {plan.slices, plan.slice_size()}};
  plan.outputs[1].dtype = DType::kFloat8E8M0;
  MxLayout layout;
  LOWBIT_TRY(MakeMxLayout(plan.outputs[0].shape, -1, FlatQuantPlan::kBlocksize, layout,
                          plan.outputs[1].shape));
  plan.scale_bytes = 2 * layout.pairs;
  const float type_max = plan.attributes.dst_type_max;
  plan.mx.rule =
      type_max == 0 ? ExponentRule(kType) : AdjustableRule(type_max, MxScaleRule::Narrowing::kNone);
  plan.mx.rule.flush_only_subnormal = true;
  return {};
}

}  // namespace

Status FlatQuantOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  const TensorView& x = inputs.x;
  LOWBIT_TRY(CheckX(x));
  LOWBIT_TRY(CheckAttributes(attributes));
  plan.attributes = attributes;
  plan.slices = x.shape()[0];
  plan.rows = x.shape()[1];
  plan.columns = x.shape()[2];
  LOWBIT_TRY(CheckFactor("kronecker_p1", inputs.kronecker_p1, x, plan.rows));
  LOWBIT_TRY(CheckRightFactor(inputs.kronecker_p2, x, plan));
  if (inputs.group_list.has_value()) LOWBIT_TRY(CheckGroupList(inputs.group_list, plan));
  plan.x = ElementsOf(x);
  plan.p1 = ElementsOf(inputs.kronecker_p1);
  plan.p2 = ElementsOf(inputs.kronecker_p2);
  plan.group_list = ElementsOf(inputs.group_list);
  return plan.is_float4() ? PlanFloat4(plan) : PlanInt4(x.shape(), plan);
}

}  // namespace lowbit::internal
