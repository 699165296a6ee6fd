// Putting one piece of a tensor through one format, and what that measures.
#ifndef LOWBIT_CLI_REPORT_TRIAL_H_
#define LOWBIT_CLI_REPORT_TRIAL_H_

#include <cstdint>
#include <functional>
#include <span>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit::cli {

// Sums, so that pieces and tensors add up. A trial that cannot take its piece returns zeros.
struct Measures {
  Measures& operator+=(const Measures& other);

  double signal_to_noise_db() const;

  std::int64_t elements = 0;  // of the checkpoint
  std::int64_t values = 0;    // that the format stores; SwiGLU makes one of every two elements
  std::int64_t source_bytes = 0;
  std::int64_t stored_bytes = 0;  // with scales, tables and padding
  double signal = 0;              // the sums of the squares of the values and of their errors
  double noise = 0;
  double encode_seconds = 0;  // 0 where no operator does that step
  double decode_seconds = 0;
};

// Whole rows of finite values, padded with zeros to a width that every packed type can have.
struct Piece {
  std::int64_t rows() const { return x.shape()[0]; }
  std::int64_t columns() const { return x.shape()[1]; }
  std::span<const float> values() const;

  // Its own size, and nothing measured yet.
  Measures Unmeasured() const;

  Tensor x;               // in the checkpoint's type
  Tensor widened;         // the same in float32
  std::int64_t elements;  // without the padding
};

using Trial = Result<Measures> (*)(const Piece& piece, DType dtype, const Context& context);

Result<Measures> TryMx(const Piece& piece, DType dtype, const Context& context);
Result<Measures> TryGroups(const Piece& piece, DType dtype, const Context& context);
Result<Measures> TryFlatQuant(const Piece& piece, DType dtype, const Context& context);
Result<Measures> TrySwiglu(const Piece& piece, DType dtype, const Context& context);

// Takes any values, in a tensor of rank 1. `noise` is 0 if every byte came back, and 1 if not.
Result<Measures> TryHans(const TensorView& whole, const Context& context);

inline constexpr std::int64_t kGroupSize = 128;  // of TryGroups

// The quicker of two calls. The caller has made the same call once before, to get the outputs, so
// all buffers are warm.
Status Time(const std::function<Status()>& call, double& seconds);

// Sets `signal` and `noise` from the values that came back, which may be of any wide type.
Status MeasureError(std::span<const float> exact, const Tensor& restored, const Context& context,
                    Measures& measures);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_REPORT_TRIAL_H_
