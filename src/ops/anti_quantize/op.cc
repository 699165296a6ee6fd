#include "ops/anti_quantize/op.h"

namespace lowbit {
namespace internal {
namespace {

using Policy = AntiQuantizePolicy;

constexpr DType kSourceTypes[] = {DType::kInt4,         DType::kInt8,       DType::kFloat4E2M1,
                                  DType::kFloat4E1M2,   DType::kFloat6E2M3, DType::kFloat6E3M2,
                                  DType::kFloat8E4M3FN, DType::kFloat8E5M2, DType::kHiFloat8};

// How one axis of `src` is cut.
struct Groups {
  std::int64_t size;
  std::int64_t count;
};

Groups GroupsAlong(int axis, std::int64_t length, const AntiQuantizeAttributes& attributes) {
  const Policy policy = *attributes.policy;
  const std::int64_t whole = std::max<std::int64_t>(length, 1);
  if (policy == Policy::kPerGroup && attributes.k_dim == axis) {
    return {std::min(attributes.group_size, whole), DivideUp(length, attributes.group_size)};
  }
  const bool each = policy == Policy::kPerGroup ||
                    policy == (axis == 0 ? Policy::kPerToken : Policy::kPerChannel);
  return each ? Groups{1, length} : Groups{whole, 1};
}

Status CheckParameterShape(std::string_view name, const Shape& shape, std::int64_t rows,
                           std::int64_t columns, Policy policy) {
  const bool as_vector = (rows == 1 || columns == 1) && shape == Shape{rows * columns};
  const bool as_scalar = rows == 1 && columns == 1 && shape.num_elements() == 1;
  LOWBIT_REQUIRE((shape == Shape{rows, columns}) || as_vector || as_scalar,
                 "{} has shape {}; for this src and the policy {} it must be [{}, {}]", name, shape,
                 policy, rows, columns);
  return {};
}

Status CheckPolicy(const AntiQuantizeAttributes& attributes) {
  LOWBIT_REQUIRE(attributes.policy.has_value(), "policy is missing; it must be one of {}",
                 AllNames<Policy>());
  LOWBIT_TRY(RequireKnown("policy", *attributes.policy));
  if (attributes.policy != Policy::kPerGroup) return {};
  LOWBIT_REQUIRE(attributes.group_size >= 1,
                 "group_size is {}; for per_group it must be at least 1", attributes.group_size);
  LOWBIT_REQUIRE(attributes.k_dim == 0 || attributes.k_dim == 1,
                 "k_dim is {}; for per_group it must be 0 or 1", attributes.k_dim);
  return {};
}

}  // namespace

Status AntiQuantizeOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  const auto& [src, scale, offset] = inputs;
  LOWBIT_TRY(RequireOneOf("the type of src", src.dtype(), kSourceTypes));
  LOWBIT_TRY(
      RequireOneOf("the type of scale", scale.dtype(),
                   {DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kFloat8E8M0}));
  const bool e8m0 = scale.dtype() == DType::kFloat8E8M0;
  const DType dtype = attributes.dst_type.value_or(e8m0 ? DType::kBFloat16 : scale.dtype());
  LOWBIT_TRY(RequireOneOf("dst_type", dtype, kWideTypes));
  const Shape& shape = src.shape();
  LOWBIT_REQUIRE(shape.rank() == 1 || shape.rank() == 2, "src has rank {}; it must be 1 or 2",
                 shape.rank());
  LOWBIT_TRY(CheckPolicy(attributes));

  const Groups rows = GroupsAlong(0, shape.rank() == 2 ? shape[0] : 1, attributes);
  const Groups columns = GroupsAlong(1, shape.back(), attributes);
  const Policy policy = *attributes.policy;
  LOWBIT_TRY(CheckParameterShape("scale", scale.shape(), rows.count, columns.count, policy));
  if (offset.has_value()) {
    LOWBIT_REQUIRE(!e8m0, "offset is given, but a float8_e8m0 scale takes none");
    LOWBIT_TRY(RequireOneOf("the type of offset", offset.dtype(), kWideTypes));
    LOWBIT_TRY(CheckParameterShape("offset", offset.shape(), rows.count, columns.count, policy));
  }

  plan.outputs[0] = {dtype, shape};
  plan.src = ElementsOf(src);
  plan.scale = ElementsOf(scale);
  plan.offset = ElementsOf(offset);
  plan.columns = shape.back();
  plan.group_rows = rows.size;
  plan.group_columns = columns.size;
  plan.parameter_columns = columns.count;
  // The device stores this product without a conversion, so nothing can saturate.
  const bool unconverted = e8m0 && dtype == DType::kBFloat16;
  plan.dst = {.dtype = dtype, .saturate = attributes.saturate && !unconverted};
  return {};
}

Status AntiQuantizeOp::Run(const Plan& plan, const OutputPointers<1>& outputs,
                           const Runner& runner) {
  const auto path = LOWBIT_CHOOSE(runner.isa, AntiQuantizeReference, AntiQuantizeKernel);
  runner.RunOnElements(plan.src.count, [&](Range range) { path(plan, range, outputs[0]); });
  return {};
}

}  // namespace internal

using Op = internal::AntiQuantizeOp;

Result<Tensor> AntiQuantize(const AntiQuantizeInputs& inputs,
                            const AntiQuantizeAttributes& attributes, const Context& context) {
  return internal::RunAllocating<Op, Tensor>(inputs, attributes, context);
}

Status AntiQuantizeInto(const AntiQuantizeInputs& inputs, const AntiQuantizeAttributes& attributes,
                        const MutableTensorView& dst, const Context& context) {
  return internal::RunInto<Op>(inputs, attributes, {&dst}, context);
}

Result<TensorSpec> AntiQuantizeSpecs(const AntiQuantizeInputs& inputs,
                                     const AntiQuantizeAttributes& attributes) {
  return internal::QuerySpecs<Op, TensorSpec>(inputs, attributes);
}

}  // namespace lowbit
