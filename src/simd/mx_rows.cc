#include "simd/mx_rows.h"

#include "simd/lane_maxima.h"
#include "simd/mx_block.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

// A batch is read twice: for its blocks' maxima, and then for its elements.
constexpr std::int64_t kBatchElements = 2048;
constexpr std::int64_t kBatchBlocks = kBatchElements / 32;

// Consecutive elements of a batch, of whose blocks only the last may be short.
struct Segment {
  std::int64_t offset;  // in elements, from the start of the batch
  std::int64_t count;
  std::int64_t first_block;
};

struct Batch {
  const Segment* begin() const { return segments; }
  const Segment* end() const { return segments + segment_count; }

  Segment segments[kBatchBlocks / 2];
  int segment_count = 0;
  std::int64_t elements = 0;
  std::int64_t blocks = 0;
  std::int64_t scales = 0;
  std::uint64_t padding = 0;  // a bit for each of the scales that pads a row's odd count
};

template <class Loader>
class RowQuantizer {
 public:
  RowQuantizer(const MxQuantization& quantization, std::int64_t blocksize)
      : scaler_(quantization),
        encoder_(quantization),
        bits_(BitWidth(quantization.dtype)),
        blocksize_(blocksize),
        block_reciprocal_((1 << 24) / static_cast<int>(blocksize) + 1) {}

  HWY_FLATTEN void Quantize(const Batch& batch, const std::uint8_t* x, std::uint8_t* y,
                            std::uint8_t* mxscale) {
    for (const Segment& segment : batch) {
      const std::uint8_t* from = x + segment.offset * kBytes;
      // The usual size is a constant, so that its loop unrolls.
      blocksize_ == 32 ? FoldBlocks(segment, from, 32) : FoldBlocks(segment, from, blocksize_);
    }
    const bool quick = FindScales(batch.blocks);
    WriteScales(batch, mxscale);
    if (!quick || !EncodeQuickly(batch, x, y)) EncodeGenerally(batch, x, y);
  }

 private:
  using Magnitudes = hn::Vec<MagnitudeTag<Loader>>;
  static constexpr MagnitudeTag<Loader> kTag{};
  static constexpr std::int64_t kBytes = Loader::kBits / 8;
  static constexpr std::int64_t kLanes = kChunk / kBytes;
  static constexpr std::int64_t kLookahead = 2 * kBatchElements * kBytes;

  // Folds each block into one vector of magnitudes.
  HWY_INLINE void FoldBlocks(const Segment& segment, const std::uint8_t* from,
                             std::int64_t blocksize) {
    Magnitudes* next = folded_ + segment.first_block;

    std::int64_t left = segment.count;
    for (; left >= blocksize; left -= blocksize, from += blocksize * kBytes) {
      Magnitudes largest = LoadMagnitudes(kTag, from);
      HWY_UNROLL(4)
      for (std::int64_t i = kLanes; i < blocksize; i += kLanes) {
        largest = hn::Max(largest, LoadMagnitudes(kTag, from + i * kBytes));
      }
      *next++ = largest;
    }
    if (left == 0) return;
    Magnitudes largest = hn::Zero(kTag);
    for (; left > 0; left -= kLanes, from += kChunk) {
      const auto present = hn::FirstN(kTag, std::min(left, kLanes));
      largest = hn::Max(largest, hn::IfThenElseZero(present, LoadMagnitudes(kTag, from)));
    }
    *next = largest;
  }

  HWY_INLINE void WriteScales(const Batch& batch, std::uint8_t* mxscale) const {
    if (batch.padding == 0) {
      std::memcpy(mxscale, codes_, batch.blocks);
      return;
    }
    const std::uint8_t* code = codes_;
    for (std::int64_t i = 0; i < batch.scales; i += 2) {
      mxscale[i] = *code++;
      mxscale[i + 1] = (batch.padding >> i & 2) != 0 ? 0 : *code++;
    }
  }

