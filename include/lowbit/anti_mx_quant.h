// AntiMxQuant: the inverse of DynamicMxQuant. See docs/anti_mx_quant.md.
#ifndef LOWBIT_ANTI_MX_QUANT_H_
#define LOWBIT_ANTI_MX_QUANT_H_

#include <cstdint>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

// The two outputs of DynamicMxQuant.
struct AntiMxQuantInputs {
  TensorView x = {};
  TensorView mxscale = {};
};

struct AntiMxQuantAttributes {
  std::int64_t axis = -1;
  DType dst_type = DType::kBFloat16;  // or float16, float32
  std::int64_t blocksize = 32;
};

Result<Tensor> AntiMxQuant(const AntiMxQuantInputs& inputs,
                           const AntiMxQuantAttributes& attributes = {},
                           const Context& context = {});

Status AntiMxQuantInto(const AntiMxQuantInputs& inputs, const AntiMxQuantAttributes& attributes,
                       const MutableTensorView& y, const Context& context = {});

Result<TensorSpec> AntiMxQuantSpecs(const AntiMxQuantInputs& inputs,
                                    const AntiMxQuantAttributes& attributes = {});

}  // namespace lowbit

#endif  // LOWBIT_ANTI_MX_QUANT_H_
