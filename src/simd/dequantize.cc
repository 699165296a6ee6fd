#include "simd/dequantize.h"

#include "simd/encode_wide.h"
#include "simd/stream.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr std::int64_t kLongestRun = 1024;
constexpr std::int64_t kLongestStreamedRun = 512;
// Groups that are a multiple of this are broadcast in the loop; others are spelled out first.
constexpr std::int64_t kSpan = 16;
// Rows up to this long that share their parameters are joined into runs.
constexpr std::int64_t kShortRow = 256;

// Consecutive elements of one row, and their parameters.
struct Run {
  const std::uint8_t* from = nullptr;
  std::int64_t count = 0;
  const float* scale = nullptr;
  const float* offset = nullptr;
  std::int64_t offset_mask = 0;  // 0 if there is no offset
  // Element i uses the parameters ((i + phase) * reciprocal) >> 32, if it has none of its own.
  std::int64_t phase = 0;
  std::int64_t reciprocal = 0;
};

// Adding -0 changes no value, and no zero's sign.
alignas(64) constexpr auto kNoOffset = [] {
  std::array<float, kChunk> zeros{};
  zeros.fill(-0.0F);
  return zeros;
}();

template <bool kGrouped, class Loader, class Encoder>
HWY_FLATTEN void ScaleRun(const Dequantization& work, const Run& arguments, std::uint8_t* to) {
  const Run run = arguments;
  Loader load;
  if constexpr (!std::is_empty_v<Loader>) load.table = &ValueTableOf(work.source.dtype);
  Encoder encode;
  if constexpr (!std::is_empty_v<Encoder>) encode = {work.result.saturate, work.drop_negative_zero};
  constexpr int kStep = BytesOf(kChunk, Loader::kBits);
  const std::uint8_t* from = run.from;
  for (std::int64_t i = 0; i < run.count; i += kChunk) {
    const auto parameter = [&](const float* values, std::int64_t mask) {
      if constexpr (!kGrouped) return LoadFloats(values + (i & mask));
      return MakeFloats([&](int part) {
        const std::int64_t position = run.phase + i + part * kFloatLanes / kSpan * kSpan;
        return hn::Set(df, values[(position * run.reciprocal >> 32) & mask]);
      });
    };
    Prefetch<kStep>(from, kPrefetchDistance);
    encode((load(from) + parameter(run.offset, run.offset_mask)) * parameter(run.scale, -1), to);
    from += kStep;
    to += BytesOf(kChunk, Encoder::bits);
  }
}

auto* ChooseLoop(const Dequantization& work, bool grouped) {
  return WithNarrowLoader(work.source.dtype, [&]<class Loader>(Loader /*load*/) {
    return WithWideEncoder(work.result, false, [&]<class Encoder>(Encoder /*encode*/) {
      return grouped ? &ScaleRun<true, Loader, Encoder> : &ScaleRun<false, Loader, Encoder>;
    });
  });
}

// The parameters of runs, for each way in which they can lie.
class Parameters {
 public:
  // A row that fits is kept whole, for the rows after it.
  Parameters(const Elements& values, std::int64_t columns)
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

class Dequantizer {
 public:
  Dequantizer(const Dequantization& work, Range range, std::uint8_t* result)
      : work_(work),
        source_bits_(BitWidth(work.source.dtype)),
        result_bits_(BitWidth(work.result.dtype)),
        // A row with one group may as well have a longer one.
        group_(work.group_columns >= work.columns ? RoundUp(work.columns, kSpan)
                                                  : work.group_columns),
        reciprocal_(group_ <= kLongestRun ? (std::int64_t{1} << 32) / group_ + 1 : 0),
        loop_(ChooseLoop(work, group_ % kSpan == 0)),
        reader_(work.source),
        writer_(result + BytesOf(range.begin, result_bits_),
                BytesOf(range.end - range.begin, result_bits_),
                WorthStreaming(BytesOf(work.source.count, source_bits_ + result_bits_))),
        scale_(work.scale, work.columns),
        offset_(work.offset, work.columns) {}

  // `count` elements from `first` on, which is `column` of a row whose parameters start at `base`.
  // If each column has its own, they may run on into further short rows that share them.
  HWY_INLINE void RowPart(std::int64_t first, std::int64_t count, std::int64_t column,
                          std::int64_t base) {
    const std::int64_t longest = writer_.streaming() ? kLongestStreamedRun : kLongestRun;
    Run run{.offset = kNoOffset.data(), .reciprocal = reciprocal_};
    for (const std::int64_t end = first + count; first < end;) {
      run.count = std::min(end - first, longest);
      FindParameters(column, base, run);
      run.from = reader_.At(BytesOf(first, source_bits_), TouchedBytes(run.count, source_bits_));
      loop_(work_, run, writer_.Reserve(TouchedBytes(run.count, result_bits_)));
      writer_.Commit(BytesOf(run.count, result_bits_));
      first += run.count;
      column += run.count;
    }
  }

