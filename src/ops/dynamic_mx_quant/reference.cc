#include <algorithm>

#include "ops/dynamic_mx_quant/block_reference.h"
#include "ops/dynamic_mx_quant/plan.h"

namespace lowbit::internal {

void DynamicMxQuantReference(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                             std::uint8_t* mxscale) {
  const MxLayout& layout = plan.layout;
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    const std::int64_t o = item / plan.strips / layout.pairs;
    const std::int64_t pair = item / plan.strips % layout.pairs;
    const std::int64_t first_column = item % plan.strips * plan.strip_width;
    const std::int64_t end_column = std::min(first_column + plan.strip_width, layout.inner);
    for (std::int64_t block = 2 * pair; block < 2 * pair + 2; ++block) {
      // The block that pads an odd count has no elements, and so gets the code 0.
      const std::int64_t start = block * layout.blocksize;
      const std::int64_t count = std::min(layout.blocksize, layout.length - start);
      for (std::int64_t i = first_column; i < end_column; ++i) {
        const std::int64_t first = (o * layout.length + start) * layout.inner + i;
        mxscale[layout.ScaleIndex(o, block, i)] =
            QuantizeMxBlock(plan.quantization, plan.x, first, layout.inner, count, y);
      }
    }
  }
}

}  // namespace lowbit::internal
