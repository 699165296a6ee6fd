#include "simd/scale_run.h"

#include <type_traits>

#include "simd/encode_wide.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

template <bool kGrouped, class Loader, class Encoder>
HWY_FLATTEN void ScaleRun(const Dequantization& work, const Run& arguments, std::uint8_t* to) {
  const Run run = arguments;  // a copy stays in registers
  Loader load;
  if constexpr (!std::is_empty_v<Loader>) load.table = &ValueTableOf(work.source.dtype);
  Encoder encode;
  if constexpr (!std::is_empty_v<Encoder>) encode = {work.result.saturate, work.drop_negative_zero};
  constexpr int kStep = BytesOf(kChunk, Loader::kBits);
  const std::uint8_t* from = run.from;
  const std::int64_t unit_step = kGroupUnit * run.reciprocal;
  std::int64_t position = run.phase * run.reciprocal;
  for (std::int64_t i = 0; i < run.count; i += kChunk) {
    const auto parameters = [&](const float* values) {
      if constexpr (!kGrouped) return LoadFloats(values + i);
      return MakeFloats([&](int part) {
        return BroadcastFrom(values +
                             ((position + part * kFloatLanes / kGroupUnit * unit_step) >> 32));
      });
    };
    Prefetch<kStep>(from, run.lookahead);
    Floats x = load(from);
    if (run.offset != nullptr) x = x + parameters(run.offset);
    encode(x * parameters(run.scale), to);
    position += kChunk / kGroupUnit * unit_step;
    from += kStep;
    to += BytesOf(kChunk, Encoder::bits);
  }
}

}  // namespace

ScaleRunFunction ChooseScaleRun(const Dequantization& work, bool grouped) {
  return WithNarrowLoader(work.source.dtype, [&]<class Loader>(Loader /*load*/) {
    return WithWideEncoder(work.result, [&]<class Encoder>(Encoder /*encode*/) {
      return grouped ? &ScaleRun<true, Loader, Encoder> : &ScaleRun<false, Loader, Encoder>;
    });
  });
}

}  // namespace lowbit::internal::LOWBIT_TARGET
