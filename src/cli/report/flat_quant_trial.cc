// FlatQuant with orthogonal factors. Each row is a slice, and their transposes undo them.
#include <Eigen/Core>
#include <cmath>
#include <numbers>
#include <random>

#include "cli/report/trial.h"
#include "core/message.h"
#include "lowbit/lowbit.h"

namespace lowbit::cli {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr std::int64_t kLargestFactor = 256;  // the chips' limit

// The squarest M x N with an even N; M is 0 if no such factors are within the limit.
std::pair<std::int64_t, std::int64_t> SliceShape(std::int64_t columns) {
  for (auto m = static_cast<std::int64_t>(std::sqrt(columns)); m * kLargestFactor >= columns; --m) {
    if (columns % m != 0) continue;
    const std::int64_t n = columns / m;
    return n % 2 == 0 ? std::pair(m, n) : std::pair(n, m);  // `columns` is even, so one of them is
  }
  return {0, 0};
}

// A cosine transform (DCT-IV) after random signs. Like a Hadamard matrix it spreads every value
// over all outputs, and it exists in every size.
Matrix Orthogonal(std::int64_t size) {
  std::minstd_rand random(size);
  Matrix matrix(size, size);
  for (std::int64_t i = 0; i < size; ++i) {
    const double gain = ((random() >> 8) % 2 == 0 ? 1 : -1) * std::sqrt(2.0 / size);
    for (std::int64_t j = 0; j < size; ++j) {
      matrix(i, j) = gain * std::cos(std::numbers::pi / size * (i + 0.5) * (j + 0.5));
    }
  }
  return matrix;
}

Result<Tensor> AsTensor(const Matrix& matrix, DType dtype) {
  return Cast({std::span(matrix.data(), matrix.size()), {matrix.rows(), matrix.cols()}},
              {.dst_type = dtype});
}

TensorView Reshaped(const Tensor& tensor, const Shape& shape) {
  return {tensor.data(), tensor.byte_size(), tensor.dtype(), shape};
}

// In float32, a row for each slice.
Result<Tensor> Dequantize(const FlatQuantOutputs<Tensor>& quantized, const Shape& shape,
                          const Context& context) {
  if (quantized.out.dtype() == DType::kFloat4E2M1) {
    return AntiMxQuant({quantized.out, quantized.quant_scale}, {.dst_type = DType::kFloat32},
                       context);
  }
  return AntiQuantize(
      {Reshaped(quantized.out, shape), Reshaped(quantized.quant_scale, {shape[0], 1})},
      {.policy = AntiQuantizePolicy::kPerToken}, context);
}

void RotateBack(const Matrix& p1, const Matrix& p2, Tensor& slices) {
  const Matrix left = p1.transpose();
  const Matrix right = p2.transpose();
  Matrix half;
  for (std::int64_t k = 0; k < slices.shape()[0]; ++k) {
    Eigen::Map<Matrix> slice(slices.data_as<float>() + k * slices.shape()[1], p1.rows(), p2.rows());
    half.noalias() = slice * right;
    slice.noalias() = left * half;
  }
}

}  // namespace

Result<Measures> TryFlatQuant(const Piece& piece, DType dtype, const Context& context) {
  const auto [m, n] = SliceShape(piece.columns());
  if (m == 0) return Measures();
  const DType input_type = piece.x.dtype() == DType::kFloat16 ? DType::kFloat16 : DType::kBFloat16;
  const Matrix p1 = Orthogonal(m).transpose();
  const Matrix p2 = Orthogonal(n);
  const Result<Tensor> x = Cast(piece.x, {.dst_type = input_type}, context);
  const Result<Tensor> left = AsTensor(p1, input_type);
  const Result<Tensor> right = AsTensor(p2, input_type);
  for (const auto* input : {&x, &left, &right}) LOWBIT_TRY(input->status());

  Measures measures = piece.Unmeasured();
  const FlatQuantInputs inputs = {Reshaped(*x, {piece.rows(), m, n}), *left, *right};
  const FlatQuantAttributes attributes = {.dst_dtype = dtype};
  auto quantized = FlatQuant(inputs, attributes, context);
  LOWBIT_TRY(quantized.status());
  const FlatQuantOutputs<MutableTensorView> outputs = {quantized->out, quantized->quant_scale};
  LOWBIT_TRY(Time([&] { return FlatQuantInto(inputs, attributes, outputs, context); },
                  measures.encode_seconds));
  measures.stored_bytes = outputs.out.byte_size() + outputs.quant_scale.byte_size();

  Result<Tensor> restored = Dequantize(*quantized, piece.x.shape(), context);
  LOWBIT_TRY(restored.status());
  RotateBack(p1, p2, *restored);
  LOWBIT_TRY(MeasureError(piece.values(), *restored, context, measures));
  return measures;
}

}  // namespace lowbit::cli
