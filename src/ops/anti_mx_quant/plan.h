// A checked call of AntiMxQuant, and the two paths that carry it out.
#ifndef LOWBIT_OPS_ANTI_MX_QUANT_PLAN_H_
#define LOWBIT_OPS_ANTI_MX_QUANT_PLAN_H_

#include <array>

#include "core/mx.h"
#include "lowbit/context.h"

namespace lowbit::internal {

struct AntiMxQuantPlan {
  std::array<TensorSpec, 1> outputs;
  Elements x;
  Elements mxscale;
  MxLayout layout;
  Encoding y;
  bool drop_negative_zero = false;  // a result of -0 is written as +0
};

// The range is of elements.
void AntiMxQuantReference(const AntiMxQuantPlan& plan, Range range, std::uint8_t* y);

template <Isa>
void AntiMxQuantKernel(const AntiMxQuantPlan& plan, Range range, std::uint8_t* y);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_ANTI_MX_QUANT_PLAN_H_
