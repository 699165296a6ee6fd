// MX quantization of blocks that are contiguous: DynamicMxQuant on its last axis, and FlatQuant's
// float4 output.
#ifndef LOWBIT_SIMD_MX_ROWS_H_
#define LOWBIT_SIMD_MX_ROWS_H_

#include "core/mx.h"
#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// `layout.inner` is 1, and `pairs` counts pairs of blocks over all rows. Reads nothing outside
// `x`, and writes just the bytes of `y` and `mxscale` that belong to those pairs.
void QuantizeMxRows(const MxQuantization& quantization, const Elements& x, const MxLayout& layout,
                    Range pairs, std::uint8_t* y, std::uint8_t* mxscale);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_MX_ROWS_H_
