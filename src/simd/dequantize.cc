// Cuts the matrix into runs, and finds the parameters of each.
#include "simd/dequantize.h"

#include <tuple>

#include "simd/run_parameters.h"
#include "simd/scale_run.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr std::int64_t kLongestStreamedRun = 512;
// Rows up to this long are joined into runs.
constexpr std::int64_t kShortRow = 128;
// Rows that share more parameters than are kept at a time go in strips, this many together.
constexpr std::int64_t kStripRows = 16;
// It takes this many rows to repay a look at the parameters that they share.
constexpr std::int64_t kRowsWorthChecking = 16;
// It takes a group of this many elements to repay runs of its own.
constexpr std::int64_t kLargeGroup = 512;

// Walks down the rows, and knows where their parameters start.
class RowCursor {
 public:
  RowCursor(const Dequantization& work, std::int64_t row)
      : group_rows_(work.group_rows),
        paired_rows_(work.paired_rows),
        pitch_(work.parameter_columns) {
    const std::int64_t size = work.group_rows;
    if (work.paired_rows == 0) {
      base_ = row / size * work.parameter_columns;
      left_in_group_ = size - row % size;
      return;
    }
    const std::int64_t within = row % work.paired_rows;
    const std::int64_t pairs_before = row / work.paired_rows * DivideUp(work.paired_rows, 2 * size);
    base_ = (pairs_before + within / size / 2) * work.parameter_columns + within / size % 2;
    left_in_group_ = std::min(size - within % size, work.paired_rows - within);
    left_after_group_ = work.paired_rows - within - left_in_group_;
  }

  std::int64_t base() const { return base_; }
  // The rows that share these parameters, this one included.
  std::int64_t left_in_group() const { return left_in_group_; }

  HWY_INLINE void Advance(std::int64_t rows) {
    left_in_group_ -= rows;
    if (left_in_group_ > 0) return;
    left_in_group_ = group_rows_;
    if (paired_rows_ == 0) {
      base_ += pitch_;
      return;
    }
    const bool pair_ends = (base_ & 1) != 0 || left_after_group_ == 0;
    base_ = pair_ends ? (base_ & ~1) + pitch_ : base_ + 1;
    if (left_after_group_ == 0) left_after_group_ = paired_rows_;
    left_in_group_ = std::min(left_in_group_, left_after_group_);
    left_after_group_ -= left_in_group_;
  }

 private:
  std::int64_t group_rows_;
  std::int64_t paired_rows_;
  std::int64_t pitch_;
  std::int64_t base_;
  std::int64_t left_in_group_;
  std::int64_t left_after_group_ = 0;
};

class Dequantizer {
 public:
  Dequantizer(const Dequantization& work, Range range, std::uint8_t* result)
      : work_(work),
        range_(range),
        result_(result),
        source_bits_(BitWidth(work.source.dtype)),
        result_bits_(BitWidth(work.result.dtype)),
        // A row with one group may as well have a longer one.
        group_(work.group_columns >= work.columns ? RoundUp(work.columns, kGroupUnit)
                                                  : work.group_columns),
        reciprocal_(group_ <= kLongestRun ? (std::int64_t{1} << 32) / group_ + 1 : 0),
        grouped_(group_ % kGroupUnit == 0 && work.columns > kShortRow),
        scale_run_(ChooseScaleRun(work, grouped_)),
        rows_(work, range.begin / work.columns),
        reader_(work.source),
        writer_(WorthStreaming(BytesOf(work.source.count, source_bits_ + result_bits_))),
        paired_(work.scale, Reach(work)),
        scale_(work.scale, Reach(work), work.paired_rows != 0 ? &paired_ : nullptr),
        offset_(work.offset, Reach(work), nullptr) {}

  HWY_FLATTEN void DequantizeRange() {
    const std::int64_t columns = work_.columns;
    const bool in_strips = group_ == 1 && columns > RunParameters::kCapacity;
    std::int64_t column = range_.begin % columns;
    for (std::int64_t first = range_.begin; first < range_.end; column = 0) {
      const std::int64_t left = range_.end - first;
      MoveWriter(first, left);
      if (column == 0 && columns <= kShortRow && left >= columns) {
        first += ShortRows(first, left / columns);
      } else if (column == 0 && in_strips && left >= columns) {
        first += Strips(first, std::min({left / columns, rows_.left_in_group(), kStripRows}));
      } else {
        const std::int64_t count = std::min(columns - column, left);
        RowPart(first, count, column, kPrefetchDistance);
        rows_.Advance(1);
        first += count;
      }
    }
  }

 private:
  // Parameters that later rows will use too are widened in bulk.
  static std::int64_t Reach(const Dequantization& work) {
    if (work.paired_rows != 0) return std::clamp(work.columns, kTile, RunParameters::kCapacity);
    return work.group_rows > 1 ? RunParameters::kCapacity : kLongestRun;
  }

