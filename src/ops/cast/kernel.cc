#include "ops/cast/plan.h"
#include "simd/convert.h"
#include "simd/lookup.h"
#include "simd/stream.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

// Between two narrow formats there are at most 256 cases: convert each once, and look them up.
template <int kSourceBits>
void CastByTable(const CastPlan& plan, Range range, std::uint8_t* y) {
  constexpr int kEntries = 1 << kSourceBits;
  const int bits = BitWidth(plan.y.dtype);
  alignas(64) std::uint8_t codes[256 + kChunk] = {};
  alignas(64) std::uint8_t converted[256 + kChunk];
  alignas(64) std::uint8_t table[256];
  for (int i = 0; i < kEntries; i += kChunk) {
    const VU8 each = hn::Iota(du8, static_cast<std::uint8_t>(i)) & hn::Set(du8, kEntries - 1);
    StoreCodes(kSourceBits, each, codes + BytesOf(i, kSourceBits));
  }
  Convert(plan.y, codes, kEntries, converted);
  for (int i = 0; i < kEntries; i += kChunk) {
    StoreVector(LoadCodes(bits, converted + BytesOf(i, bits)), table + i);
  }
  MapTensorCodes<kSourceBits>(plan.x, range, y, bits,
                              [&](VU8 source) { return LookupBytes<kEntries>(table, source); });
}

void Cast(const CastPlan& plan, Range range, std::uint8_t* y) {
  const int source_bits = BitWidth(plan.x.dtype);
  const int bits = BitWidth(plan.y.dtype);
  if (source_bits <= 8 && bits <= 8) {
    return WithCodeWidth(source_bits, [&](auto width) { CastByTable<width()>(plan, range, y); });
  }
  ForEachRun(plan.x, range, y, bits,
             [&](const std::uint8_t* from, std::int64_t count, std::uint8_t* to) {
               Convert(plan.y, from, count, to);
             });
}

}  // namespace
}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal {

template <Isa>
void CastKernel(const CastPlan& plan, Range range, std::uint8_t* y) {
  target::Cast(plan, range, y);
}

template decltype(CastReference) CastKernel<target::kIsa>;

}  // namespace lowbit::internal
