#include "core/elements.h"
#include "ops/cast/plan.h"

namespace lowbit::internal {

void CastReference(const CastPlan& plan, Range range, std::uint8_t* y) {
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    WriteFloat(y, plan.y, i, ReadFloat(plan.x, i));
  }
}

}  // namespace lowbit::internal
