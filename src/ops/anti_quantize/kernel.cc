#include "ops/anti_quantize/plan.h"
#include "simd/dequantize.h"

namespace lowbit::internal {

template <Isa>
void AntiQuantizeKernel(const AntiQuantizePlan& plan, Range range, std::uint8_t* dst) {
  target::Dequantize({.source = plan.src,
                      .scale = plan.scale,
                      .offset = plan.offset,
                      .columns = plan.columns,
                      .group_rows = plan.group_rows,
                      .group_columns = plan.group_columns,
                      .parameter_columns = plan.parameter_columns,
                      .result = plan.dst},
                     range, dst);
}

template decltype(AntiQuantizeReference) AntiQuantizeKernel<target::kIsa>;

}  // namespace lowbit::internal
