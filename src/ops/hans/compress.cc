// The two operators, for a caller who just wants a tensor smaller and then back.
#include <cstring>

#include "ops/hans/op.h"

namespace lowbit {
namespace internal {
namespace {

// Replaces a buffer by a copy of its first bytes.
Status Cut(std::string_view name, std::size_t size, Tensor& buffer) {
  Tensor kept;
  LOWBIT_TRY(Allocate(name, {DType::kUint8, {size}}, kept));
  std::memcpy(kept.data(), buffer.data(), size);
  buffer = std::move(kept);
  return {};
}

Result<HansCompressed> Compress(const TensorView& input_tensor, const Context& context) {
  hans::EncodePlan plan;
  LOWBIT_TRY(PlanRun<HansEncodeOp>({input_tensor}, {.statistic = true, .reshuff = true}, plan));
  plan.zero_unused = false;
  HansCompressed result = {.spec = input_tensor.spec()};
  LOWBIT_TRY(Allocate("mantissa", plan.outputs[1], result.mantissa));
  LOWBIT_TRY(Allocate("fixed", plan.outputs[2], result.fixed));
  LOWBIT_TRY(Allocate("var", plan.outputs[3], result.var));
  LOWBIT_TRY(RunPlan<HansEncodeOp>(plan,
                                   {reinterpret_cast<std::uint8_t*>(result.pdf.data()),
                                    result.mantissa.data(), result.fixed.data(), result.var.data()},
                                   context));
  const HansSizes keep = *HansSizesToKeep(result.fixed, /*reshuff=*/true);
  LOWBIT_TRY(Cut("fixed", keep.fixed_bytes, result.fixed));
  LOWBIT_TRY(Cut("var", keep.var_bytes, result.var));
  return result;
}

Result<Tensor> Decompress(const HansCompressed& compressed, const Context& context) {
  hans::DecodePlan plan;
  LOWBIT_TRY(
      PlanRun<HansDecodeOp>({compressed.mantissa, compressed.fixed, compressed.var, compressed.pdf},
                            {.dtype = compressed.spec.dtype, .reshuff = true}, plan));
  LOWBIT_REQUIRE_ELSE(kDamagedData, compressed.spec.shape.num_elements() == plan.count,
                      "spec is {}, but mantissa holds {} elements", compressed.spec, plan.count);
  Tensor output;
  LOWBIT_TRY(Allocate("output", compressed.spec, output));
  LOWBIT_TRY(RunPlan<HansDecodeOp>(plan, {output.data()}, context));
  return output;
}

}  // namespace
}  // namespace internal

Result<HansCompressed> HansCompress(const TensorView& input_tensor, const Context& context) {
  return internal::AtBoundary("HansCompress",
                              [&] { return internal::Compress(input_tensor, context); });
}

Result<Tensor> HansDecompress(const HansCompressed& compressed, const Context& context) {
  return internal::AtBoundary("HansDecompress",
                              [&] { return internal::Decompress(compressed, context); });
}

}  // namespace lowbit