  HWY_INLINE void MoveWriter(std::int64_t first, std::int64_t count) {
    writer_.MoveTo(result_ + BytesOf(first, result_bits_), BytesOf(count, result_bits_));
  }

  // Calls use(parameters, their place in `run`) for the scale and for any offset.
  template <class Use>
  HWY_INLINE void ForBoth(Run& run, Use use) {
    use(scale_, run.scale);
    if (work_.offset.count > 0) use(offset_, run.offset);
  }

  HWY_INLINE void Finish(std::int64_t first, Run& run) {
    run.from = reader_.At(BytesOf(first, source_bits_), TouchedBytes(run.count, source_bits_));
    scale_run_(work_, run, writer_.Reserve(TouchedBytes(run.count, result_bits_)));
    writer_.Commit(BytesOf(run.count, result_bits_));
  }

  // `count` elements of the current row from `first` on, which is its `column`.
  HWY_INLINE void RowPart(std::int64_t first, std::int64_t count, std::int64_t column,
                          std::int64_t lookahead) {
    const std::int64_t longest = writer_.streaming() ? kLongestStreamedRun : kLongestRun;
    Run run{.lookahead = lookahead,
            .reciprocal = reciprocal_,
            .moderate = group_ == 1 && ColumnsAreModerate(column, count)};
    for (const std::int64_t end = first + count; first < end;) {
      run.count = std::min(end - first, longest);
      FindParameters(column, run);
      Finish(first, run);
      first += run.count;
      column += run.count;
    }
  }

  // HasModerateParameters for these columns of the current row. It says no without looking if few
  // rows share them, or if they are more than are widened at a time.
  HWY_INLINE bool ColumnsAreModerate(std::int64_t column, std::int64_t count) {
    const std::tuple asked(rows_.base(), column, count);
    if (asked == checked_) return checked_are_moderate_;
    if (rows_.left_in_group() < kRowsWorthChecking || count > RunParameters::kCapacity) {
      return false;
    }
    Run all{.count = count};
    FindParameters(column, all);
    checked_ = asked;
    checked_are_moderate_ = HasModerateParameters(work_, all, count);
    return checked_are_moderate_;
  }

  // May shorten the run.
  HWY_INLINE void FindParameters(std::int64_t column, Run& run) {
    const std::int64_t base = rows_.base();
    if (group_ == 1) {
      return ForBoth(run, [&](RunParameters& from, const float*& to) {
        to = from.At(base, column, run.count);
      });
    }
    run.phase = column % group_;
    if (grouped_) {
      const std::int64_t into_unit = run.phase % kGroupUnit;
      if (into_unit != 0) run.count = std::min(run.count, kGroupUnit - into_unit);
      if (reciprocal_ == 0) run.count = std::min(run.count, group_ - run.phase);
    }
    // A grouped loop reads parameters to the end of its last chunk.
    const std::int64_t last = run.phase + (grouped_ ? RoundUp(run.count, kChunk) : run.count) - 1;
    run.groups = 1 + (reciprocal_ != 0 ? last * reciprocal_ >> 32 : last >= group_);
    run.in_double_units = (group_ | run.phase) % kDoubleUnit == 0;
    ForBoth(run, [&](RunParameters& from, const float*& to) {
      to = from.At(base, column / group_, run.groups);
      if (grouped_) return;
      from.SpellGroups(to, group_, run.phase, {0, run.count});
      to = from.EndAt(run.count);
    });
  }

  // The rest take whole rows, and return how many elements those have.
  HWY_NOINLINE HWY_FLATTEN std::int64_t Strips(std::int64_t first, std::int64_t rows) {
    const std::int64_t columns = work_.columns;
    for (std::int64_t column = 0; column < columns; column += RunParameters::kCapacity) {
      const std::int64_t count = std::min(columns - column, RunParameters::kCapacity);
      for (std::int64_t start = first + column; start < first + rows * columns; start += columns) {
        MoveWriter(start, count);
        RowPart(start, count, column,
                rows > 1 ? BytesOf(rows * columns, source_bits_) : kPrefetchDistance);
      }
    }
    rows_.Advance(rows);
    return rows * columns;
  }

  HWY_INLINE std::int64_t ShortRows(std::int64_t first, std::int64_t rows) {
    if (group_ > 1) return ShortRowsByGroup(first, rows);
    const std::int64_t columns = work_.columns;
    const bool periodic =
        (columns & (columns - 1)) == 0 && columns * work_.group_rows >= kLargeGroup;
    return periodic ? PeriodicRows(first, rows) : ShortRowsByColumn(first, rows);
  }

