#include "ops/flat_quant/op.h"

#include "ops/flat_quant/steps.h"

namespace lowbit {
namespace internal {

Status FlatQuantOp::Run(const Plan& plan, const OutputPointers<2>& outputs, const Runner& runner) {
  // The products make an element cost about as much as eight of a simple operator.
  const Round round = runner.Split(plan.slices, 8 * plan.x.count);
  const auto bytes = LOWBIT_CHOOSE(runner.isa, FlatQuantReferenceBytes, FlatQuantKernelBytes);
  const auto path = LOWBIT_CHOOSE(runner.isa, FlatQuantReference, FlatQuantKernel);
  Scratch scratch;
  LOWBIT_TRY(scratch.Allocate(round, bytes(plan)));
  runner.RunOnUsed(round, flat::SlicesInUse(plan), [&](Range computed, Range cleared, int task) {
    if (computed.begin < computed.end)
      path(plan, computed, scratch.ForTask(task), outputs[0], outputs[1]);
    const auto clear = [&](std::uint8_t* output, std::int64_t slice_bytes) {
      std::fill_n(output + cleared.begin * slice_bytes, (cleared.end - cleared.begin) * slice_bytes,
                  0);
    };
    clear(outputs[0], plan.slice_size() / 2);
    clear(outputs[1], plan.scale_bytes);
  });
  return {};
}

}  // namespace internal

using Op = internal::FlatQuantOp;

Result<FlatQuantOutputs<Tensor>> FlatQuant(const FlatQuantInputs& inputs,
                                           const FlatQuantAttributes& attributes,
                                           const Context& context) {
  return internal::RunAllocating<Op, FlatQuantOutputs<Tensor>>(inputs, attributes, context);
}

Status FlatQuantInto(const FlatQuantInputs& inputs, const FlatQuantAttributes& attributes,
                     const FlatQuantOutputs<MutableTensorView>& outputs, const Context& context) {
  return internal::RunInto<Op>(inputs, attributes, {&outputs.out, &outputs.quant_scale}, context);
}

Result<FlatQuantOutputs<TensorSpec>> FlatQuantSpecs(const FlatQuantInputs& inputs,
                                                    const FlatQuantAttributes& attributes) {
  return internal::QuerySpecs<Op, FlatQuantOutputs<TensorSpec>>(inputs, attributes);
}

}  // namespace lowbit
