// The scales or offsets of a run of elements as float32, for each way in which they can lie.
#ifndef LOWBIT_SIMD_RUN_PARAMETERS_H_
#define LOWBIT_SIMD_RUN_PARAMETERS_H_

#include "simd/load.h"
#include "simd/stream.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {

class RunParameters {
 public:
  static constexpr std::int64_t kLongestRun = 1024;
  // Rows up to this long that share their parameters are joined into runs.
  static constexpr std::int64_t kShortRow = 256;

  // A row that fits is kept whole, for the rows after it.
  RunParameters(const Elements& values, std::int64_t columns)
      : values_(values),
        reach_(columns <= kCapacity ? kCapacity : kLongestRun),
        window_(values, reach_) {}

  HWY_INLINE const float* At(std::int64_t first, std::int64_t count) {
    return window_.At(first, count);
  }

  // One for each element, from groups of `size`; the run starts `phase` elements into the first.
  const float* SpelledOut(std::int64_t first, std::int64_t groups, std::int64_t size,
                          std::int64_t phase, std::int64_t count) {
    const float* values = window_.At(first, groups);
    std::int64_t start = 0;
    for (std::int64_t end = size - phase; start < count; start = end, end += size) {
      const VF value = hn::Set(df, *values++);
      for (std::int64_t i = start; i < std::min(end, count); i += kFloatLanes) {
        StoreVector(value, spelled_out_ + i);
      }
    }
    StoreFloats(Splat(0), spelled_out_ + count);
    return spelled_out_;
  }

  // Every other e8m0 code, from byte `first` on.
  const float* EveryOther(std::int64_t first, std::int64_t count) {
    if (first >= held_.begin && first + 2 * count <= held_.end && (first - held_.begin) % 2 == 0) {
      return spelled_out_ + (first - held_.begin) / 2;
    }
    count = std::min(reach_, (values_.count - first + 1) / 2);
    held_ = {first, first + 2 * count};
    Reader<2 * kCapacity> reader(values_);
    const std::uint8_t* pairs = reader.At(first, TouchedBytes(count, 16));
    for (std::int64_t i = 0; i < count; i += kFloatLanes) {
      const VU32 both = hn::PromoteTo(du32, LoadVector(kPerFloat<std::uint16_t>, pairs + 2 * i));
      StoreVector(DecodeE8M0(both & hn::Set(du32, 0xFF)), spelled_out_ + i);
    }
    StoreFloats(Splat(0), spelled_out_ + count);
    return spelled_out_;
  }

  // A short row that `find` gives, again and again for `count` values; `first` identifies it.
  template <class Find>
  HWY_INLINE const float* Repeated(std::int64_t first, std::int64_t columns, std::int64_t count,
                                   Find find) {
    if (first != repeated_first_) {
      std::memcpy(repeated_, find(), RoundUp(columns, kChunk) * sizeof(float));
      repeated_first_ = first;
      repeated_count_ = columns;
    }
    for (; repeated_count_ < count; repeated_count_ *= 2) {
      std::memcpy(repeated_ + repeated_count_, repeated_, repeated_count_ * sizeof(float));
    }
    return repeated_;
  }

 private:
  static constexpr std::int64_t kCapacity = 4096;

  Elements values_;
  std::int64_t reach_;
  Window<kCapacity> window_;
  Range held_;
  std::int64_t repeated_first_ = -1;
  std::int64_t repeated_count_ = 0;
  alignas(64) float spelled_out_[kCapacity + kChunk];
  alignas(64) float repeated_[2 * (kLongestRun + kShortRow)];
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_RUN_PARAMETERS_H_
