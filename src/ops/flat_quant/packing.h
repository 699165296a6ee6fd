// Converting a matrix of 16-bit elements straight into the layouts of gebp.h.
#ifndef LOWBIT_OPS_FLAT_QUANT_PACKING_H_
#define LOWBIT_OPS_FLAT_QUANT_PACKING_H_

#include "ops/flat_quant/gebp.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Row-major, at any alignment. Rows are read in whole vectors, so the last one may be overrun by
// less than kChunk bytes.
struct Matrix {
  const std::uint8_t* data;
  std::int64_t rows;
  std::int64_t row_bytes;
};

// Lane i of vector r moves to place i * kBandRows + r among all the lanes. Parting the even places
// from the odd ones rotates the bits of each place by one, so log2(lanes) rounds of that do it.
HWY_INLINE void InterleaveBand(VF (&vectors)[kBandRows]) {
  HWY_UNROLL(4)
  for (int lanes = kFloatLanes; lanes > 1; lanes /= 2) {
    VF parted[kBandRows];
    HWY_UNROLL(4)
    for (int i = 0; i < kBandRows / 2; ++i) {
      parted[i] = hn::ConcatEven(df, vectors[2 * i + 1], vectors[2 * i]);
      parted[kBandRows / 2 + i] = hn::ConcatOdd(df, vectors[2 * i + 1], vectors[2 * i]);
    }
    HWY_UNROLL(8)
    for (int i = 0; i < kBandRows; ++i) vectors[i] = parted[i];
  }
}

// The bytes of a row that make one vector of words in a band, and in a panel.
template <class Terms>
inline constexpr std::int64_t kBandStep = 2 * Terms::kPerWord* kFloatLanes;
inline constexpr std::int64_t kPanelStep = 2 * kFloatLanes;

// The last row is repeated to fill its band.
template <class Terms>
HWY_NOINLINE void PackBands(const Matrix matrix, Word* to) {
  for (std::int64_t top = 0; top < matrix.rows; top += kBandRows) {
    const std::uint8_t* rows[kBandRows];
    HWY_UNROLL(8)
    for (int i = 0; i < kBandRows; ++i) {
      rows[i] = matrix.data + HWY_MIN(top + i, matrix.rows - 1) * matrix.row_bytes;
    }
    for (std::int64_t offset = 0; offset < matrix.row_bytes; offset += kBandStep<Terms>) {
      VF words[kBandRows];
      HWY_UNROLL(8)
      for (int i = 0; i < kBandRows; ++i) words[i] = Terms::LoadAlong(rows[i] + offset);
      InterleaveBand(words);
      HWY_UNROLL(8)
      for (int i = 0; i < kBandRows; ++i, to += kFloatLanes) hn::Store(words[i], df, to);
    }
  }
}

// Takes the columns from `first` on.
template <class Terms>
HWY_NOINLINE void PackPanel(const Matrix matrix, std::int64_t first, const Panel panel) {
  for (std::int64_t column = 0; column < panel.width; column += kFloatLanes) {
    const std::uint8_t* from = matrix.data + 2 * (first + column);
    HWY_UNROLL(4)
    for (std::int64_t i = 0; i < panel.depth; ++i) {
      hn::Store(Terms::LoadDown(from + i * Terms::kPerWord * matrix.row_bytes, matrix.row_bytes),
                df, panel.words + i * panel.width + column);
    }
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_FLAT_QUANT_PACKING_H_
