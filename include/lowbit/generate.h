// Seeded test inputs. See docs/oracle.md.
#ifndef LOWBIT_GENERATE_H_
#define LOWBIT_GENERATE_H_

#include <cstdint>

#include "lowbit/tensor.h"

namespace lowbit {
namespace oracle {

enum class Values : std::int32_t {
  // What breaks kernels, in runs of 32: ties of every narrower format and their neighbours, zero
  // blocks, subnormals, outliers, the ends of the range, and ordinary values in between.
  kEdgeCases = 0,
  // Bell-shaped around zero with the deviation `magnitude`, and within 3.5 times that.
  kWeights = 1,
  // The same, but one column in 64 is 16 times as large.
  kActivations = 2,
  // Positive, from `magnitude` / 2 to 2 * `magnitude`.
  kScales = 3,
};

struct GenerateOptions {
  std::uint64_t seed = 0;
  Values values = Values::kEdgeCases;
  float magnitude = 1;  // of the ordinary values; finite and above 0
  // Plants NaN, +Inf and -Inf, as far as the type has them: one of each, and one more for every
  // 1024 elements. Without it, every value is finite.
  bool non_finite = false;
};

// A tensor of any type and shape. The same arguments give the same bytes on every CPU and with
// every compiler.
Result<Tensor> Generate(const TensorSpec& spec, const GenerateOptions& options = {});

// The same into the caller's buffer.
Status GenerateInto(const MutableTensorView& tensor, const GenerateOptions& options = {});

}  // namespace oracle

template <>
struct Names<oracle::Values> {
  static constexpr NamedValue<oracle::Values> kAll[] = {
      {oracle::Values::kEdgeCases, "edge_cases"},
      {oracle::Values::kWeights, "weights"},
      {oracle::Values::kActivations, "activations"},
      {oracle::Values::kScales, "scales"},
  };
};

}  // namespace lowbit

#endif  // LOWBIT_GENERATE_H_
