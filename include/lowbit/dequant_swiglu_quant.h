// DequantSwigluQuant: scales a matmul result to float32, combines its values in pairs with a
// gated activation, and quantizes each row. See docs/dequant_swiglu_quant.md.
#ifndef LOWBIT_DEQUANT_SWIGLU_QUANT_H_
#define LOWBIT_DEQUANT_SWIGLU_QUANT_H_

#include <cstdint>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

enum class QuantMode : std::int32_t {
  kStatic = 0,   // divides by `quant_scale` and adds `quant_offset`
  kDynamic = 1,  // multiplies by `quant_scale`, then scales each row to the range of `dst_type`
};

template <>
struct Names<QuantMode> {
  static constexpr NamedValue<QuantMode> kAll[] = {
      {QuantMode::kStatic, "static"},
      {QuantMode::kDynamic, "dynamic"},
  };
};

// The values are the device's.
enum class SwigluMode : std::int32_t {
  kPlain = 0,        // silu(a) * b, with a and b from the two halves of the axis
  kInterleaved = 1,  // as kClamped, with a and b from even and odd positions
  kClamped = 2,      // a and b are clamped first; uses `glu_alpha` and `glu_bias`
  kClampedGate = 3,  // silu(a) and b are clamped
};

template <>
struct Names<SwigluMode> {
  static constexpr NamedValue<SwigluMode> kAll[] = {
      {SwigluMode::kPlain, "plain"},
      {SwigluMode::kInterleaved, "interleaved"},
      {SwigluMode::kClamped, "clamped"},
      {SwigluMode::kClampedGate, "clamped_gate"},
  };
};

struct DequantSwigluQuantInputs {
  TensorView x = {};                 // int32, float16 or bfloat16, of rank 2 or more
  TensorView weight_scale = {};      // by column of x; required for int32 x
  TensorView activation_scale = {};  // by row of x; optional, int32 x only
  TensorView bias = {};              // by column or element of x; optional, int32 x only
  TensorView quant_scale = {};       // one value, or by column of y; optional
  TensorView quant_offset = {};      // the same; static mode only
  TensorView group_index = {};       // the row count of each group, not running totals; optional
};

struct DequantSwigluQuantAttributes {
  bool activate_left = false;  // whether the first half goes through the activation
  QuantMode quant_mode = QuantMode::kStatic;
  DType dst_type = DType::kInt8;
  RoundMode round_mode = RoundMode::kRint;  // hifloat8 needs kRound; 4-bit floats take all five
  std::int64_t activate_dim = -1;           // the axis that is halved
  SwigluMode swiglu_mode = SwigluMode::kPlain;
  float clamp_limit = 7.0F;
  float glu_alpha = 1.702F;
  float glu_bias = 1.0F;
};

template <class T>
struct DequantSwigluQuantOutputs {
  T y = {};      // `dst_type`, in the shape of x with `activate_dim` halved
  T scale = {};  // float32, one for each row of y; zeros in static mode
};

Result<DequantSwigluQuantOutputs<Tensor>> DequantSwigluQuant(
    const DequantSwigluQuantInputs& inputs, const DequantSwigluQuantAttributes& attributes = {},
    const Context& context = {});

// In dynamic mode it allocates one float32 row of y for each worker, or two short ones.
Status DequantSwigluQuantInto(const DequantSwigluQuantInputs& inputs,
                              const DequantSwigluQuantAttributes& attributes,
                              const DequantSwigluQuantOutputs<MutableTensorView>& outputs,
                              const Context& context = {});

Result<DequantSwigluQuantOutputs<TensorSpec>> DequantSwigluQuantSpecs(
    const DequantSwigluQuantInputs& inputs, const DequantSwigluQuantAttributes& attributes = {});

}  // namespace lowbit

#endif  // LOWBIT_DEQUANT_SWIGLU_QUANT_H_
