#include "simd/scale_run.h"

#include <type_traits>

#include "simd/encode_wide.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

// With parameters that are zeros or within these, finite elements give zeros or normal numbers:
// from 2^-103 to 2^81.
constexpr float kLeastParameter = 0x1p-40F;
constexpr float kLargestParameter = 0x1p40F;

HWY_INLINE bool AllModerate(const float* values, std::int64_t count, float largest) {
  const VU32 least = hn::Set(du32, BitsOf(kLeastParameter));
  VU32 farthest = hn::Zero(du32);  // the subtraction takes what is too small to the top
  for (std::int64_t i = 0; i < count; i += kFloatLanes) {
    const VU32 magnitudes = MagnitudeBits(LoadVector(df, values + i));
    const auto relevant = hn::AndNot(magnitudes == hn::Zero(du32), hn::FirstN(du32, count - i));
    farthest = hn::Max(farthest, hn::IfThenElseZero(relevant, magnitudes - least));
  }
  return hn::AllFalse(du32, farthest > hn::BitCast(du32, hn::Set(df, largest)) - least);
}

HWY_INLINE bool AllFinite(DType dtype, const Run& run) {
  if (dtype == DType::kHiFloat8) return false;  // its special codes lie among the others
  if (dtype != DType::kFloat8E4M3FN && dtype != DType::kFloat8E5M2) return true;
  VU8 largest = hn::Zero(du8);
  for (std::int64_t i = 0; i < run.count; i += kChunk) {
    largest = hn::Max(largest, LoadVector(du8, run.from + i) & hn::Set(du8, 0x7F));
  }
  return hn::AllFalse(du8, largest > hn::Set(du8, FormatOf(dtype).largest));
}

// Calls visit(from, i, group_at) for the chunk at each element i; group_at(j) is the group of the
// chunk's element j.
template <int kSourceBits, class Visit>
HWY_INLINE void ForEachChunk(Run run, Visit visit) {
  constexpr int kStep = BytesOf(kChunk, kSourceBits);
  const std::uint8_t* from = run.from;
  std::int64_t position = run.phase * run.reciprocal;
  for (std::int64_t i = 0; i < run.count; i += kChunk, from += kStep) {
    Prefetch<kStep>(from, run.lookahead);
    visit(from, i, [&](std::int64_t j) { return (position + j * run.reciprocal) >> 32; });
    position += kChunk * run.reciprocal;
  }
}

// Calls store(results, i). Each kUnit elements share their parameters.
template <int kUnit, class Loader, class Store>
HWY_INLINE void ScaleChunks(Run run, Loader load, Store store) {
  ForEachChunk<Loader::kBits>(run, [&](const std::uint8_t* from, std::int64_t i, auto group_at) {
    const auto parameters = [&](const float* values) {
      if constexpr (kUnit == 1) return LoadFloats(values + (i & run.mask));
      return MakeFloats([&](int part) {
        return BroadcastFrom(values + group_at(part * kFloatLanes / kUnit * kUnit));
      });
    };
    Floats x = load(from);
    if (run.offset != nullptr) x = x + parameters(run.offset);
    store(x * parameters(run.scale), i);
  });
}

// The values of the 16 codes of a 4-bit format, again and again, whatever it is asked to load.
struct EveryNibble {
  static constexpr int kBits = 0;
  HWY_INLINE Floats operator()(const std::uint8_t* /*from*/) const { return values; }

  Floats values;
};

// A group of 4-bit codes has only 16 results. Compute each once, and look the elements up.
template <class Encoder>
HWY_INLINE void ScaleByTables(const Run& run, TableLoader<4> load, Encoder encode,
                              std::uint8_t* to) {
  alignas(64) static constexpr std::uint64_t kCodes[] = {0xFEDCBA9876543210, 0xFEDCBA9876543210,
                                                         0xFEDCBA9876543210, 0xFEDCBA9876543210};
  alignas(64) std::uint16_t tables[kLongestRun / 2 + 2 * kChunk];
  ScaleChunks<16>(
      {.from = run.from,
       .count = 16 * run.groups,
       .scale = run.scale,
       .offset = run.offset,
       .reciprocal = (std::int64_t{1} << 32) / 16},
      EveryNibble{load(reinterpret_cast<const std::uint8_t*>(kCodes))},
      [&](const Floats& x, std::int64_t i) { StoreHalves(encode.Codes(x), tables + i); });
  ForEachChunk<4>(run, [&](const std::uint8_t* from, std::int64_t i, auto group_at) {
    StoreHalves(LookupNibbles(from, tables + 16 * group_at(0), tables + 16 * group_at(kDoubleUnit)),
                to + 2 * i);
  });
}

template <bool kGrouped, class Loader, class Encoder>
HWY_FLATTEN void ScaleRun(const Dequantization& work, const Run& run, std::uint8_t* to) {
  Loader load;
  if constexpr (!std::is_empty_v<Loader>) load.table = &ValueTableOf(work.source.dtype);
  Encoder encode;
  if constexpr (!std::is_empty_v<Encoder>) encode = {work.result.saturate, work.drop_negative_zero};
  constexpr int kBytes = Encoder::bits / 8;
  if constexpr (kGrouped && Loader::kBits == 4 && kBytes == 2) {
    if (run.in_double_units) return ScaleByTables(run, load, encode, to);
  } else {
    constexpr int kUnit = kGrouped ? kDoubleUnit : 1;
    const bool moderate = kGrouped
                              ? run.in_double_units && HasModerateParameters(work, run, run.groups)
                              : run.moderate;
    if (moderate && AllFinite(work.source.dtype, run)) {
      return ScaleChunks<kUnit>(
          run, load, [&](const Floats& x, std::int64_t i) { encode.Normal(x, to + kBytes * i); });
    }
  }
  ScaleChunks<kGrouped ? kGroupUnit : 1>(
      run, load, [&](const Floats& x, std::int64_t i) { encode(x, to + kBytes * i); });
}

}  // namespace

bool HasModerateParameters(const Dequantization& work, const Run& run, std::int64_t count) {
  const bool may_saturate = work.result.dtype == DType::kFloat16 && work.result.saturate;
  if (run.offset != nullptr &&
      (may_saturate || !AllModerate(run.offset, count, kLargestParameter))) {
    return false;
  }
  // No narrow format goes beyond float16's range, so a scale up to 1 cannot overflow it.
  return AllModerate(run.scale, count, may_saturate ? 1 : kLargestParameter);
}

ScaleRunFunction ChooseScaleRun(const Dequantization& work, bool grouped) {
  return WithNarrowLoader(work.source.dtype, [&]<class Loader>(Loader /*load*/) {
    return WithWideEncoder(work.result, [&]<class Encoder>(Encoder /*encode*/) {
      return grouped ? &ScaleRun<true, Loader, Encoder> : &ScaleRun<false, Loader, Encoder>;
    });
  });
}

}  // namespace lowbit::internal::LOWBIT_TARGET
