// The kernels for blocks that run down the columns of a matrix [length, inner].
#ifndef LOWBIT_OPS_DYNAMIC_MX_QUANT_COLUMNS_H_
#define LOWBIT_OPS_DYNAMIC_MX_QUANT_COLUMNS_H_

#include "ops/dynamic_mx_quant/plan.h"
#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The most elements that QuantizeFewColumns takes in a pair of blocks of all columns.
inline constexpr std::int64_t kFewColumnsBatch = 4096;

void QuantizeFewColumns(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                        std::uint8_t* mxscale);
void QuantizeManyColumns(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                         std::uint8_t* mxscale);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_DYNAMIC_MX_QUANT_COLUMNS_H_
