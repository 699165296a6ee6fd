#include "oracle/comparison.h"

#include <cmath>
#include <cstring>

#include "core/elements.h"

namespace lowbit::internal {
namespace {

// Without decoding, where the format allows: every element of an output may come through here.
bool IsNaN(DType dtype, std::uint32_t code) {
  const FloatFormat format = FormatOf(dtype);
  if (format.exponent_bits == 0) return std::isnan(Decode(dtype, code));
  const std::uint32_t magnitude = code & (format.sign_bit() - 1);
  return magnitude > std::max(format.largest, format.infinity);
}

bool Admits(DType dtype, CodeRange range, std::uint32_t code) {
  if (code == range.low || code == range.high) return true;
  const float value = Decode(dtype, code);
  const float low = Decode(dtype, range.low);
  if (range.low == range.high) return value == low || (std::isnan(value) && std::isnan(low));
  const float high = Decode(dtype, range.high);
  if (std::isnan(value)) return std::isnan(low) || std::isnan(high);
  return !(value < low) && !(value > high) && !(std::isnan(low) && std::isnan(high));
}

}  // namespace

void Comparison::Exact(std::size_t output, Range elements, const std::uint8_t* expected,
                       NaNs nans) {
  const Output& candidate = judge_.outputs()[output];
  if (!candidate.readable()) return;
  const DType dtype = candidate.spec.dtype;
  const std::uint8_t* got = candidate.given.data();
  std::int64_t matches = elements.end - elements.begin;
  // Only the pieces whose bytes differ are read element by element.
  constexpr std::int64_t kPiece = 1024;
  for (std::int64_t first = elements.begin; first < elements.end; first += kPiece) {
    const std::int64_t end = std::min(first + kPiece, elements.end);
    const std::int64_t offset = BytesOf(first, BitWidth(dtype));
    if (std::memcmp(got + offset, expected + offset, BytesOf(end - first, BitWidth(dtype))) == 0)
      continue;
    for (std::int64_t i = first; i < end; ++i) {
      const std::uint32_t code = ReadCode(got, dtype, i);
      const std::uint32_t wanted = ReadCode(expected, dtype, i);
      if (code == wanted || (nans == NaNs::kAllEqual && IsNaN(dtype, wanted) && IsNaN(dtype, code)))
        continue;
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
