// DequantSwigluQuant, with a piece standing in for the int32 result of a matrix product.
#include <cmath>
#include <vector>

#include "cli/report/trial.h"
#include "core/message.h"
#include "lowbit/lowbit.h"

namespace lowbit::cli {
namespace {

constexpr float kWeightScale = 1.0F / 4096;

// Scaled so that the dequantized values have a mean square of 1, where the activation bends.
std::vector<std::int32_t> AsAccumulators(std::span<const float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  const double gain = squares == 0 ? 0 : std::sqrt(values.size() / squares) / kWeightScale;
  std::vector<std::int32_t> accumulators(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    accumulators[i] = static_cast<std::int32_t>(values[i] * gain);
  }
  return accumulators;
}

std::vector<float> Unquantized(const std::vector<std::int32_t>& x, std::size_t half_row) {
  std::vector<float> y(x.size() / 2);
  for (std::size_t start = 0; start < y.size(); start += half_row) {
    for (std::size_t i = 0; i < half_row; ++i) {
      const float linear = x[2 * start + i] * kWeightScale;
      const float gate = x[2 * start + half_row + i] * kWeightScale;
      y[start + i] = gate / (1 + std::exp(-gate)) * linear;
    }
  }
  return y;
}

}  // namespace

Result<Measures> TrySwiglu(const Piece& piece, DType dtype, const Context& context) {
  Measures measures = piece.Unmeasured();
  const std::vector<std::int32_t> x = AsAccumulators(piece.values());
  const std::vector<float> weight_scale(piece.columns(), kWeightScale);
  const DequantSwigluQuantInputs inputs = {{x, piece.x.shape()}, weight_scale};
  const DequantSwigluQuantAttributes attributes = {.quant_mode = QuantMode::kDynamic,
                                                   .dst_type = dtype};
  auto quantized = DequantSwigluQuant(inputs, attributes, context);
  LOWBIT_TRY(quantized.status());
  const DequantSwigluQuantOutputs<MutableTensorView> outputs = {quantized->y, quantized->scale};
  LOWBIT_TRY(Time([&] { return DequantSwigluQuantInto(inputs, attributes, outputs, context); },
                  measures.encode_seconds));
  measures.values = outputs.y.num_elements();
  measures.source_bytes = 0;  // the outputs do not stand for the checkpoint, so there is no ratio
  measures.stored_bytes = outputs.y.byte_size() + outputs.scale.byte_size();

  const TensorView row_scales = {
      outputs.scale.data(), outputs.scale.byte_size(), DType::kFloat32, {piece.rows(), 1}};
  const Result<Tensor> restored =
      AntiQuantize({outputs.y, row_scales}, {.policy = AntiQuantizePolicy::kPerToken}, context);
  LOWBIT_TRY(restored.status());
  LOWBIT_TRY(MeasureError(Unquantized(x, piece.columns() / 2), *restored, context, measures));
  return measures;
}

}  // namespace lowbit::cli
