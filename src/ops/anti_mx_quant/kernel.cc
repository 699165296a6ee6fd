#include "ops/anti_mx_quant/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
void AntiMxQuantKernel(const AntiMxQuantPlan& plan, Range range, std::uint8_t* y) {
  AntiMxQuantReference(plan, range, y);
}

template decltype(AntiMxQuantReference) AntiMxQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
