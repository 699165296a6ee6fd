#include "ops/cast/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
void CastKernel(const CastPlan& plan, Range range, std::uint8_t* y) {
  CastReference(plan, range, y);
}

template decltype(CastReference) CastKernel<target::kIsa>;

}  // namespace lowbit::internal
