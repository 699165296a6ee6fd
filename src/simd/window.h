// A parameter tensor of any wide type, as float32, a part at a time.
#ifndef LOWBIT_SIMD_WINDOW_H_
#define LOWBIT_SIMD_WINDOW_H_

#include <algorithm>

#include "simd/chunk.h"
#include "simd/convert.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Keeps the part that it last widened, so that rows which share their parameters share that work.
template <std::int64_t kCapacity>
class Window {
 public:
  // It widens `reach` values at a time: at least as many as are ever asked for.
  explicit Window(const Elements& elements, std::int64_t reach = kCapacity)
      : elements_(elements), reach_(reach), in_place_(BitWidth(elements.dtype) == 32) {}

  // `count` values from `first` on, readable to the end of their last chunk. They may be the
  // tensor's own, at any alignment, so they are for LoadFloats and BroadcastFrom alone.
  HWY_INLINE const float* At(std::int64_t first, std::int64_t count) {
    if (first >= held_.begin && first + count <= held_.end) return values_ + (first - held_.begin);
    if (in_place_ && first + ((count + kChunk - 1) & -kChunk) <= elements_.count) {
      return reinterpret_cast<const float*>(elements_.data) + first;
    }
    return Fill(first);
  }

 private:
  HWY_NOINLINE const float* Fill(std::int64_t first) {
    held_ = {first, std::min(first + reach_, elements_.count)};
    const std::int64_t count = held_.end - first;
    WidenPart(elements_, first, count, values_);
    StoreFloats(Splat(0), values_ + RoundUp(count, kChunk));
    return values_;
  }

  Elements elements_;
  std::int64_t reach_;
  bool in_place_;
  Range held_;
  alignas(64) float values_[kCapacity + kChunk];
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_WINDOW_H_
