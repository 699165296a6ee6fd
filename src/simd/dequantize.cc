#include "simd/dequantize.h"

#include "simd/encode_wide.h"
#include "simd/run_parameters.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr std::int64_t kLongestRun = RunParameters::kLongestRun;
constexpr std::int64_t kLongestStreamedRun = 512;
// Groups that are a multiple of this are broadcast in the loop; others are spelled out first.
constexpr std::int64_t kSpan = 16;
constexpr std::int64_t kShortRow = RunParameters::kShortRow;

// Consecutive elements of one row, and their parameters.
struct Run {
  const std::uint8_t* from = nullptr;
  std::int64_t count = 0;
  const float* scale = nullptr;
  const float* offset = nullptr;
  // Element i uses the parameters ((i + phase) * reciprocal) >> 32, if it has none of its own.
  std::int64_t phase = 0;
  std::int64_t reciprocal = 0;
};

// Adding -0 changes no value, and no zero's sign.
alignas(64) constexpr auto kNoOffset = [] {
  std::array<float, kLongestRun> zeros{};
  zeros.fill(-0.0F);
  return zeros;
}();

template <bool kGrouped, class Loader, class Encoder>
HWY_FLATTEN void ScaleRun(const Dequantization& work, const Run& arguments, std::uint8_t* to) {
  const Run run = arguments;  // a copy stays in registers
  Loader load;
  if constexpr (!std::is_empty_v<Loader>) load.table = &ValueTableOf(work.source.dtype);
  Encoder encode;
  if constexpr (!std::is_empty_v<Encoder>) encode = {work.result.saturate, work.drop_negative_zero};
  constexpr int kStep = BytesOf(kChunk, Loader::kBits);
  const std::uint8_t* from = run.from;
  const std::int64_t span_step = kSpan * run.reciprocal;
  std::int64_t position = run.phase * run.reciprocal;
  for (std::int64_t i = 0; i < run.count; i += kChunk) {
    Prefetch<kStep>(from, kPrefetchDistance);
    Floats x = load(from);
    if constexpr (kGrouped) {
      x = MakeFloats([&](int part) {
        const std::int64_t group = (position + part * kFloatLanes / kSpan * span_step) >> 32;
        return (x.v[part] + hn::Set(df, run.offset[group])) * hn::Set(df, run.scale[group]);
      });
      position += kChunk / kSpan * span_step;
    } else {
      x = (x + LoadFloats(run.offset + i)) * LoadFloats(run.scale + i);
    }
    encode(x, to);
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
      if (work_.offset.count > 0) run.offset = find(offset_);
    };
    if (group_ == 1) {
      return each([&](RunParameters& p) {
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
    if (group_ % kSpan == 0) return each([&](RunParameters& p) { return p.At(first, groups); });
    each([&](RunParameters& p) {
      return p.SpelledOut(first, groups, group_, run.phase, run.count);
    });
  }

  const Dequantization& work_;
  int source_bits_;
  int result_bits_;
  std::int64_t group_;
  std::int64_t reciprocal_;  // of the group; 0 for one so long that runs stop at its end
  void (*loop_)(const Dequantization&, const Run&, std::uint8_t*);
  Reader<kLongestRun> reader_;
  Writer writer_;
  RunParameters scale_;
  RunParameters offset_;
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
