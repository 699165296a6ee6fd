// What the foreign kernels are made of.
#ifndef LOWBIT_TESTS_ORACLE_FOREIGN_PARTS_H_
#define LOWBIT_TESTS_ORACLE_FOREIGN_PARTS_H_

#include <algorithm>
#include <cmath>
#include <span>

#include "core/elements.h"
#include "oracle/foreign_kernels.h"

namespace lowbit::testing {

template <class Op>
struct Arguments {
  explicit Arguments(const TestCall& call) {
    EXPECT_TRUE(internal::Bind<Op>(call.named(), inputs, attributes).ok());
  }

  typename Op::Inputs inputs;
  typename Op::Attributes attributes;
};

// As a device's memory is before a kernel writes it.
inline Tensor Garbage(const TensorSpec& spec) {
  Tensor tensor = *Tensor::Allocate(spec);
  for (std::size_t i = 0; i < tensor.byte_size(); ++i) tensor.data()[i] = i * 151 + 205;
  return tensor;
}

inline std::int64_t PackedPlace(DType dtype, std::int64_t index, Bug bug) {
  return bug == Bug::kNibblesSwapped && BitWidth(dtype) == 4 ? index ^ 1 : index;
}

inline float Load(const TensorView& tensor, std::int64_t index, Bug bug = Bug::kNone) {
  if (tensor.dtype() == DType::kInt32) return internal::ReadAs<std::int32_t>(tensor.data(), index);
  return internal::ReadFloat(internal::ElementsOf(tensor), PackedPlace(tensor.dtype(), index, bug));
}

inline void Store(Tensor& tensor, std::int64_t index, float value, RoundMode mode, bool saturate,
                  Bug bug) {
  if (bug == Bug::kTiesAway) mode = RoundMode::kRound;
  if (bug == Bug::kTruncates) mode = RoundMode::kTrunc;
  if (bug == Bug::kRoundsTwice) value = internal::RoundedTo(DType::kBFloat16, value);
  std::uint32_t code = Encode(tensor.dtype(), value, mode, saturate || bug == Bug::kSaturates);
  if (bug == Bug::kDropsNegativeZero && Decode(tensor.dtype(), code) == 0) code = 0;
  internal::WriteCode(tensor.data(), tensor.dtype(), PackedPlace(tensor.dtype(), index, bug), code);
}

// NaN if there is one.
inline float PeakOf(std::span<const float> values, Bug bug = Bug::kNone) {
  float peak = 0;
  for (const float value : values) {
    peak = internal::MaxOrNaN(peak, bug == Bug::kPeakWithoutAbs ? value : std::abs(value));
  }
  return peak;
}

// The MX scale code of a finite peak; `round_up` keeps the peak from saturating.
inline int ScaleCode(float peak, DType dtype, bool round_up, Bug bug) {
  if (peak == 0) return 0;
  round_up = (round_up || bug == Bug::kScaleRoundedUp) && bug != Bug::kScaleRoundedDown;
  int exponent = std::max(std::ilogb(peak), -127) - std::ilogb(LargestValue(dtype));
  if (round_up && std::ldexp(peak, -exponent) > LargestValue(dtype)) ++exponent;
  return std::max(exponent + 127 + (bug == Bug::kScaleExponent ? 1 : 0), 0);
}

Outputs ForeignSwiglu(const TestCall& call, const Style& style);
Outputs ForeignFlatQuant(const TestCall& call, const Style& style);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_ORACLE_FOREIGN_PARTS_H_
