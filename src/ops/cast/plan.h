// A checked call of Cast, and the two paths that carry it out.
#ifndef LOWBIT_OPS_CAST_PLAN_H_
#define LOWBIT_OPS_CAST_PLAN_H_

#include <array>

#include "core/buffer.h"
#include "lowbit/context.h"

namespace lowbit::internal {

struct CastPlan {
  std::array<TensorSpec, 1> outputs;
  Elements x;
  Encoding y;
};

// The range is of elements, and starts and ends on a byte of both tensors.
void CastReference(const CastPlan& plan, Range range, std::uint8_t* y);

template <Isa>
void CastKernel(const CastPlan& plan, Range range, std::uint8_t* y);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_CAST_PLAN_H_
