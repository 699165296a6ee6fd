// Cast: any of the 13 number formats to any other, with one rounding. See docs/formats.md.
#ifndef LOWBIT_CAST_H_
#define LOWBIT_CAST_H_

#include <optional>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

struct CastAttributes {
  std::optional<DType> dst_type = {};        // required
  std::optional<RoundMode> round_mode = {};  // default: DefaultRoundMode(dst_type)
  std::optional<bool> saturate = {};         // default: SaturatesByDefault(dst_type)
};

Result<Tensor> Cast(const TensorView& x, const CastAttributes& attributes,
                    const Context& context = {});

Status CastInto(const TensorView& x, const CastAttributes& attributes, const MutableTensorView& y,
                const Context& context = {});

Result<TensorSpec> CastSpecs(const TensorView& x, const CastAttributes& attributes);

}  // namespace lowbit

#endif  // LOWBIT_CAST_H_
