// A checked call of Pack or Unpack, and the two paths that carry it out.
#ifndef LOWBIT_OPS_PACKING_PLAN_H_
#define LOWBIT_OPS_PACKING_PLAN_H_

#include <array>

#include "core/buffer.h"
#include "lowbit/context.h"

namespace lowbit::internal {

// The same codes at another width: one of the two types is uint8.
struct RepackPlan {
  std::array<TensorSpec, 1> outputs;
  Elements source;
};

// The range is of elements.
void RepackReference(const RepackPlan& plan, Range range, std::uint8_t* result);

template <Isa>
void RepackKernel(const RepackPlan& plan, Range range, std::uint8_t* result);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_PACKING_PLAN_H_
