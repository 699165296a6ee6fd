// The scalar steps of docs/flat_quant.md. The reference and the admissible bounds are both made of
// them, and of ops/dynamic_mx_quant/block_reference.h for the float4 output.
#ifndef LOWBIT_OPS_FLAT_QUANT_STEPS_H_
#define LOWBIT_OPS_FLAT_QUANT_STEPS_H_

#include "core/elements.h"
#include "ops/flat_quant/plan.h"

namespace lowbit::internal::flat {

// How many leading slices are quantized. The others get zeros.
inline std::int64_t SlicesInUse(const FlatQuantPlan& plan) {
  const Elements& list = plan.group_list;
  const GroupListType type = plan.attributes.group_list_type;
  const std::int64_t step = type == GroupListType::kPairs ? 2 : 1;
  std::uint64_t total = 0;  // unsigned, so that it wraps and a negative one is large
  for (std::int64_t i = step - 1; i < list.count; i += step) {
    const auto entry = ReadAs<std::uint64_t>(list.data, i);
    total = type == GroupListType::kRunningTotals ? entry : total + entry;
  }
  const bool cuts = total > 0 && total < static_cast<std::uint64_t>(plan.slices);
  return cuts ? static_cast<std::int64_t>(total) : plan.slices;
}

// `peak` is the largest magnitude in the slice, or NaN if it holds one.
inline float Scale(float peak, float clip_ratio) { return (peak * clip_ratio) / 7; }

inline float Gain(float peak, float clip_ratio) { return peak == 0 ? 7 : (7 / clip_ratio) / peak; }

// The device reaches int4 through float16.
inline std::uint32_t Int4Code(float y, float gain, RoundMode mode = RoundMode::kRint) {
  return Encode({DType::kInt4, mode, /*saturate=*/true}, RoundedTo(DType::kFloat16, y * gain));
}

}  // namespace lowbit::internal::flat

#endif  // LOWBIT_OPS_FLAT_QUANT_STEPS_H_
