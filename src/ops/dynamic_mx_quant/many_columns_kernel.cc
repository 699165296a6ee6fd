// Each lane has a block of its own: the work goes down a strip of columns, a block at a time.
#include "ops/dynamic_mx_quant/columns.h"
#include "simd/mx_block.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr std::int64_t kMaxWidth = DynamicMxQuantPlan::kMaxStripWidth;
constexpr std::int64_t kLongestFold = 2048;

// One block of each column of a strip. It is walked in lines: a line is a row of the strip or,
// if the rows are short, a power of two of whole rows.
struct Patch {
  std::int64_t first;  // element
  std::int64_t count;  // elements in all lines together; the last line may be short
  std::int64_t width;
  std::int64_t line;
  std::int64_t pitch;  // from one line to the next
};

// Repeats the values of the first row over a line, and fills up its last chunk.
template <class T>
void RepeatOverLine(const Patch& patch, T* values) {
  for (std::int64_t have = patch.width; have < patch.line; have *= 2) {
    std::memcpy(values + have, values, have * sizeof(T));
  }
  std::memset(values + patch.line, 0, kChunk * sizeof(T));
}

template <class Loader>
class ColumnQuantizer {
 public:
  ColumnQuantizer(const DynamicMxQuantPlan& plan, std::uint8_t* y)
      : plan_(plan),
        y_(y),
        bits_(BitWidth(plan.quantization.dtype)),
        scaler_(plan.quantization),
        encoder_(plan.quantization),
        reader_(plan.x),
        writer_(WorthStreaming(BytesOf(plan.x.count, Loader::kBits + bits_))) {}

  void QuantizeItem(std::int64_t item, std::uint8_t* mxscale) {
    const MxLayout& layout = plan_.layout;
    const std::int64_t o = item / plan_.strips / layout.pairs;
    const std::int64_t pair = item / plan_.strips % layout.pairs;
    const std::int64_t column = item % plan_.strips * plan_.strip_width;
    const std::int64_t width = std::min(plan_.strip_width, layout.inner - column);
    std::int64_t fold = 1;
    while (plan_.strips == 1 && 2 * fold <= layout.blocksize && 2 * fold * width <= kLongestFold)
      fold *= 2;
    for (int half = 0; half < 2; ++half) {
      const std::int64_t row = (2 * pair + half) * layout.blocksize;
      const std::int64_t rows = std::clamp<std::int64_t>(layout.length - row, 0, layout.blocksize);
      const Patch patch{(o * layout.length + row) * layout.inner + column, rows * width, width,
                        fold * width, fold * layout.inner};
      FindPeaks(patch);
      Encode(patch, FindScales(patch, half));
    }
    std::memcpy(mxscale + layout.ScaleIndex(o, 2 * pair, column), code_pairs_, 2 * width);
  }

 private:
  static constexpr MagnitudeTag<Loader> kTag{};
  static constexpr std::int64_t kBytes = Loader::kBits / 8;
  static constexpr std::int64_t kLanes = kChunk / kBytes;

  // Calls visit(first element, its data, count) for each line.
  template <class Visit>
  HWY_INLINE void ForEachLine(const Patch& patch, Visit visit) {
    std::int64_t first = patch.first;
    for (std::int64_t left = patch.count; left > 0; left -= patch.line, first += patch.pitch) {
      const std::int64_t count = std::min(left, patch.line);
      visit(first, reader_.At(first * kBytes, TouchedBytes(count, Loader::kBits)), count);
    }
  }

  HWY_FLATTEN void FindPeaks(const Patch& patch) {
    const auto raise = [&](std::int64_t i, auto magnitudes) {
      StoreVector(hn::Max(LoadVector(kTag, largest_ + i), magnitudes), largest_ + i);
    };
    std::memset(largest_, 0, TouchedBytes(patch.line + kChunk, Loader::kBits));
    ForEachLine(patch, [&](std::int64_t /*first*/, const std::uint8_t* from, std::int64_t count) {
      std::int64_t i = 0;
      for (; i + kLanes <= count; i += kLanes) raise(i, LoadMagnitudes(kTag, from + i * kBytes));
      if (i == count) return;
      const auto present = hn::FirstN(kTag, count - i);
      raise(i, hn::IfThenElseZero(present, LoadMagnitudes(kTag, from + i * kBytes)));
    });
    // What these leave after the first row are peaks of its columns too, or of parts of them.
    for (std::int64_t half = patch.line / 2; half >= patch.width; half /= 2) {
      for (std::int64_t i = 0; i < half; i += kLanes)
        raise(i, LoadVector(kTag, largest_ + half + i));
    }
    Widen(plan_.x.dtype, reinterpret_cast<const std::uint8_t*>(largest_), patch.width, peaks_);
  }

