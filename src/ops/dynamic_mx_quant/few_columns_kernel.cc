// With few columns, one block of each is too little work to hide the way from its elements to its
// scales and back. So each step is taken for a whole batch of blocks before the next.
#include "ops/dynamic_mx_quant/columns.h"
#include "simd/mx_block.h"
#include "simd/row_repeater.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr std::int64_t kMostPeaks = kFewColumnsBatch / 64;       // for one half of all pairs
constexpr std::int64_t kMostBlocks = kFewColumnsBatch / 32 / 2;  // there are two columns or more
constexpr std::int64_t kFoldedRows = 8;

template <class Loader>
class BatchQuantizer {
 public:
  BatchQuantizer(const DynamicMxQuantPlan& plan, std::int64_t first_pair)
      : plan_(plan),
        inner_(plan.layout.inner),
        row_(first_pair % plan.layout.pairs * 2 * plan.layout.blocksize),
        scaler_(plan.quantization),
        encoder_(plan.quantization),
        repeater_(inner_) {}

  // Takes the next `pairs` as the batch, and returns how many elements they have.
  HWY_INLINE std::int64_t Advance(std::int64_t pairs) {
    const MxLayout layout = plan_.layout;
    std::int64_t row = row_;
    std::int64_t end = 0;
    for (std::int64_t block = 0; block < 2 * pairs; ++block, row += layout.blocksize) {
      if (block % 2 == 0 && row >= layout.length) row = 0;
      end += std::clamp<std::int64_t>(layout.length - row, 0, layout.blocksize) * layout.inner;
      starts_[block + 1] = end;
    }
    row_ = row;
    pairs_ = pairs;
    return end;
  }

  HWY_FLATTEN void Quantize(const std::uint8_t* x, std::uint8_t* y, std::uint8_t* mxscale) {
    FoldBlocks(x);
    FindPeaks(0);
    FindPeaks(1);
    const std::int64_t count = starts_[2 * pairs_];
    if (FindScales(mxscale)) {
      SpellOut(cuts_);
      const auto cuts_at = [&](std::int64_t i) {
        const Floats cuts = LoadFloats(spelled_out_ + i);
        return Halves{InOrder(Split(cuts.v[0], cuts.v[1]).lower),
                      InOrder(Split(cuts.v[2], cuts.v[3]).lower)};
      };
      if (encoder_.Quick(x, count, y, kLookahead, cuts_at)) return;
    }
    EncodeGenerally(x, count, y);
  }

 private:
  using Magnitude = hn::TFromD<MagnitudeTag<Loader>>;
  using ByHalf = float[2][kMostPeaks + kChunk];  // each [pairs, inner], as the scales lie
  static constexpr MagnitudeTag<Loader> kTag{};
  static constexpr std::int64_t kBytes = sizeof(Magnitude);
  static constexpr std::int64_t kLanes = kChunk / kBytes;
  static constexpr std::int64_t kLookahead = kFewColumnsBatch * kBytes;

  // Folds each block's rows into kFoldedRows. What a store has too much, the next overwrites.
  HWY_INLINE void FoldBlocks(const std::uint8_t* x) {
    const std::int64_t line = kFoldedRows * inner_;
    const std::int64_t blocks = 2 * pairs_;
    for (std::int64_t block = 0; block < blocks; ++block) {
      const std::int64_t end = starts_[block + 1];
      for (std::int64_t i = 0; i < line; i += kLanes) {
        const auto at = [&](std::int64_t j) { return LoadMagnitudes(kTag, x + j * kBytes); };
        auto largest = hn::Zero(kTag);
        std::int64_t j = starts_[block] + i;
        for (; j - i + 4 * line <= end; j += 4 * line) {
          largest = hn::Max(hn::Max(largest, hn::Max(at(j), at(j + line))),
                            hn::Max(at(j + 2 * line), at(j + 3 * line)));
        }
        for (; j < end; j += line) {
          const auto present = hn::FirstN(kTag, std::min(end - j, kLanes));
          largest = hn::Max(largest, hn::IfThenElseZero(present, at(j)));
        }
        StoreVector(largest, folded_ + block * line + i);
      }
    }
    StoreVector(hn::Zero(kTag), folded_ + blocks * line);
  }

  HWY_INLINE void FindPeaks(int half) {
    const std::int64_t inner = inner_;
    const std::int64_t count = pairs_ * inner;
    alignas(64) Magnitude peaks[kMostPeaks + kChunk];
    for (std::int64_t first = 0; first < count; first += inner) {
      const Magnitude* rows = folded_ + (2 * first + half * inner) * kFoldedRows;
      for (std::int64_t i = 0; i < inner; i += kLanes) {
        auto largest = LoadVector(kTag, rows + i);
        HWY_UNROLL(8)
        for (int row = 1; row < kFoldedRows; ++row) {
          largest = hn::Max(largest, LoadVector(kTag, rows + row * inner + i));
        }
        StoreVector(largest, peaks + first + i);
      }
    }
    std::memset(peaks + count, 0, kChunk * kBytes);
    Widen(plan_.x.dtype, reinterpret_cast<const std::uint8_t*>(peaks), count, peaks_[half]);
  }