  // The largest magnitudes of kFloatLanes blocks, as float32 bits.
  HWY_INLINE VI32 PeaksAt(std::int64_t block) const {
    const Magnitudes maxima = LaneMaxima<kFloatLanes>(kTag, folded_ + block);
    if constexpr (kBytes == 4) {
      return hn::BitCast(di32, maxima);
    } else {
      const VU16 lower = hn::BitCast(du16, hn::ShiftLeft<16>(hn::BitCast(du32, maxima)));
      const VU32 upper = hn::BitCast(du32, hn::Max(maxima, lower)) & hn::Set(du32, 0xFFFF0000);
      if constexpr (std::is_same_v<Loader, BFloat16Loader>) return hn::BitCast(di32, upper);
      const auto halves = hn::TruncateTo(kPerFloat<std::uint16_t>, hn::ShiftRight<16>(upper));
      return hn::BitCast(di32, hn::PromoteTo(df, hn::BitCast(kPerFloat<hwy::float16_t>, halves)));
    }
  }

  // Returns whether the scales allow the quick route.
  HWY_INLINE bool FindScales(std::int64_t blocks) {
    for (std::int64_t b = blocks; b % kFloatLanes != 0; ++b) folded_[b] = hn::Zero(kTag);
    const MxScaler scaler = scaler_;
    VI32 general = hn::Zero(di32);
    for (std::int64_t b = 0; b < blocks; b += kFloatLanes) {
      const VI32 peaks = PeaksAt(b);
      const VI32 codes = scaler.Codes(peaks);
      const VI32 cuts = scaler.Cuts(peaks, codes, general);
      StoreVector(peaks, peaks_ + b);
      StoreVector(cuts | hn::ShiftLeft<16>(cuts), cuts_ + b);
      StoreVector(hn::TruncateTo(kPerFloat<std::uint8_t>, hn::BitCast(du32, codes)), codes_ + b);
    }
    return hn::AllTrue(di32, general == hn::Zero(di32));
  }

  // The block of a segment that holds one half of the chunk at element i. Only a chunk of 64 can
  // lie in two.
  HWY_INLINE auto BlockFinder() const {
    return [reciprocal = block_reciprocal_](std::int64_t i, int half) {
      return (i + (kChunk > 32 ? 32 * half : 0)) * reciprocal >> 24;
    };
  }

  HWY_INLINE bool EncodeQuickly(const Batch& batch, const std::uint8_t* x, std::uint8_t* y) const {
    for (const Segment& segment : batch) {
      const auto cuts_at = [cuts = cuts_ + segment.first_block,
                            block_of = BlockFinder()](std::int64_t i) {
        return Halves{hn::BitCast(du16, hn::Set(du32, cuts[block_of(i, 0)])),
                      hn::BitCast(du16, hn::Set(du32, cuts[block_of(i, 1)]))};
      };
      if (!encoder_.Quick(x + segment.offset * kBytes, segment.count,
                          y + BytesOf(segment.offset, bits_), kLookahead, cuts_at)) {
        return false;
      }
    }
    return true;
  }

  HWY_NOINLINE HWY_FLATTEN void EncodeGenerally(const Batch& batch, const std::uint8_t* x,
                                                std::uint8_t* y) {
    scaler_.TurnPeaksIntoMultipliers(peaks_, batch.blocks);
    for (const Segment& segment : batch) {
      const auto multipliers_at = [&, block_of = BlockFinder()](std::int64_t i) {
        return MakeFloats([&](int part) {
          return hn::Set(df, peaks_[segment.first_block + block_of(i, part / 2)]);
        });
      };
      encoder_.General(x + segment.offset * kBytes, segment.count,
                       y + BytesOf(segment.offset, bits_), kLookahead, multipliers_at);
    }
  }

  MxScaler scaler_;
  MxElementEncoder<Loader> encoder_;
  int bits_;
  std::int64_t blocksize_;
  std::int64_t block_reciprocal_;  // exact for every element of a batch
  Magnitudes folded_[kBatchBlocks];
  alignas(64) float peaks_[kBatchBlocks];         // and then, on the general route, the multipliers
  alignas(64) std::uint32_t cuts_[kBatchBlocks];  // twice each, since a 32-bit broadcast is free
  alignas(64) std::uint8_t codes_[kBatchBlocks];
};