 private:
  // May shorten the run.
  HWY_INLINE void FindParameters(std::int64_t column, std::int64_t base, Run& run) {
    const auto each = [&](auto find) {
      run.scale = find(scale_);
      if (work_.offset.count == 0) return;
      run.offset = find(offset_);
      run.offset_mask = -1;
    };
    if (group_ == 1) {
      return each([&](Parameters& p) {
        const auto part = [&](std::int64_t from, std::int64_t count) {
          return work_.paired_rows != 0 ? p.EveryOther(base + 2 * from, count)
                                        : p.At(base + from, count);
        };
        const std::int64_t columns = work_.columns;
        if (column + run.count <= columns) return part(column, run.count);
        const std::int64_t phase = column % columns;
        return p.Repeated(base, columns, phase + run.count, [&] { return part(0, columns); }) +
               phase;
      });
    }
    const std::int64_t first = base + column / group_;
    run.phase = column % group_;
    if (group_ % kSpan == 0) {
      if (run.phase % kSpan != 0) run.count = std::min(run.count, kSpan - run.phase % kSpan);
      if (reciprocal_ == 0) run.count = std::min(run.count, group_ - run.phase);
    }
    const std::int64_t last = run.phase + run.count - 1;
    const std::int64_t groups = 1 + (reciprocal_ != 0 ? last * reciprocal_ >> 32 : last >= group_);
    if (group_ % kSpan == 0) return each([&](Parameters& p) { return p.At(first, groups); });
    each([&](Parameters& p) { return p.SpelledOut(first, groups, group_, run.phase, run.count); });
  }

  const Dequantization& work_;
  int source_bits_;
  int result_bits_;
  std::int64_t group_;
  std::int64_t reciprocal_;  // of the group; 0 for one so long that runs stop at its end
  void (*loop_)(const Dequantization&, const Run&, std::uint8_t*);
  Reader<kLongestRun> reader_;
  Writer writer_;
  Parameters scale_;
  Parameters offset_;
};

// Joins rows where that moves no parameter, so that short rows do not mean short runs.
Dequantization WithLongRows(Dequantization work) {
  if (work.paired_rows != 0) return work;
  if (work.parameter_columns == 1) {
    work.group_columns = work.columns = work.columns * work.group_rows;
    work.group_rows = 1;
  }
  const bool regular = work.group_columns % kSpan == 0 || work.columns <= kShortRow;
  if (regular && work.group_rows == 1 &&
      work.columns == work.group_columns * work.parameter_columns) {
    work.columns = work.source.count;
    work.parameter_columns = work.scale.count;
  }
  return work;
}

// The index of the first parameter of a row, and how many rows from it on share that.
struct RowGroup {
  std::int64_t base;
  std::int64_t rows;
};

HWY_INLINE RowGroup GroupOfRow(const Dequantization& work, std::int64_t row) {
  const std::int64_t size = work.group_rows;
  if (work.paired_rows == 0) {
    if (size == 1) return {row * work.parameter_columns, 1};
    return {row / size * work.parameter_columns, size - row % size};
  }
  const std::int64_t within = row % work.paired_rows;
  const std::int64_t block = within / size;
  const std::int64_t pair =
      row / work.paired_rows * DivideUp(work.paired_rows, 2 * size) + block / 2;
  return {pair * work.parameter_columns + block % 2,
          std::min(size - within % size, work.paired_rows - within)};
}

}  // namespace

void Dequantize(const Dequantization& work, Range range, std::uint8_t* result) {
  const Dequantization joined = WithLongRows(work);
  Dequantizer dequantizer(joined, range, result);
  std::int64_t row = range.begin / joined.columns;
  std::int64_t column = range.begin % joined.columns;
  const bool short_rows = joined.group_columns == 1 && joined.columns <= kShortRow;
  RowGroup group{};
  for (std::int64_t first = range.begin; first < range.end; column = 0) {
    if (group.rows == 0) group = GroupOfRow(joined, row);
    const std::int64_t rows = short_rows ? group.rows : 1;
    const std::int64_t count = std::min(rows * joined.columns - column, range.end - first);
    dequantizer.RowPart(first, count, column, group.base);
    first += count;
    row += rows;
    group.rows -= rows;
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET
