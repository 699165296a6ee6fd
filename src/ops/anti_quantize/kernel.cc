#include "ops/anti_quantize/plan.h"
#include "simd/target.h"

namespace lowbit::internal {

template <Isa>
void AntiQuantizeKernel(const AntiQuantizePlan& plan, Range range, std::uint8_t* dst) {
  AntiQuantizeReference(plan, range, dst);
}

template decltype(AntiQuantizeReference) AntiQuantizeKernel<target::kIsa>;

}  // namespace lowbit::internal
