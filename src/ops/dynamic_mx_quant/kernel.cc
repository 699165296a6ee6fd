#include "ops/dynamic_mx_quant/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
void DynamicMxQuantKernel(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                          std::uint8_t* mxscale) {
  DynamicMxQuantReference(plan, items, y, mxscale);
}

template decltype(DynamicMxQuantReference) DynamicMxQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