  // Rows whose length is a power of two: the loop goes round one period of the parameters.
  HWY_NOINLINE HWY_FLATTEN std::int64_t PeriodicRows(std::int64_t first, std::int64_t rows) {
    const std::int64_t columns = work_.columns;
    const std::int64_t period = std::max<std::int64_t>(columns, kChunk);
    const RowRepeater repeater(columns);
    Run run{.lookahead = kPrefetchDistance, .mask = period - 1};
    for (std::int64_t left = rows; left > 0;) {
      ForBoth(run, [&](RunParameters& from, const float*& to) {
        to = from.At(rows_.base(), 0, columns + kFloatLanes);
        if (columns == period) return;
        from.SpellRows(to, repeater, {0, period});
        to = from.EndAt(period);
      });
      run.moderate = HasModerateParameters(work_, run, columns);
      const std::int64_t sharing = std::min(rows_.left_in_group(), left);
      for (const std::int64_t end = first + sharing * columns; first < end; first += run.count) {
        run.count = std::min(end - first, kLongestRun);
        Finish(first, run);
      }
      rows_.Advance(sharing);
      left -= sharing;
    }
    return rows * columns;
  }

  HWY_NOINLINE HWY_FLATTEN std::int64_t ShortRowsByColumn(std::int64_t first, std::int64_t rows) {
    const std::int64_t columns = work_.columns;
    const std::int64_t run_rows = kLongestRun / columns;
    const RowRepeater repeater(columns);
    RowCursor cursor = rows_;  // a copy stays in registers
    Run run{.lookahead = kPrefetchDistance};
    std::int64_t spelled_base = -1;  // of the one group that the previous run lay in
    for (std::int64_t row = 0; row < rows; row += run_rows) {
      const std::int64_t taken = std::min(run_rows, rows - row);
      run.count = taken * columns;
      const std::int64_t only_base = cursor.left_in_group() >= taken ? cursor.base() : -1;
      for (std::int64_t done = 0; done < taken;) {
        const std::int64_t sharing = std::min(cursor.left_in_group(), taken - done);
        const Range part{done * columns, (done + sharing) * columns};
        ForBoth(run, [&](RunParameters& from, const float*& to) {
          if (only_base >= 0 && only_base == spelled_base) return;
          from.SpellRows(from.At(cursor.base(), 0, columns + kFloatLanes), repeater, part);
          if (part.end == run.count) to = from.EndAt(run.count);
        });
        cursor.Advance(sharing);
        done += sharing;
      }
      spelled_base = only_base;
      Finish(first + row * columns, run);
    }
    rows_ = cursor;
    return rows * columns;
  }

  // Each row has parameters of its own: see WithLongRows.
  HWY_NOINLINE HWY_FLATTEN std::int64_t ShortRowsByGroup(std::int64_t first, std::int64_t rows) {
    const std::int64_t columns = work_.columns;
    const std::int64_t group = group_;
    const std::int64_t pitch = work_.parameter_columns;
    const std::int64_t run_rows = kLongestRun / std::max(columns, pitch);
    Run run{.lookahead = kPrefetchDistance};
    for (std::int64_t row = 0; row < rows; row += run_rows) {
      const std::int64_t taken = std::min(run_rows, rows - row);
      run.count = taken * columns;
      ForBoth(run, [&](RunParameters& from, const float*& to) {
        const float* values = from.At(rows_.base() + row * pitch, 0, taken * pitch);
        for (std::int64_t i = 0; i < taken; ++i) {
          from.SpellGroups(values + i * pitch, group, 0, {i * columns, (i + 1) * columns});
        }
        to = from.EndAt(run.count);
      });
      Finish(first + row * columns, run);
    }
    rows_ = RowCursor(work_, first / columns + rows);
    return rows * columns;
  }

  const Dequantization& work_;
  Range range_;
  std::uint8_t* result_;
  int source_bits_;
  int result_bits_;
  std::int64_t group_;
  std::int64_t reciprocal_;  // of the group; 0 for one so long that runs stop at its end
  bool grouped_;
  ScaleRunFunction scale_run_;
  RowCursor rows_;
  Reader<kLongestRun> reader_;
  Writer writer_;
  PairedScales<RunParameters::kCapacity> paired_;
  RunParameters scale_;
  RunParameters offset_;
  std::tuple<std::int64_t, std::int64_t, std::int64_t> checked_;  // base, column and count
  bool checked_are_moderate_ = false;
};

// Joins rows where that moves no parameter. After it, only groups of one column span several rows.
Dequantization WithLongRows(Dequantization work) {
  if (work.paired_rows != 0) return work;
  if (work.parameter_columns == 1) {
    work.group_columns = work.columns = work.columns * work.group_rows;
    work.group_rows = 1;
  }
  if (work.group_columns % kGroupUnit == 0 && work.group_rows == 1 &&
      work.columns == work.group_columns * work.parameter_columns) {
    work.columns = work.source.count;
    work.parameter_columns = work.scale.count;
  }
  return work;
}

}  // namespace

void Dequantize(const Dequantization& work, Range range, std::uint8_t* result) {
  const Dequantization joined = WithLongRows(work);
  Dequantizer(joined, range, result).DequantizeRange();
}

}  // namespace lowbit::internal::LOWBIT_TARGET
