// A checked call of AntiQuantize, and the two paths that carry it out.
#ifndef LOWBIT_OPS_ANTI_QUANTIZE_PLAN_H_
#define LOWBIT_OPS_ANTI_QUANTIZE_PLAN_H_

#include <array>

#include "core/buffer.h"
#include "lowbit/context.h"

namespace lowbit::internal {

// Every policy gives one parameter to each patch of `group_rows` by `group_columns` elements.
struct AntiQuantizePlan {
  constexpr std::int64_t ParameterOf(std::int64_t index) const {
    return index / columns / group_rows * parameter_columns + index % columns / group_columns;
  }

  std::array<TensorSpec, 1> outputs;
  Elements src;
  Elements scale;
  Elements offset;
  std::int64_t columns = 0;
  std::int64_t group_rows = 1;
  std::int64_t group_columns = 1;
  std::int64_t parameter_columns = 1;
  Encoding dst;
};

// The range is of elements.
void AntiQuantizeReference(const AntiQuantizePlan& plan, Range range, std::uint8_t* dst);

template <Isa>
void AntiQuantizeKernel(const AntiQuantizePlan& plan, Range range, std::uint8_t* dst);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_ANTI_QUANTIZE_PLAN_H_
