#include "core/elements.h"
#include "ops/anti_quantize/plan.h"

namespace lowbit::internal {

void AntiQuantizeReference(const AntiQuantizePlan& plan, Range range, std::uint8_t* dst) {
  for (std::int64_t index = range.begin; index < range.end; ++index) {
    const std::int64_t parameter = plan.ParameterOf(index);
    float value = ReadFloat(plan.src, index);
    if (plan.offset.count > 0) value += ReadFloat(plan.offset, parameter);
    WriteFloat(dst, plan.dst, index, value * ReadFloat(plan.scale, parameter));
  }
}

}  // namespace lowbit::internal
