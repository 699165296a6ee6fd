// The rounding modes that an encoder does not have itself. A first pass rounds to float32 values
// that the encoder then takes without any change.
#ifndef LOWBIT_SIMD_PREROUND_H_
#define LOWBIT_SIMD_PREROUND_H_

#include "core/buffer.h"
#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

constexpr bool NeedsPrerounding(const Encoding& encoding) {
  switch (encoding.dtype) {
    case DType::kInt4:
    case DType::kInt8: return encoding.mode != RoundMode::kRint || !encoding.saturate;
    case DType::kFloat16:
    case DType::kBFloat16: return encoding.mode != RoundMode::kRint;
    default: return encoding.mode == RoundMode::kHybrid;
  }
}

// From float32 values at `from`, in whole chunks. The two may be the same place.
void Preround(const Encoding& encoding, const void* from, std::int64_t count, float* to);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_PREROUND_H_
