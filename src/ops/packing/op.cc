#include "core/operator.h"
#include "lowbit/packing.h"
#include "ops/packing/plan.h"

namespace lowbit {
namespace internal {
namespace {

constexpr DType kPackedTypes[] = {DType::kInt4, DType::kFloat4E2M1, DType::kFloat4E1M2,
                                  DType::kFloat6E2M3, DType::kFloat6E3M2};

template <bool kPack>
struct RepackOp {
  struct Inputs {
    TensorView source;
  };
  using Attributes = DType;  // of the result
  using Plan = RepackPlan;

  static constexpr std::string_view kName = kPack ? "Pack" : "Unpack";
  static constexpr std::array kInputs = {
      InputField<Inputs>{kPack ? "codes" : "packed", &Inputs::source}};
  static constexpr std::array kOutputs = {OutputField{"the result"}};

  static Status MakePlan(const Inputs& inputs, DType dtype, Plan& plan) {
    const DType source = inputs.source.dtype();
    if (kPack) LOWBIT_TRY(RequireOneOf("the type of codes", source, {DType::kUint8}));
    LOWBIT_TRY(RequireOneOf("the packed type", kPack ? dtype : source, kPackedTypes));
    plan.outputs[0] = {dtype, inputs.source.shape()};
    plan.source = ElementsOf(inputs.source);
    return {};
  }

  static Status Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner) {
    const auto path = LOWBIT_CHOOSE(runner.isa, RepackReference, RepackKernel);
    runner.RunOnElements(plan.source.count, [&](Range range) { path(plan, range, outputs[0]); });
    return {};
  }
};

}  // namespace
}  // namespace internal

Result<Tensor> Pack(const TensorView& codes, DType dtype, const Context& context) {
  return internal::RunAllocating<internal::RepackOp<true>, Tensor>({codes}, dtype, context);
}

Result<Tensor> Unpack(const TensorView& packed, const Context& context) {
  return internal::RunAllocating<internal::RepackOp<false>, Tensor>({packed}, DType::kUint8,
                                                                    context);
}

}  // namespace lowbit
