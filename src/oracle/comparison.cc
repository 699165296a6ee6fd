#include "oracle/comparison.h"

#include <cmath>
#include <cstring>

#include "core/elements.h"

namespace lowbit::internal {
namespace {

bool Admits(DType dtype, CodeRange range, std::uint32_t code) {
  if (code == range.low || code == range.high) return true;
  const float value = Decode(dtype, code);
  const float low = Decode(dtype, range.low);
  const float high = Decode(dtype, range.high);
  if (std::isnan(value)) return std::isnan(low) || std::isnan(high);
  return !(value < low) && !(value > high) && !(std::isnan(low) && std::isnan(high));
}

}  // namespace

void Comparison::Exact(std::size_t output, Range elements, const std::uint8_t* expected,
                       NaNs nans) {
  const Output& candidate = judge_.outputs()[output];
  if (!candidate.readable() || elements.begin == elements.end) return;
  const DType dtype = candidate.spec.dtype;
  const std::uint8_t* got = candidate.given.data();
  std::int64_t matches = elements.end - elements.begin;
  const std::int64_t first_byte = BytesOf(elements.begin, BitWidth(dtype));
  const std::int64_t end_byte = BytesOf(elements.end, BitWidth(dtype));
  if (std::memcmp(got + first_byte, expected + first_byte, end_byte - first_byte) != 0) {
    for (std::int64_t i = elements.begin; i < elements.end; ++i) {
      const std::uint32_t code = ReadCode(got, dtype, i);
      const std::uint32_t wanted = ReadCode(expected, dtype, i);
      if (code == wanted || (nans == NaNs::kAllEqual && std::isnan(Decode(dtype, wanted)) &&
                             std::isnan(Decode(dtype, code)))) {
        continue;
      }
      --matches;
      OnMismatch(output, i, code, {wanted, wanted});
    }
  }
  OnMatches(output, matches);
}

void Comparison::Within(std::size_t output, std::int64_t first,
                        std::span<const CodeRange> expected) {
  const Output& candidate = judge_.outputs()[output];
  if (!candidate.readable()) return;
  const DType dtype = candidate.spec.dtype;
  std::int64_t matches = 0;
  for (std::int64_t i = 0; i < std::ssize(expected); ++i) {
    const std::uint32_t code = ReadCode(candidate.given.data(), dtype, first + i);
    if (Admits(dtype, expected[i], code)) {
      ++matches;
    } else {
      OnMismatch(output, first + i, code, expected[i]);
    }
  }
  OnMatches(output, matches);
}

void Comparison::Skipped(std::size_t output, Range elements, Skip reason) {
  if (judge_.outputs()[output].readable()) OnSkip(output, elements, reason);
}

}  // namespace lowbit::internal