// Cuts a range of pairs into batches, which run on across the ends of rows.
class BatchCursor {
 public:
  BatchCursor(const MxLayout& layout, Range pairs)
      : length_(layout.length), pair_length_(2 * layout.blocksize), row_pairs_(layout.pairs) {
    if (length_ == row_pairs_ * pair_length_) {  // rows without padding are as good as one
      length_ *= layout.outer;
      row_pairs_ *= layout.outer;
    }
    pair_in_row_ = pairs.begin % row_pairs_;
    pairs_left_ = pairs.end - pairs.begin;
    batch_pairs_ = kBatchElements / pair_length_;
    whole_blocks_ = length_ % layout.blocksize == 0;
  }

  HWY_INLINE bool Next(Batch& batch) {
    batch.segment_count = 0;
    batch.elements = batch.blocks = batch.scales = batch.padding = 0;
    for (std::int64_t room = std::min(batch_pairs_, pairs_left_); room > 0;) {
      const std::int64_t pairs = std::min(room, row_pairs_ - pair_in_row_);
      const std::int64_t count =
          std::min(pairs * pair_length_, length_ - pair_in_row_ * pair_length_);
      if (batch.segment_count > 0 && whole_blocks_) {
        batch.segments[0].count += count;
      } else {
        batch.segments[batch.segment_count++] = {batch.elements, count, batch.blocks};
      }
      const std::int64_t padded = pairs * pair_length_ - count >= pair_length_ / 2 ? 1 : 0;
      batch.elements += count;
      batch.blocks += 2 * pairs - padded;
      batch.scales += 2 * pairs;
      batch.padding |= static_cast<std::uint64_t>(padded) << (batch.scales - 1);
      pair_in_row_ = pair_in_row_ + pairs == row_pairs_ ? 0 : pair_in_row_ + pairs;
      pairs_left_ -= pairs;
      room -= pairs;
    }
    return batch.segment_count > 0;
  }

 private:
  std::int64_t length_;
  std::int64_t pair_length_;
  std::int64_t row_pairs_;
  std::int64_t pair_in_row_;
  std::int64_t pairs_left_;
  std::int64_t batch_pairs_;
  bool whole_blocks_;
};

template <class Loader>
HWY_NOINLINE void QuantizeRows(const MxQuantization& quantization, const Elements& x,
                               const MxLayout& layout, Range pairs, std::uint8_t* y,
                               std::uint8_t* mxscale) {
  const int bits = BitWidth(quantization.dtype);
  BatchCursor cursor(layout, pairs);
  std::int64_t first = layout.FirstElementOf(pairs.begin);
  Reader<BytesOf(kBatchElements, Loader::kBits)> reader(x);
  Writer writer(y + BytesOf(first, bits), BytesOf(layout.FirstElementOf(pairs.end) - first, bits),
                WorthStreaming(BytesOf(x.count, Loader::kBits + bits)));
  RowQuantizer<Loader> quantizer(quantization, layout.blocksize);
  mxscale += 2 * pairs.begin;
  for (Batch batch; cursor.Next(batch); first += batch.elements, mxscale += batch.scales) {
    // A segment that ends within a chunk runs over into the next, which is written after it.
    const Segment& last = batch.end()[-1];
    const auto touched = [&](int width) {
      return BytesOf(last.offset, width) + TouchedBytes(last.count, width);
    };
    quantizer.Quantize(batch, reader.At(BytesOf(first, Loader::kBits), touched(Loader::kBits)),
                       writer.Reserve(touched(bits)), mxscale);
    writer.Commit(BytesOf(batch.elements, bits));
  }
}

}  // namespace

void QuantizeMxRows(const MxQuantization& quantization, const Elements& x, const MxLayout& layout,
                    Range pairs, std::uint8_t* y, std::uint8_t* mxscale) {
  WithWideLoader(x.dtype, [&](auto load) {
    QuantizeRows<decltype(load)>(quantization, x, layout, pairs, y, mxscale);
  });
}

}  // namespace lowbit::internal::LOWBIT_TARGET
