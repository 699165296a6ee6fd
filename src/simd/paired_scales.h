// The e8m0 scales of MX along an inner axis, where the rows of two blocks are interleaved.
#ifndef LOWBIT_SIMD_PAIRED_SCALES_H_
#define LOWBIT_SIMD_PAIRED_SCALES_H_

#include "simd/load.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Like a Window, with one part of the even bytes and one of the odd.
template <std::int64_t kCapacity>
class PairedScales {
 public:
  PairedScales(const Elements& scales, std::int64_t reach) : scales_(scales), reach_(reach) {}

  // `count` values: every other byte, from byte `first` on.
  HWY_INLINE const float* At(std::int64_t first, std::int64_t count) {
    Part& part = parts_[first & 1];
    if (first < part.held.begin || first + 2 * count > part.held.end) Fill(part, first);
    return part.values + ((first - part.held.begin) >> 1);
  }

 private:
  struct Part {
    Range held;
    alignas(64) float values[kCapacity + kChunk];
  };

  HWY_NOINLINE void Fill(Part& part, std::int64_t first) {
    const std::int64_t count = std::min(reach_, (scales_.count - first + 1) / 2);
    part.held = {first, first + 2 * count};
    Reader<2 * kCapacity> reader(scales_);
    const std::uint8_t* pairs = reader.At(first, TouchedBytes(count, 16));
    std::int64_t i = 0;
    for (; i < count; i += kFloatLanes) {
      const VU32 both = hn::PromoteTo(du32, LoadVector(kPerFloat<std::uint16_t>, pairs + 2 * i));
      StoreVector(DecodeE8M0(both & hn::Set(du32, 0xFF)), part.values + i);
    }
    StoreFloats(Splat(0), part.values + i);
  }

  Elements scales_;
  std::int64_t reach_;
  Part parts_[2];
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_PAIRED_SCALES_H_
