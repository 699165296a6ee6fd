// A checked call of DynamicMxQuant, and the two paths that carry it out.
#ifndef LOWBIT_OPS_DYNAMIC_MX_QUANT_PLAN_H_
#define LOWBIT_OPS_DYNAMIC_MX_QUANT_PLAN_H_

#include <array>

#include "core/mx.h"
#include "lowbit/context.h"

namespace lowbit::internal {

struct DynamicMxQuantPlan {
  // The most columns (positions along `inner`) in one item of work.
  static constexpr std::int64_t kMaxStripWidth = 4096;

  std::array<TensorSpec, 2> outputs;
  Elements x;
  MxLayout layout;
  MxQuantization quantization;
  std::int64_t strip_width = 1;
  std::int64_t strips = 1;
};

// An item is a pair of blocks in a strip of columns; the range counts [outer, pairs, strips].
void DynamicMxQuantReference(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                             std::uint8_t* mxscale);

template <Isa>
void DynamicMxQuantKernel(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                          std::uint8_t* mxscale);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DYNAMIC_MX_QUANT_PLAN_H_
