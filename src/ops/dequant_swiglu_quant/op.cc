#include "ops/dequant_swiglu_quant/op.h"

#include "ops/dequant_swiglu_quant/groups.h"

namespace lowbit {
namespace internal {

Status DequantSwigluQuantOp::Run(const Plan& plan, const OutputPointers<2>& outputs,
                                 const Runner& runner) {
  std::int64_t grouped_rows = 0;
  LOWBIT_TRY(CheckGroups(plan, grouped_rows));
  const Round round = runner.Split(plan.y_rows, 2 * plan.x.count);
  Scratch scratch;
  if (plan.attributes.quant_mode == QuantMode::kDynamic) {
    const std::int64_t rows = plan.y_columns <= kSwigluShortRow ? 2 : 1;
    const std::int64_t floats = rows * RoundUp(plan.y_columns, kSwigluRowPadding);
    LOWBIT_TRY(scratch.Allocate(round, floats * sizeof(float)));
  }
  const std::int64_t row_bytes = BytesOf(plan.y_columns, BitWidth(plan.attributes.dst_type));
  const auto path =
      LOWBIT_CHOOSE(runner.isa, DequantSwigluQuantReference, DequantSwigluQuantKernel);
  runner.RunOnUsed(round, grouped_rows, [&](Range computed, Range cleared, int task) {
    auto* row_buffer = reinterpret_cast<float*>(scratch.ForTask(task));
    ForEachGroup(plan, computed, [&](const SwigluRows& work) {
      path(plan, work, row_buffer, outputs[0], outputs[1]);
    });
    const std::int64_t rows = cleared.end - cleared.begin;
    std::fill_n(outputs[0] + cleared.begin * row_bytes, rows * row_bytes, 0);
    std::fill_n(outputs[1] + cleared.begin * sizeof(float), rows * sizeof(float), 0);
  });
  return {};
}

}  // namespace internal

using Op = internal::DequantSwigluQuantOp;

Result<DequantSwigluQuantOutputs<Tensor>> DequantSwigluQuant(
    const DequantSwigluQuantInputs& inputs, const DequantSwigluQuantAttributes& attributes,
    const Context& context) {
  return internal::RunAllocating<Op, DequantSwigluQuantOutputs<Tensor>>(inputs, attributes,
                                                                        context);
}

Status DequantSwigluQuantInto(const DequantSwigluQuantInputs& inputs,
                              const DequantSwigluQuantAttributes& attributes,
                              const DequantSwigluQuantOutputs<MutableTensorView>& outputs,
                              const Context& context) {
  return internal::RunInto<Op>(inputs, attributes, {&outputs.y, &outputs.scale}, context);
}

Result<DequantSwigluQuantOutputs<TensorSpec>> DequantSwigluQuantSpecs(
    const DequantSwigluQuantInputs& inputs, const DequantSwigluQuantAttributes& attributes) {
  return internal::QuerySpecs<Op, DequantSwigluQuantOutputs<TensorSpec>>(inputs, attributes);
}

}  // namespace lowbit
