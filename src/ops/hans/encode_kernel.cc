// A tile goes through four short passes in the first-level cache: split off the mantissa, rank the
// symbols, find the widths, and push the ranks into the states.
#include <cstring>
#include <type_traits>

#include "ops/hans/plan.h"
#include "ops/hans/planes.h"
#include "simd/byte_rows.h"
#include "simd/lookup.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

using hans::kGroup;
using hans::kRowBytes;
using hans::kTile;
using hans::kTileGroups;
using hans::kWordBits;

constexpr std::int64_t kWordLanes = kChunk / 2;

// Memory is the limit on large inputs, and must not idle while a tile is packed. So the first and
// the last pass each ask for half a tile of input, from this many elements ahead.
constexpr std::int64_t kAhead = kTile + kTile / 2;

// For a pass that is `done` bytes into `tile`, and about to do kStep more.
template <int kStep>
HWY_INLINE void PrefetchHalf(const std::uint8_t* tile, std::size_t done, std::int64_t distance) {
  Prefetch<kStep / 2>(tile, distance + done / 2);
}

template <int kBytes>
class Splitter {
 public:
  Splitter(const hans::Source& x, Range range, std::uint8_t* mantissa)
      : mantissa_(mantissa + range.begin * kKept, (range.end - range.begin) * kKept,
                  WorthStreaming(2 * x.count * kBytes)) {}

  bool streaming() const { return mantissa_.streaming(); }

  // The next `count` elements, at most a tile.
  HWY_INLINE void Split(const std::uint8_t* tile, std::int64_t count, std::uint8_t* symbols) {
    for (std::int64_t done = 0; done < count; done += kRun) {
      const std::int64_t run = HWY_MIN(kRun, count - done);
      const std::uint8_t* from = tile + done * kBytes;
      std::uint8_t* to = mantissa_.Reserve(run * kKept);
      for (std::int64_t i = 0; i < run; i += kChunk) {
        PrefetchHalf<kChunk * kBytes>(tile, (done + i) * kBytes, kAhead * kBytes);
        StoreVector(Planes<kBytes>::Split(from + i * kBytes, to + i * kKept), symbols + done + i);
      }
      mantissa_.Commit(run * kKept);
    }
  }

 private:
  static constexpr int kKept = kBytes - 1;
  static constexpr std::int64_t kRun = 512;

  Writer mantissa_;
};

// Folds kVectors vectors of ranks into one, by ORing within the groups, which keep their order.
template <int kVectors>
HWY_INLINE VU8 Fold(const std::uint8_t* ranks) {
  if constexpr (kVectors == 1) {
    return LoadVector(du8, ranks);
  } else {
    const VU8 first = Fold<kVectors / 2>(ranks);
    const VU8 second = Fold<kVectors / 2>(ranks + kVectors / 2 * kChunk);
    constexpr int kBytesLeft = kGroup / kVectors;  // of each group
    if constexpr (kBytesLeft >= kChunk) return first | second;
    const hn::ScalableTag<hwy::UnsignedFromSize<HWY_MIN(kBytesLeft, 8)>> d;
    return hn::BitCast(du8, hn::ConcatEven(d, hn::BitCast(d, second), hn::BitCast(d, first)) |
                                hn::ConcatOdd(d, hn::BitCast(d, second), hn::BitCast(d, first)));
  }
}

// What a tile does to each group.
struct Steps {
  HWY_ALIGN std::uint8_t width[kTileGroups];
  HWY_ALIGN std::uint8_t count[kTileGroups];  // afterwards
  std::uint64_t emits;                        // a bit for each group
};

HWY_INLINE VU16 LoadAsWords(const std::uint8_t* bytes) {
  return hn::PromoteTo(du16, hn::Load(hn::Half<hn::ScalableTag<std::uint8_t>>(), bytes));
}

class Packer {
 public:
  // The ranks of absent groups may be anything.
  HWY_INLINE Steps Plan(const std::uint8_t* ranks, int groups) const {
    alignas(16) static constexpr std::uint8_t kOfLow[16] = {1, 1, 2, 2, 3, 3, 3, 3,
                                                            4, 4, 4, 4, 4, 4, 4, 4};
    alignas(16) static constexpr std::uint8_t kOfHigh[16] = {0, 5, 6, 6, 7, 7, 7, 7,
                                                             8, 8, 8, 8, 8, 8, 8, 8};
    Steps steps;
    for (int g = 0; g < kTileGroups; g += kChunk) {
      const VU8 bits = Fold<kGroup>(ranks + g * kGroup);
      const VU8 length = hn::Max(LookupBytes<16>(kOfLow, bits & hn::Set(du8, 15)),
                                 LookupBytes<16>(kOfHigh, hn::ShiftRight<4>(bits)));
      const VU8 width = hn::IfThenElseZero(hn::FirstN(du8, HWY_MAX(groups - g, 0)), length);
      const VU8 total = LoadVector(du8, count_ + g) + width;
      const auto emits = total > hn::Set(du8, kWordBits);
      StoreVector(width, steps.width + g);
      hn::StoreMaskBits(du8, emits, reinterpret_cast<std::uint8_t*>(&steps.emits) + g / 8);
      StoreVector(total - hn::IfThenElseZero(emits, hn::Set(du8, kWordBits)), steps.count + g);
    }
    return steps;
  }

