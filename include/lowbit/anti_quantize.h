// AntiQuantize: dst = (src + offset) * scale, in float32. See docs/anti_quantize.md.
#ifndef LOWBIT_ANTI_QUANTIZE_H_
#define LOWBIT_ANTI_QUANTIZE_H_

#include <cstdint>
#include <optional>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

// Which elements of an [m, n] matrix share a scale and an offset. The values are the device's.
enum class AntiQuantizePolicy : std::int32_t {
  kPerTensor = 0,   // parameters of shape [1, 1]
  kPerChannel = 1,  // [1, n]
  kPerToken = 2,    // [m, 1]
  kPerGroup = 3,    // [m, ceil(n / group_size)], or with k_dim 0 [ceil(m / group_size), n]
};

template <>
struct Names<AntiQuantizePolicy> {
  static constexpr NamedValue<AntiQuantizePolicy> kAll[] = {
      {AntiQuantizePolicy::kPerTensor, "per_tensor"},
      {AntiQuantizePolicy::kPerChannel, "per_channel"},
      {AntiQuantizePolicy::kPerToken, "per_token"},
      {AntiQuantizePolicy::kPerGroup, "per_group"},
  };
};

struct AntiQuantizeInputs {
  TensorView src = {};     // [m, n] or [n], of any 4-bit, 6-bit or 8-bit format but e8m0
  TensorView scale = {};   // float32, float16, bfloat16 or e8m0
  TensorView offset = {};  // optional, and added: pass a zero point z as -z
};

struct AntiQuantizeAttributes {
  std::optional<AntiQuantizePolicy> policy = {};  // required
  std::int64_t k_dim = 1;                         // kPerGroup: the axis along which groups run
  std::int64_t group_size = 0;                    // kPerGroup: required
  std::optional<DType> dst_type = {};             // default: that of `scale`; bfloat16 for e8m0
  bool saturate = false;
};

Result<Tensor> AntiQuantize(const AntiQuantizeInputs& inputs,
                            const AntiQuantizeAttributes& attributes, const Context& context = {});

Status AntiQuantizeInto(const AntiQuantizeInputs& inputs, const AntiQuantizeAttributes& attributes,
                        const MutableTensorView& dst, const Context& context = {});

Result<TensorSpec> AntiQuantizeSpecs(const AntiQuantizeInputs& inputs,
                                     const AntiQuantizeAttributes& attributes);

}  // namespace lowbit

#endif  // LOWBIT_ANTI_QUANTIZE_H_