  // Returns whether the scales allow the quick route.
  HWY_FLATTEN bool FindScales(const Patch& patch, int half) {
    const MxScaler scaler = scaler_;
    const auto narrow = [](VI32 v) {
      return hn::TruncateTo(kPerFloat<std::uint16_t>, hn::BitCast(du32, v));
    };
    VI32 general = hn::Zero(di32);
    for (std::int64_t i = 0; i < patch.width; i += kFloatLanes) {
      const VI32 peaks = LoadVector(di32, peaks_ + i);
      const VI32 codes = scaler.Codes(peaks);
      StoreVector(narrow(scaler.Cuts(peaks, codes, general)), cuts_ + i);
      auto pairs = narrow(codes);
      if (half == 1) {
        pairs = hn::ShiftLeft<8>(pairs) | LoadVector(kPerFloat<std::uint16_t>, code_pairs_ + i);
      }
      StoreVector(pairs, code_pairs_ + i);
    }
    RepeatOverLine(patch, cuts_);
    return hn::AllTrue(di32, general == hn::Zero(di32));
  }

  HWY_NOINLINE void TurnPeaksIntoMultipliers(const Patch& patch) {
    scaler_.TurnPeaksIntoMultipliers(peaks_, patch.width);
    RepeatOverLine(patch, peaks_);
  }

  HWY_FLATTEN void Encode(const Patch& patch, bool quick) {
    if (!quick) TurnPeaksIntoMultipliers(patch);
    const std::int64_t next_block = plan_.layout.blocksize * plan_.layout.inner * kBytes;
    // A line may run over into the next only if that is the patch's own.
    const std::int64_t patch_end = patch.first + patch.count;
    ForEachLine(patch, [&](std::int64_t first, const std::uint8_t* from, std::int64_t count) {
      const std::int64_t own = patch.line == patch.pitch ? patch_end - first : count;
      writer_.MoveTo(y_ + BytesOf(first, bits_), BytesOf(own, bits_));
      std::uint8_t* to = writer_.Reserve(TouchedBytes(count, bits_));
      if (quick && !encoder_.Quick(from, count, to, next_block,
                                   [&](std::int64_t i) { return LoadHalves(cuts_ + i); })) {
        quick = false;
        TurnPeaksIntoMultipliers(patch);
      }
      if (!quick) {
        encoder_.General(from, count, to, next_block,
                         [&](std::int64_t i) { return LoadFloats(peaks_ + i); });
      }
      writer_.Commit(BytesOf(count, bits_));
    });
  }

  const DynamicMxQuantPlan& plan_;
  std::uint8_t* y_;
  int bits_;
  MxScaler scaler_;
  MxElementEncoder<Loader> encoder_;
  Reader<kMaxWidth * kBytes> reader_;
  Writer writer_;
  alignas(64) hn::TFromD<MagnitudeTag<Loader>> largest_[kMaxWidth + kChunk];
  alignas(64) float peaks_[kMaxWidth + kChunk];  // and then, on the general route, the multipliers
  alignas(64) std::uint16_t cuts_[kMaxWidth + kChunk];
  alignas(64) std::uint16_t code_pairs_[kMaxWidth];
};

template <class Loader>
HWY_NOINLINE void QuantizeColumns(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                                  std::uint8_t* mxscale) {
  ColumnQuantizer<Loader> quantizer(plan, y);
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    quantizer.QuantizeItem(item, mxscale);
  }
}

}  // namespace

void QuantizeManyColumns(const DynamicMxQuantPlan& plan, Range items, std::uint8_t* y,
                         std::uint8_t* mxscale) {
  WithWideLoader(plan.x.dtype,
                 [&](auto load) { QuantizeColumns<decltype(load)>(plan, items, y, mxscale); });
}

}  // namespace lowbit::internal::LOWBIT_TARGET
