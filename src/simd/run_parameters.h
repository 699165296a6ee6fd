// The scales or offsets of a run of elements as float32, for each way in which they can lie.
#ifndef LOWBIT_SIMD_RUN_PARAMETERS_H_
#define LOWBIT_SIMD_RUN_PARAMETERS_H_

#include "simd/load.h"
#include "simd/stream.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {

class RunParameters {
 public:
  static constexpr std::int64_t kLongestRun = 2048;
  static constexpr std::int64_t kCapacity = 4096;

  // It widens `reach` values at a time. `paired` values are every other byte of an e8m0 tensor.
  RunParameters(const Elements& values, std::int64_t reach, bool paired)
      : values_(values), reach_(reach), paired_(paired), window_(values, reach) {}

  // `count` values, from number `column` of the row of them that starts at `base`.
  HWY_INLINE const float* At(std::int64_t base, std::int64_t column, std::int64_t count) {
    return paired_ ? EveryOther(base + 2 * column, count) : window_.At(base + column, count);
  }

  // The rest give each element of a run a value of its own, in spelled_out().
  const float* spelled_out() const { return spelled_out_; }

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

  // For the elements `part`: one row of `columns` values, again and again. `wrap` is WrapAround's.
  HWY_INLINE void SpellRows(const float* values, std::int64_t columns, VI32 wrap, Range part) {
    if (columns <= kFloatLanes) {
      const VF rows = hn::TableLookupLanes(LoadVector(df, values), hn::IndicesFromVec(df, wrap));
      const std::int64_t step = static_cast<int>(kFloatLanes) / static_cast<int>(columns) * columns;
      for (std::int64_t i = part.begin; i < part.end; i += step)
        StoreVector(rows, spelled_out_ + i);
      return;
    }
    for (std::int64_t start = part.begin; start < part.end; start += columns) {
      for (std::int64_t i = 0; i < columns; i += kFloatLanes) {
        StoreVector(LoadVector(df, values + i), spelled_out_ + start + i);
      }
    }
  }

  // Each lane's number modulo `columns`.
  HWY_INLINE static VI32 WrapAround(std::int64_t columns) {
    const VF lanes = hn::Iota(df, 0);
    const VF period = hn::Set(df, static_cast<float>(columns));
    return RoundToInt32(lanes - hn::Floor(lanes / period) * period);
  }

  // Ends a run of `count`: the rest of its last chunk is read too.
  HWY_INLINE void EndAt(std::int64_t count) { StoreFloats(Splat(0), spelled_out_ + count); }

 private:
  HWY_INLINE const float* EveryOther(std::int64_t first, std::int64_t count) {
    if (first >= held_.begin && first + 2 * count <= held_.end && (first - held_.begin) % 2 == 0) {
      return unpaired_ + (first - held_.begin) / 2;
    }
    count = std::min(reach_, (values_.count - first + 1) / 2);
    held_ = {first, first + 2 * count};
    Reader<2 * kCapacity> reader(values_.data, values_.count);
    const std::uint8_t* pairs = reader.At(first, TouchedBytes(count, 16));
    std::int64_t i = 0;
    for (; i < count; i += kFloatLanes) {
      const VU32 both = hn::PromoteTo(du32, LoadVector(kPerFloat<std::uint16_t>, pairs + 2 * i));
      StoreVector(DecodeE8M0(both & hn::Set(du32, 0xFF)), unpaired_ + i);
    }
    StoreFloats(Splat(0), unpaired_ + i);
    return unpaired_;
  }

  Elements values_;
  std::int64_t reach_;
  bool paired_;
  Range held_;
  Window<kCapacity> window_;
  alignas(64) float unpaired_[kCapacity + kChunk];
  alignas(64) float spelled_out_[kLongestRun + kChunk];
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_RUN_PARAMETERS_H_
