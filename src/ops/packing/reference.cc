#include "core/elements.h"
#include "ops/packing/plan.h"

namespace lowbit::internal {

void RepackReference(const RepackPlan& plan, Range range, std::uint8_t* result) {
  const DType dtype = plan.outputs[0].dtype;
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    const std::uint32_t code = ReadCode(plan.source.data, plan.source.dtype, i);
    WriteCode(result, dtype, i, code & ((1U << BitWidth(dtype)) - 1));
  }
}

}  // namespace lowbit::internal
