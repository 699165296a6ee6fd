#include "ops/flat_quant/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
std::int64_t FlatQuantKernelBytes(const FlatQuantPlan& plan) {
  return FlatQuantReferenceBytes(plan);
}

template <Isa>
void FlatQuantKernel(const FlatQuantPlan& plan, Range slices, std::uint8_t* memory,
                     std::uint8_t* out, std::uint8_t* quant_scale) {
  FlatQuantReference(plan, slices, memory, out, quant_scale);
}

template decltype(FlatQuantReferenceBytes) FlatQuantKernelBytes<target::kIsa>;
template decltype(FlatQuantReference) FlatQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
