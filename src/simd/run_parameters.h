// The scales or offsets of a run of elements as float32, for each way in which they can lie.
#ifndef LOWBIT_SIMD_RUN_PARAMETERS_H_
#define LOWBIT_SIMD_RUN_PARAMETERS_H_

#include "simd/paired_scales.h"
#include "simd/row_repeater.h"
#include "simd/scale_run.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {

class RunParameters {
 public:
  static constexpr std::int64_t kCapacity = 4096;

  // It widens `reach` values at a time, unless they are to come from `paired`.
  RunParameters(const Elements& values, std::int64_t reach, PairedScales<kCapacity>* paired)
      : paired_(paired), window_(values, reach) {}

  // `count` values, from number `column` of the row of them that starts at `base`.
  HWY_INLINE const float* At(std::int64_t base, std::int64_t column, std::int64_t count) {
    return paired_ != nullptr ? paired_->At(base + 2 * column, count)
                              : window_.At(base + column, count);
  }

  // The rest give each element of a run a value of its own.

  // For the elements `part`: groups of `size`, of whose first `phase` elements lie before them.
  HWY_INLINE void SpellGroups(const float* values, std::int64_t size, std::int64_t phase,
                              Range part) {
    for (std::int64_t end = part.begin + size - phase; part.begin < part.end; end += size) {
      const VF value = BroadcastFrom(values++);
      for (std::int64_t i = part.begin; i < std::min(end, part.end); i += kFloatLanes) {
        StoreVector(value, spelled_out_ + i);
      }
      part.begin = end;
    }
  }

  // For the elements `part`: one row of values, again and again.
  HWY_INLINE void SpellRows(const float* values, const RowRepeater& repeater, Range part) {
    repeater.Repeat(values, part.end - part.begin, spelled_out_ + part.begin);
  }

  // Ends a run of `count`, and returns its values: the rest of its last chunk is read too.
  HWY_INLINE const float* EndAt(std::int64_t count) {
    StoreFloats(Splat(0), spelled_out_ + count);
    return spelled_out_;
  }

 private:
  PairedScales<kCapacity>* paired_;
  Window<kCapacity> window_;
  alignas(64) float spelled_out_[kLongestRun + kChunk];
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_RUN_PARAMETERS_H_
