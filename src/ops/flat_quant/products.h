// FlatQuant's two products, y = p1 * (x * p2), for one slice at a time.
//
// A column of y depends on the same column of p2 alone. So the work goes panel by panel, and only
// one panel of the intermediate t exists at a time, which stays in the first-level cache. Operands
// are padded to whole bands and vectors, but never along a sum, so the padding can hold anything.
#ifndef LOWBIT_OPS_FLAT_QUANT_PRODUCTS_H_
#define LOWBIT_OPS_FLAT_QUANT_PRODUCTS_H_

#include <algorithm>
#include <cstring>

#include "ops/flat_quant/packing.h"
#include "ops/flat_quant/plan.h"
#include "ops/flat_quant/terms.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Where things lie in a task's working memory, in words from its start. There is room for float32.
struct Layout {
  explicit Layout(const FlatQuantPlan& plan)
      : padded_rows(RoundUp(plan.rows, kBandRows)),
        padded_columns(RoundUp(plan.columns, kFloatLanes)),
        p2(p1 + padded_rows * RoundUp(plan.rows, kFloatLanes)),
        x(p2 + (plan.has_p2() ? plan.columns * padded_columns : 0)),
        t(x + (plan.has_p2() ? padded_rows * padded_columns : 0)),
        y(t + padded_rows * Panel::kMaxWidth),
        copy(y + RoundUp(padded_rows * padded_columns, kChunk) / 2),
        end(copy + (std::max({plan.p1.count, plan.p2.count, plan.slice_size()}) + kChunk) / 2) {}

  std::int64_t padded_rows;
  std::int64_t padded_columns;
  std::int64_t p1 = 0;  // bands
  std::int64_t p2;      // panels
  std::int64_t x;       // bands
  std::int64_t t;       // one panel
  std::int64_t y;       // 16-bit elements, up to the end of a chunk
  std::int64_t copy;    // of an input matrix, with room to read past it
  std::int64_t end;
};

// `Terms` is one of terms.h.
template <class Terms>
class Products {
 public:
  Products(const FlatQuantPlan& plan, const Layout& layout, Word* memory)
      : plan_(plan), layout_(layout), memory_(memory) {}

  // Must come before Apply, and again if other Terms have used the memory since.
  void PackFactors() const {
    PackBands<Terms>(MatrixOf(plan_.p1, 0, plan_.rows, plan_.rows, kBandStep<Terms>),
                     memory_ + layout_.p1);
    if (!plan_.has_p2()) return;
    const Matrix p2 = MatrixOf(plan_.p2, 0, plan_.columns, plan_.columns, kPanelStep);
    for (Range columns; NextPanel(columns);) {
      PackPanel<Terms>(p2, columns.begin, PanelOfP2(columns));
    }
  }

  // Leaves the slice's y, dense and of the plan's y_type, at Layout::y.
  void Apply(std::int64_t slice) const {
    const Matrix x = MatrixOf(plan_.x, slice, plan_.rows, plan_.columns,
                              plan_.has_p2() ? kBandStep<Terms> : kPanelStep);
    if (plan_.has_p2()) PackBands<Terms>(x, memory_ + layout_.x);
    for (Range columns; NextPanel(columns);) {
      const Panel t = {memory_ + layout_.t, columns.end - columns.begin,
                       plan_.rows / Terms::kPerWord};
      if (plan_.has_p2()) {
        MultiplyRight(PanelOfP2(columns), t);
      } else {
        PackPanel<Terms>(x, columns.begin, t);
      }
      plan_.is_float4() ? MultiplyLeft<DType::kBFloat16>(t, columns.begin, slice)
                        : MultiplyLeft<DType::kFloat16>(t, columns.begin, slice);
    }
    if (layout_.padded_columns == plan_.columns) return;
    for (std::int64_t row = 1; row < plan_.rows; ++row) {
      std::memmove(y() + row * plan_.columns, y() + row * layout_.padded_columns, x.row_bytes);
    }
  }

 private:
  std::uint16_t* y() const { return reinterpret_cast<std::uint16_t*>(memory_ + layout_.y); }

  // Matrix `index` of a tensor, or a copy of it if reading it `step` bytes at a time would go
  // past the tensor's end.
  Matrix MatrixOf(const Elements& tensor, std::int64_t index, std::int64_t rows,
                  std::int64_t columns, std::int64_t step) const {
    const std::int64_t bytes = 2 * rows * columns;
    const Matrix matrix = {tensor.data + index * bytes, rows, 2 * columns};
    const std::int64_t overrun = -matrix.row_bytes & (step - 1);
    if ((index + 1) * bytes + overrun <= 2 * tensor.count) return matrix;
    auto* copy = reinterpret_cast<std::uint8_t*>(memory_ + layout_.copy);
    std::memcpy(copy, matrix.data, bytes);
    std::memset(copy + bytes, 0, kChunk);
    return {copy, rows, matrix.row_bytes};
  }

  // A panel of one vector is slow, so the last four vectors make two panels of two.
  bool NextPanel(Range& columns) const {
    const std::int64_t rest = layout_.padded_columns - columns.end;
    const std::int64_t width = rest == 4 * kFloatLanes ? rest / 2 : HWY_MIN(rest, Panel::kMaxWidth);
    columns = {columns.end, columns.end + width};
    return width > 0;
  }

  Bands BandsAt(std::int64_t offset, std::int64_t columns) const {
    return {memory_ + offset, layout_.padded_rows / kBandRows,
            RoundUp(columns / Terms::kPerWord, kFloatLanes)};
  }

  Panel PanelOfP2(Range columns) const {
    const std::int64_t depth = plan_.columns / Terms::kPerWord;
    return {memory_ + layout_.p2 + columns.begin * depth, columns.end - columns.begin, depth};
  }

  // t = x * p2, for one panel.
  void MultiplyRight(const Panel& p2, const Panel& t) const {
    Word* to = t.words;
    const std::int64_t width = t.width;
    Multiply<Terms>(BandsAt(layout_.x, plan_.columns), p2,
                    [=](std::size_t row, std::int64_t column, const auto& sums) {
                      Terms::StoreWords(sums, to + row / Terms::kPerWord * width + column, width);
                    });
  }

  // y = p1 * t, for the panel that starts at column `first`. With each store it asks for as many
  // bytes of the next slice, which so arrives while the multipliers are busy.
  template <DType kType>
  void MultiplyLeft(const Panel& t, std::int64_t first, std::int64_t slice) const {
    std::uint16_t* to = y() + first;
    const std::int64_t stride = layout_.padded_columns;
    const std::uint8_t* x = plan_.x.data;
    const std::int64_t ahead =
        HWY_MIN(slice + 1, plan_.slices - 1) * plan_.slice_size() + first * plan_.rows;
    const std::int64_t width = t.width;
    Multiply<Terms>(BandsAt(layout_.p1, plan_.rows), t,
                    [=](std::int64_t row, std::int64_t column, const auto& sums) {
                      constexpr std::int64_t kRows = sizeof(sums) / sizeof(VF);
                      Prefetch<1>(x, 2 * (ahead + row * width + column * kRows));
                      StoreRows<kType, Terms::kNormal>(sums, to + row * stride + column, stride);
                    });
  }

  const FlatQuantPlan& plan_;
  const Layout& layout_;
  Word* memory_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_FLAT_QUANT_PRODUCTS_H_
