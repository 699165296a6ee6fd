// A tile's widths are checked first, all at once; then one loop without a branch on the data takes
// each group from its state to the output. The kernel only notices damage: the reference names it.
#include <cstring>

#include "ops/hans/plan.h"
#include "ops/hans/planes.h"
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

// Elements between two visits to the Writer: the fastest for streamed outputs, aligned or not.
template <int kBytes>
constexpr std::int64_t kRun = kBytes == 2 ? 2048 : 512;

bool Streams(const hans::DecodePlan& plan) {
  return WorthStreaming(2 * plan.count * plan.element_bytes);
}

// Reads a stream from its end to its start. After `false`, nothing more may be called.
class Unpacker {
 public:
  Unpacker(const std::uint8_t* stream, std::int64_t length)
      : stream_(stream), cursor_(length - hans::kTailBytes) {}

  bool ReadTail(std::int64_t coded_groups) {
    const std::uint8_t* tail = stream_ + cursor_;
    VU16 excess = hn::Zero(du16);
    for (int g = 0; g < kTileGroups; ++g) {
      std::uint32_t count = 0;
      std::memcpy(&count, tail + hans::kStateBytes + 4 * g, sizeof(count));
      if (g < coded_groups ? count - 1 >= kWordBits : count != 0) return false;
      count_[g] = count;
      const VU16 above_count = hn::Set(du16, static_cast<std::uint16_t>(0xFFFFU << count));
      for (int j = 0; j < kGroup; j += kWordLanes) {
        const VU16 state = LoadVector(du16, tail + g * kRowBytes + 2 * j);
        hn::Store(state, du16, state_[g] + j);
        excess |= state & above_count;
      }
    }
    return hn::AllTrue(du16, excess == hn::Zero(du16));
  }

  // Moves to the start of the tile before the cursor, and finds out which groups refill.
  HWY_INLINE bool EnterTile(int groups, bool first) {
    cursor_ -= kRowBytes;
    if (cursor_ < 0) return false;
    const std::uint8_t* widths = stream_ + cursor_;
    VI16 wrong = hn::Zero(di16);
    VI16 widest = hn::Zero(di16);
    for (int g = 0; g < kTileGroups; g += kWordLanes) {
      const VI16 width = LoadVector(di16, widths + 2 * g);
      const VI16 clamped =
          hn::Min(hn::Max(width, hn::Set(di16, 1)), hn::Set(di16, hans::kMaxWidth));
      wrong |= width ^ hn::IfThenElseZero(hn::FirstN(di16, HWY_MAX(groups - g, 0)), clamped);
      widest = hn::Max(widest, width);
      const VI16 left = hn::Load(di16, count_ + g) - width;
      if (first) wrong |= left;
      const auto refills = left < hn::Set(di16, first ? 0 : 1);
      hn::Store(width, di16, width_ + g);
      hn::Store(hn::VecFromMask(di16, refills), di16, refills_ + g);
      hn::Store(left + hn::IfThenElseZero(refills, hn::Set(di16, kWordBits)), di16, count_ + g);
      cursor_ -= hn::CountTrue(di16, refills) * kRowBytes;
    }
    widest_ = hn::GetLane(hn::MaxOfLanes(di16, widest));
    return cursor_ >= 0 && hn::AllTrue(di16, wrong == hn::Zero(di16));
  }

  // A table lookup costs less the fewer entries it must reach.
  template <int kBytes>
  HWY_INLINE void DecodeTile(const std::uint8_t* symbol_of, const std::uint8_t* mantissa,
                             std::int64_t count, Writer& output) {
    switch (widest_) {
      case 8: return Pop<kBytes, 256>(symbol_of, mantissa, count, output);
      case 7: return Pop<kBytes, 128>(symbol_of, mantissa, count, output);
      case 6: return Pop<kBytes, 64>(symbol_of, mantissa, count, output);
      default: return Pop<kBytes, 32>(symbol_of, mantissa, count, output);
    }
  }

  bool AtStart() const { return cursor_ == 0; }

 private:
  // Takes the ranks of one vector of states, in the low bits of the result. The states stay in 16
  // bits: after a refill the word would be their low half.
  static HWY_INLINE VU8 PopLanes(std::uint16_t* states, const std::uint8_t* words, VU16 refills,
                                 int width) {
    const VU16 state = hn::Load(du16, states);
    const VU16 low = hn::IfVecThenElse(refills, LoadVector(du16, words), state);
    hn::Store(hn::OrAnd(hn::ShiftRightSame(low, width), refills,
                        hn::ShiftLeftSame(state, kWordBits - width)),
              du16, states);
    return hn::BitCast(du8, low);
  }

