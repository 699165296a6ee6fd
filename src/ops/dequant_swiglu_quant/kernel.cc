#include "ops/dequant_swiglu_quant/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
void DequantSwigluQuantKernel(const DequantSwigluQuantPlan& plan, const SwigluRows& work,
                              float* row_buffer, std::uint8_t* y, std::uint8_t* scale) {
  DequantSwigluQuantReference(plan, work, row_buffer, y, scale);
}

template decltype(DequantSwigluQuantReference) DequantSwigluQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
