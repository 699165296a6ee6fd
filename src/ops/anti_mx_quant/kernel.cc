#include <algorithm>

#include "ops/anti_mx_quant/plan.h"
#include "simd/dequantize.h"

namespace lowbit::internal {

template <Isa>
void AntiMxQuantKernel(const AntiMxQuantPlan& plan, Range range, std::uint8_t* y) {
  const MxLayout& layout = plan.layout;
  target::Dequantization work{.source = plan.x,
                              .scale = plan.mxscale,
                              .result = plan.y,
                              .drop_negative_zero = plan.drop_negative_zero};
  if (layout.inner == 1) {
    work.columns = layout.length;
    work.group_columns = layout.blocksize;
    work.parameter_columns = 2 * layout.pairs;
  } else {
    work.columns = layout.inner;
    work.group_rows = std::min(layout.blocksize, layout.length);
    work.parameter_columns = 2 * layout.inner;
    work.paired_rows = layout.length;
  }
  target::Dequantize(work, range, y);
}

template decltype(AntiMxQuantReference) AntiMxQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
