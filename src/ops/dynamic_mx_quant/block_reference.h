// One MX block in plain scalar code. FlatQuant's float4 output is made of the same steps.
#ifndef LOWBIT_OPS_DYNAMIC_MX_QUANT_BLOCK_REFERENCE_H_
#define LOWBIT_OPS_DYNAMIC_MX_QUANT_BLOCK_REFERENCE_H_

#include <cstdint>

#include "core/mx.h"

namespace lowbit::internal {

// `peak` is the largest magnitude in the block, or NaN if it holds one.
std::uint32_t MxScaleCode(const MxScaleRule& rule, float peak);

// What the elements are multiplied by: 2^(127 - scale), or +0 in a block that is flushed.
float MxMultiplier(const MxScaleRule& rule, std::uint32_t scale, float peak);

// The code of the element `value`, of type `source`, in a block without NaN or Inf.
std::uint32_t MxElementCode(const MxQuantization& quantization, DType source, float value,
                            float multiplier);

// Quantizes the `count` elements first, first + stride, ... of `x` into the same places of `y`,
// and returns their scale code.
std::uint8_t QuantizeMxBlock(const MxQuantization& quantization, const Elements& x,
                             std::int64_t first, std::int64_t stride, std::int64_t count,
                             std::uint8_t* y);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DYNAMIC_MX_QUANT_BLOCK_REFERENCE_H_
