#include "core/elements.h"
#include "ops/anti_mx_quant/plan.h"

namespace lowbit::internal {

void AntiMxQuantReference(const AntiMxQuantPlan& plan, Range range, std::uint8_t* y) {
  const std::uint32_t negative_zero = FormatOf(plan.y.dtype).sign_bit();
  for (std::int64_t index = range.begin; index < range.end; ++index) {
    const float scale = ReadFloat(plan.mxscale, plan.layout.ScaleIndexOfElement(index));
    const std::uint32_t code = Encode(plan.y, ReadFloat(plan.x, index) * scale);
    WriteCode(y, plan.y.dtype, index, plan.drop_negative_zero && code == negative_zero ? 0 : code);
  }
}

}  // namespace lowbit::internal
