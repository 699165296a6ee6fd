// DynamicMxQuant: blocks along one axis, each with a power-of-two scale and narrow float
// elements. See docs/dynamic_mx_quant.md.
#ifndef LOWBIT_DYNAMIC_MX_QUANT_H_
#define LOWBIT_DYNAMIC_MX_QUANT_H_

#include <cstdint>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

// How a block's largest magnitude becomes its scale. The values are the device's.
enum class ScaleAlg : std::int32_t {
  kExponent = 0,    // its exponent, as in OCP MX; the largest elements may saturate
  kRoundUp = 1,     // rounded up, so that none does; 8-bit types only
  kAdjustable = 2,  // rounded up for a range of `dst_type_max`; float4_e2m1 only
};

template <>
struct Names<ScaleAlg> {
  static constexpr NamedValue<ScaleAlg> kAll[] = {
      {ScaleAlg::kExponent, "exponent"},
      {ScaleAlg::kRoundUp, "round_up"},
      {ScaleAlg::kAdjustable, "adjustable"},
  };
};

struct DynamicMxQuantAttributes {
  std::int64_t axis = -1;
  RoundMode round_mode = RoundMode::kRint;  // 4-bit and 6-bit types also take kRound and kFloor
  DType dst_type = DType::kFloat4E2M1;      // a 4-bit or 6-bit float, e4m3fn or e5m2
  std::int64_t blocksize = 32;              // a multiple of 32, at most 1024
  ScaleAlg scale_alg = ScaleAlg::kExponent;
  float dst_type_max = 0;   // kAdjustable: 6 to 12; 0 means 6
  float max_low_bound = 0;  // kRoundUp: a floor under the largest magnitude
};

template <class T>
struct DynamicMxQuantOutputs {
  T y = {};        // `dst_type`, in the shape of x
  T mxscale = {};  // e8m0: the shape of x with pairs of blocks along `axis`, then a dimension of 2
};

// `x` is float32, float16 or bfloat16, of rank 1 to 7.
Result<DynamicMxQuantOutputs<Tensor>> DynamicMxQuant(
    const TensorView& x, const DynamicMxQuantAttributes& attributes = {},
    const Context& context = {});

Status DynamicMxQuantInto(const TensorView& x, const DynamicMxQuantAttributes& attributes,
                          const DynamicMxQuantOutputs<MutableTensorView>& outputs,
                          const Context& context = {});

Result<DynamicMxQuantOutputs<TensorSpec>> DynamicMxQuantSpecs(
    const TensorView& x, const DynamicMxQuantAttributes& attributes = {});

}  // namespace lowbit

#endif  // LOWBIT_DYNAMIC_MX_QUANT_H_