  // Returns whether the scales allow the quick route.
  HWY_INLINE bool FindScales(std::uint8_t* mxscale) {
    const MxScaler scaler = scaler_;
    const std::int64_t count = pairs_ * inner_;
    alignas(64) std::uint16_t code_pairs[kMostPeaks];
    VI32 general = hn::Zero(di32);
    for (std::int64_t i = 0; i < count; i += kFloatLanes) {
      const auto codes_of = [&](int half) {
        const VI32 peaks = LoadVector(di32, peaks_[half] + i);
        const VI32 codes = scaler.Codes(peaks);
        StoreVector(scaler.Cuts(peaks, codes, general), cuts_[half] + i);
        return hn::BitCast(du32, codes);
      };
      const VU32 both = codes_of(0) | hn::ShiftLeft<8>(codes_of(1));
      StoreVector(hn::TruncateTo(kPerFloat<std::uint16_t>, both), code_pairs + i);
    }
    std::memcpy(mxscale, code_pairs, 2 * count);
    return hn::AllTrue(di32, general == hn::Zero(di32));
  }

  // Gives each element the value of its block.
  HWY_INLINE void SpellOut(const ByHalf& values) {
    const RowRepeater repeater = repeater_;
    const std::int64_t inner = inner_;
    const std::int64_t blocks = 2 * pairs_;
    for (std::int64_t block = 0; block < blocks; ++block) {
      repeater.Repeat(values[block & 1] + (block >> 1) * inner, starts_[block + 1] - starts_[block],
                      spelled_out_ + starts_[block]);
    }
    StoreFloats(Splat(0), spelled_out_ + starts_[blocks]);
  }

  HWY_NOINLINE HWY_FLATTEN void EncodeGenerally(const std::uint8_t* x, std::int64_t count,
                                                std::uint8_t* y) {
    for (float* half : peaks_) scaler_.TurnPeaksIntoMultipliers(half, pairs_ * inner_);
    SpellOut(peaks_);
    encoder_.General(x, count, y, kLookahead,
                     [&](std::int64_t i) { return LoadFloats(spelled_out_ + i); });
  }

  const DynamicMxQuantPlan& plan_;
  std::int64_t inner_;
  std::int64_t row_;  // of the next pair
  std::int64_t pairs_ = 0;
  MxScaler scaler_;
  MxElementEncoder<Loader> encoder_;
  RowRepeater repeater_;
  std::int64_t starts_[kMostBlocks + 1] = {};  // of the batch's blocks, and its end
  alignas(64) Magnitude folded_[2 * kMostPeaks * kFoldedRows + kLanes];
  alignas(64) ByHalf peaks_ = {};
  alignas(64) ByHalf cuts_ = {};  // int32 bits
  alignas(64) float spelled_out_[kFewColumnsBatch + kChunk];
};

template <class Loader>
HWY_NOINLINE void QuantizePairs(const DynamicMxQuantPlan& plan, Range pairs, std::uint8_t* y,
                                std::uint8_t* mxscale) {
  const MxLayout& layout = plan.layout;
  const int bits = BitWidth(plan.quantization.dtype);
  std::int64_t first = layout.FirstElementOf(pairs.begin);
  Reader<BytesOf(kFewColumnsBatch + kChunk, Loader::kBits)> reader(plan.x);
  Writer writer(y + BytesOf(first, bits), BytesOf(layout.FirstElementOf(pairs.end) - first, bits),
                WorthStreaming(BytesOf(plan.x.count, Loader::kBits + bits)));
  BatchQuantizer<Loader> quantizer(plan, pairs.begin);
  const std::int64_t batch_pairs = kFewColumnsBatch / (2 * layout.blocksize * layout.inner);
  for (std::int64_t pair = pairs.begin; pair < pairs.end; pair += batch_pairs) {
    const std::int64_t count = quantizer.Advance(std::min(batch_pairs, pairs.end - pair));
    quantizer.Quantize(
        reader.At(BytesOf(first, Loader::kBits), BytesOf(count + kChunk, Loader::kBits)),
        writer.Reserve(TouchedBytes(count, bits)), mxscale + 2 * pair * layout.inner);
    writer.Commit(BytesOf(count, bits));
    first += count;
  }
}

}  // namespace

void QuantizeFewColumns(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                        std::uint8_t* mxscale) {
  WithWideLoader(plan.x.dtype,
                 [&](auto load) { QuantizePairs<decltype(load)>(plan, items, y, mxscale); });
}

}  // namespace lowbit::internal::LOWBIT_TARGET