  // Every group loads the row at `words`, which at worst is that of the widths.
  template <int kBytes, int kEntries>
  HWY_NOINLINE void Pop(const std::uint8_t* HWY_RESTRICT symbol_of, const std::uint8_t* mantissa,
                        std::int64_t count, Writer& output) {
    constexpr int kKept = kBytes - 1;
    const std::uint8_t* const tile = stream_ + cursor_;
    const std::uint8_t* words = tile;
    const bool streaming = output.streaming();
    for (std::int64_t begin = 0; begin < count; begin += kRun<kBytes>) {
      const std::int64_t run = HWY_MIN(kRun<kBytes>, count - begin);
      std::uint8_t* to = output.Reserve(run * kBytes);
      for (std::size_t g = begin / kGroup; g < static_cast<std::size_t>(begin + run) / kGroup;
           ++g) {
        // The tile before this one comes next, which the CPU cannot guess.
        Prefetch<kGroup * kKept>(mantissa, -kTile * kKept);
        if (!streaming) Prefetch<kGroup * kBytes>(to, -kTile * kBytes);
        Prefetch<kGroup>(tile, -(g + 1) * kGroup);
        const int width = width_[g];
        const VU16 refills = hn::BitCast(du16, hn::Set(di16, refills_[g]));
        const VU8 mask = hn::Set(du8, (1 << width) - 1);
        HWY_UNROLL(4)
        for (int j = 0; j < kGroup; j += kChunk) {
          const VU8 first = PopLanes(state_[g] + j, words + 2 * j, refills, width);
          const VU8 second =
              PopLanes(state_[g] + j + kWordLanes, words + 2 * j + kChunk, refills, width);
          const VU8 ranks = hn::ConcatEven(du8, second, first) & mask;
          Planes<kBytes>::Merge(mantissa + j * kKept, LookupBytes<kEntries>(symbol_of, ranks),
                                to + j * kBytes);
        }
        words += refills_[g] & kRowBytes;
        mantissa += kGroup * kKept;
        to += kGroup * kBytes;
      }
      output.Commit(run * kBytes);
    }
  }

  HWY_ALIGN std::uint16_t state_[kTileGroups][kGroup];
  HWY_ALIGN std::int16_t count_[kTileGroups];
  HWY_ALIGN std::int16_t width_[kTileGroups];
  HWY_ALIGN std::int16_t refills_[kTileGroups];  // -1 or 0
  int widest_ = 0;
  const std::uint8_t* stream_;
  std::int64_t cursor_;
};

template <int kBytes>
bool Unpack(const hans::DecodePlan& plan, const hans::Table& table, Range range,
            const std::uint8_t* stream, std::int64_t length, std::uint8_t* output) {
  Unpacker unpacker(stream, length);
  if (!unpacker.ReadTail((range.end - range.begin) / kGroup)) return false;
  Writer writer(Streams(plan));
  for (std::int64_t tile = DivideUp(range.end - range.begin, kTile) - 1; tile >= 0; --tile) {
    const std::int64_t begin = range.begin + tile * kTile;
    const std::int64_t count = HWY_MIN(kTile, range.end - begin);
    if (!unpacker.EnterTile(count / kGroup, tile == 0)) return false;
    // An unaligned tile starts within a cache line, which is not streamed and so has to be read.
    Prefetch<1>(output + begin * kBytes, -kTile * kBytes);
    writer.MoveTo(output + begin * kBytes, count * kBytes);
    unpacker.DecodeTile<kBytes>(table.symbol_of, plan.mantissa + begin * (kBytes - 1), count,
                                writer);
  }
  return unpacker.AtStart();
}

template <int kBytes>
void Unspill(const hans::DecodePlan& plan, Range range, const std::uint8_t* symbols,
             std::uint8_t* output) {
  const std::uint8_t* mantissa = plan.mantissa + range.begin * (kBytes - 1);
  const std::int64_t count = range.end - range.begin;
  Writer writer(output + range.begin * kBytes, count * kBytes, Streams(plan));
  for (std::int64_t begin = 0; begin < count; begin += kRun<kBytes>) {
    const std::int64_t run = HWY_MIN(kRun<kBytes>, count - begin);
    std::uint8_t* to = writer.Reserve(run * kBytes);
    for (std::int64_t i = begin; i < begin + run; i += kChunk, to += kChunk * kBytes) {
      Planes<kBytes>::Merge(mantissa + i * (kBytes - 1), LoadVector(du8, symbols + i), to);
    }
    writer.Commit(run * kBytes);
  }
}

}  // namespace
}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal::hans {

template <Isa>
Damage UnpackKernel(const DecodePlan& plan, const Table& table, Range range,
                    const std::uint8_t* stream, std::int64_t length, std::uint8_t* output) {
  const auto unpack = plan.element_bytes == 2 ? target::Unpack<2> : target::Unpack<4>;
  if (unpack(plan, table, range, stream, length, output)) return {};
  return UnpackReference(plan, table, range, stream, length, output);
}

template <Isa>
void UnspillKernel(const DecodePlan& plan, Range range, const std::uint8_t* symbols,
                   std::uint8_t* output) {
  (plan.element_bytes == 2 ? target::Unspill<2> : target::Unspill<4>)(plan, range, symbols, output);
}

template decltype(UnpackReference) UnpackKernel<target::kIsa>;
template decltype(UnspillReference) UnspillKernel<target::kIsa>;

}  // namespace lowbit::internal::hans
