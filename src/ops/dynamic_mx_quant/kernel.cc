#include "ops/dynamic_mx_quant/columns.h"
#include "simd/mx_rows.h"

namespace lowbit::internal {

template <Isa>
void DynamicMxQuantKernel(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                          std::uint8_t* mxscale) {
  const MxLayout& layout = plan.layout;
  if (layout.inner == 1) {
    target::QuantizeMxRows(plan.quantization, plan.x, layout, items, y, mxscale);
  } else if (2 * layout.blocksize * layout.inner <= target::kFewColumnsBatch) {
    target::QuantizeFewColumns(plan, items, y, mxscale);
  } else {
    target::QuantizeManyColumns(plan, items, y, mxscale);
  }
}

template decltype(DynamicMxQuantReference) DynamicMxQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
