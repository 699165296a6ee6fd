// A checked call of DequantSwigluQuant, and the two paths that carry it out.
#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_PLAN_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_PLAN_H_

#include <array>

#include "core/buffer.h"
#include "lowbit/dequant_swiglu_quant.h"

namespace lowbit::internal {

// An input that is spread over groups, rows and columns. A stride of 0 shares it along that axis.
struct SwigluParameter {
  Elements values = {};
  std::int64_t group_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  constexpr bool present() const { return values.count > 0; }
  constexpr std::int64_t IndexOf(std::int64_t group, std::int64_t row, std::int64_t column) const {
    return group * group_stride + row * row_stride + column * column_stride;
  }
};

// Where in x the operands of a row of y lie: column k reads `column + k * step` of `row`.
struct SwigluOperand {
  std::int64_t row;
  std::int64_t column;
  std::int64_t step;
};

struct SwigluOperands {
  SwigluOperand activated;
  SwigluOperand linear;
};

struct DequantSwigluQuantPlan {
  constexpr bool SplitsInnerAxis() const { return x_columns == y_columns; }
  SwigluOperands OperandsOf(std::int64_t y_row) const;

  std::array<TensorSpec, 2> outputs;
  DequantSwigluQuantAttributes attributes;
  Elements x;
  SwigluParameter weight_scale;  // those that the call does not read are not present
  SwigluParameter activation_scale;
  SwigluParameter bias;
  SwigluParameter quant_scale;
  SwigluParameter quant_offset;
  Elements group_index;
  bool groups_have_ids = false;
  float largest_value = 0;  // of `dst_type`
  std::int64_t x_columns = 0;
  std::int64_t y_columns = 0;
  std::int64_t y_rows = 0;
  // When an inner axis is split: its length in y, and the rows of x from one index to the next.
  std::int64_t half_length = 0;
  std::int64_t rows_per_index = 0;
};

// Rows of y that all belong to one group.
struct SwigluRows {
  Range rows;
  std::int64_t group = 0;
};

void DequantSwigluQuantReference(const DequantSwigluQuantPlan& plan, const SwigluRows& work,
                                 float* row_buffer, std::uint8_t* y, std::uint8_t* scale);

// In dynamic mode `row_buffer` has room for `y_columns`, rounded up to kSwigluRowPadding, and
// for two rows up to kSwigluShortRow.
inline constexpr std::int64_t kSwigluRowPadding = 64;
inline constexpr std::int64_t kSwigluShortRow = 1024;

template <Isa>
void DequantSwigluQuantKernel(const DequantSwigluQuantPlan& plan, const SwigluRows& work,
                              float* row_buffer, std::uint8_t* y, std::uint8_t* scale);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_PLAN_H_