  // Writes the tile's words and widths. The states stay in 16 bits: the low half of a shifted one
  // is either the word or the new state. A loop for each case spares an unpredictable branch.
  template <int kBytes>
  HWY_INLINE void Push(const std::uint8_t* ranks, int groups, const Steps& steps,
                       const std::uint8_t* elements, std::uint8_t* cursor) {
    const std::uint64_t present = ~std::uint64_t{0} >> (kTileGroups - groups);
    std::int64_t done = 0;
    const auto push = [&](std::uint64_t which, auto emit) {
      for (; which != 0; which &= which - 1) {
        const std::int64_t g = __builtin_ctzll(which);
        PrefetchHalf<kGroup * kBytes>(elements, done, (kAhead + kTile / 2) * kBytes);
        done += kGroup * kBytes;
        const int width = steps.width[g];
        HWY_UNROLL(8)
        for (int j = 0; j < kGroup; j += kWordLanes) {
          VU16 state = hn::Load(du16, state_[g] + j);
          const VU16 low = hn::ShiftLeftSame(state, width) | LoadAsWords(ranks + g * kGroup + j);
          if (emit) StoreVector(low, cursor + 2 * j);
          hn::Store(emit ? hn::ShiftRightSame(state, kWordBits - width) : low, du16, state_[g] + j);
        }
        if (emit) cursor += kRowBytes;
      }
    };
    push(steps.emits, std::true_type());
    push(present & ~steps.emits, std::false_type());
    for (int g = 0; g < kTileGroups; g += kWordLanes) {
      StoreVector(LoadAsWords(steps.width + g), cursor + 2 * g);
    }
    std::memcpy(count_, steps.count, sizeof(count_));
  }

  HWY_INLINE void WriteTail(std::uint8_t* tail) const {
    std::memcpy(tail, state_, hans::kStateBytes);
    const hn::Rebind<std::uint8_t, hn::ScalableTag<std::uint32_t>> quarter;
    for (int g = 0; g < kTileGroups; g += kFloatLanes) {
      StoreVector(hn::PromoteTo(du32, hn::Load(quarter, count_ + g)),
                  tail + hans::kStateBytes + 4 * g);
    }
  }

 private:
  HWY_ALIGN std::uint16_t state_[kTileGroups][kGroup] = {};
  HWY_ALIGN std::uint8_t count_[kTileGroups] = {};
};

template <int kBytes>
hans::Packed Pack(const hans::Source& x, const hans::Table& table, Range range, std::int64_t room,
                  std::uint8_t* mantissa, std::uint8_t* stream) {
  Splitter<kBytes> splitter(x, range, mantissa);
  Writer writer(stream, room, splitter.streaming());
  Packer packer;
  HWY_ALIGN std::uint8_t tile[kTile] = {};
  hans::Packed packed;
  while (range.begin + packed.coded < range.end) {
    const std::int64_t begin = range.begin + packed.coded;
    const std::int64_t count = HWY_MIN(kTile, range.end - begin);
    splitter.Split(x.data + begin * kBytes, count, tile);
    TranslateBytes(table.rank_of, tile, count);
    const Steps steps = packer.Plan(tile, count / kGroup);
    const std::int64_t word_bytes = __builtin_popcountll(steps.emits) * kRowBytes;
    if (packed.length + word_bytes + hans::kReserveBytes > room) break;
    const std::int64_t size = word_bytes + kRowBytes;
    packer.Push<kBytes>(tile, count / kGroup, steps, x.data + begin * kBytes, writer.Reserve(size));
    writer.Commit(size);
    packed.length += size;
    packed.coded += count;
  }
  packer.WriteTail(writer.Reserve(hans::kTailBytes));
  writer.Commit(hans::kTailBytes);
  packed.length += hans::kTailBytes;
  return packed;
}

template <int kBytes>
void Spill(const hans::Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols) {
  Splitter<kBytes> splitter(x, range, mantissa);
  Writer writer(symbols, range.end - range.begin, splitter.streaming());
  for (std::int64_t begin = range.begin; begin < range.end; begin += kTile) {
    const std::int64_t count = HWY_MIN(kTile, range.end - begin);
    splitter.Split(x.data + begin * kBytes, count, writer.Reserve(count));
    writer.Commit(count);
  }
}

}  // namespace
}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal::hans {

template <Isa>
Packed PackKernel(const Source& x, const Table& table, Range range, std::int64_t room,
                  std::uint8_t* mantissa, std::uint8_t* stream) {
  const auto pack = x.element_bytes == 2 ? target::Pack<2> : target::Pack<4>;
  return pack(x, table, range, room, mantissa, stream);
}

template <Isa>
void SpillKernel(const Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols) {
  (x.element_bytes == 2 ? target::Spill<2> : target::Spill<4>)(x, range, mantissa, symbols);
}

template decltype(PackReference) PackKernel<target::kIsa>;
template decltype(SpillReference) SpillKernel<target::kIsa>;

}  // namespace lowbit::internal::hans
