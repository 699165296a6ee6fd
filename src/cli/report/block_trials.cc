// The formats that give each run of a row its own scale: MX, and integers in groups.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/report/trial.h"
#include "core/buffer.h"
#include "core/message.h"
#include "lowbit/lowbit.h"

namespace lowbit::cli {
namespace {

// Round-to-nearest with a zero point, as GPTQ and AWQ checkpoints store weights. No operator of
// the library does this step; AntiQuantize undoes it.
struct Groups {
  Groups(const Piece& piece, DType dtype) : levels(piece.values().size()) {
    for (std::int64_t row = 0; row < piece.rows(); ++row) {
      for (std::int64_t column = 0; column < piece.columns(); column += kGroupSize) {
        const std::int64_t begin = row * piece.columns() + column;
        const std::int64_t count = std::min(kGroupSize, piece.columns() - column);
        Add(piece.values().subspan(begin, count), LargestValue(dtype), &levels[begin]);
      }
    }
  }

  void Add(std::span<const float> group, float top_code, float* group_levels) {
    float low = 0;
    float high = 0;
    for (const float value : group) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    const float steps = 2 * top_code + 1;
    const BFloat16 step(high / steps - low / steps, RoundMode::kCeil);
    const float divisor = step.bits() == 0 ? 1 : float{step};
    const float offset = std::rint(low / divisor) + top_code + 1;
    for (std::size_t i = 0; i < group.size(); ++i) group_levels[i] = group[i] / divisor - offset;
    scales.push_back(step);
    offsets.emplace_back(offset);
  }

  std::vector<float> levels;  // the codes before rounding
  std::vector<BFloat16> scales;
  std::vector<BFloat16> offsets;
};

}  // namespace

Result<Measures> TryMx(const Piece& piece, DType dtype, const Context& context) {
  Measures measures = piece.Unmeasured();
  const DynamicMxQuantAttributes encoding = {.dst_type = dtype};
  auto mx = DynamicMxQuant(piece.x, encoding, context);
  LOWBIT_TRY(mx.status());
  LOWBIT_TRY(Time(
      [&] {
        return DynamicMxQuantInto(piece.x, encoding, {mx->y, mx->mxscale}, context);
      },
      measures.encode_seconds));
  measures.stored_bytes = mx->y.byte_size() + mx->mxscale.byte_size();

  const AntiMxQuantInputs stored = {mx->y, mx->mxscale};
  const AntiMxQuantAttributes decoding = {.dst_type = piece.x.dtype()};
  Result<Tensor> restored = AntiMxQuant(stored, decoding, context);
  LOWBIT_TRY(restored.status());
  LOWBIT_TRY(Time([&] { return AntiMxQuantInto(stored, decoding, *restored, context); },
                  measures.decode_seconds));
  LOWBIT_TRY(MeasureError(piece.values(), *restored, context, measures));
  return measures;
}

Result<Measures> TryGroups(const Piece& piece, DType dtype, const Context& context) {
  Measures measures = piece.Unmeasured();
  const Groups groups(piece, dtype);
  const Result<Tensor> codes = Cast({groups.levels, piece.x.shape()}, {.dst_type = dtype}, context);
  LOWBIT_TRY(codes.status());
  const Shape per_group = {piece.rows(), internal::DivideUp(piece.columns(), kGroupSize)};
  const AntiQuantizeInputs stored = {
      *codes, {groups.scales, per_group}, {groups.offsets, per_group}};
  measures.stored_bytes = codes->byte_size() + stored.scale.byte_size() + stored.offset.byte_size();

  const AntiQuantizeAttributes decoding = {.policy = AntiQuantizePolicy::kPerGroup,
                                           .group_size = kGroupSize,
                                           .dst_type = piece.x.dtype()};
  Result<Tensor> restored = AntiQuantize(stored, decoding, context);
  LOWBIT_TRY(restored.status());
  LOWBIT_TRY(Time([&] { return AntiQuantizeInto(stored, decoding, *restored, context); },
                  measures.decode_seconds));
  LOWBIT_TRY(MeasureError(piece.values(), *restored, context, measures));
  return measures;
}

}  // namespace lowbit::cli
