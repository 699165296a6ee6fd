#include "oracle/mistakes.h"

#include <vector>

#include "core/checks.h"
#include "core/elements.h"

namespace lowbit::internal {
namespace {

std::vector<std::uint8_t> SwapNibbles(const std::uint8_t* data, std::int64_t size) {
  std::vector<std::uint8_t> bytes(data, data + size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(byte << 4 | byte >> 4);
  return bytes;
}

}  // namespace

void TrySwappedNibbles(Diagnosis& diagnosis, std::size_t output) {
  const Output& candidate = diagnosis.output(output);
  if (BitWidth(candidate.spec.dtype) != 4 || diagnosis.mismatches(output).count() == 0) return;
  diagnosis.TryOutput(output, SwapNibbles(candidate.given.data(), candidate.given_bytes()),
                      {Mistake::kNibblesSwapped,
                       Format("the nibbles of {} are swapped; the even element goes in the low one",
                              candidate.name)});
}

void TrySwappedNibbles(Diagnosis& diagnosis, std::string_view name, Elements& input) {
  if (BitWidth(input.dtype) != 4) return;
  const std::vector<std::uint8_t> swapped = SwapNibbles(input.data, input.count / 2);
  diagnosis.Try(
      input.data, swapped.data(),
      {Mistake::kNibblesSwapped,
       Format("the nibbles of {} are read swapped; the even element is in the low one", name)});
}

void TryRoundModes(Diagnosis& diagnosis, DType dtype, RoundMode& mode) {
  static constexpr RoundMode kHiFloat8Modes[] = {RoundMode::kRound, RoundMode::kHybrid};
  if (dtype == DType::kFloat32) return;
  using Modes = std::span<const RoundMode>;
  for (const RoundMode other :
       dtype == DType::kHiFloat8 ? Modes(kHiFloat8Modes) : kFiveRoundModes) {
    if (other == mode) continue;
    diagnosis.Try(mode, other,
                  {Mistake::kRoundMode, Format("the rounding mode is {}, not {}", other, mode)});
  }
}

void TryEncodings(Diagnosis& diagnosis, Encoding& encoding) {
  TryRoundModes(diagnosis, encoding.dtype, encoding.mode);
  diagnosis.Try(
      encoding.saturate, !encoding.saturate,
      {Mistake::kSaturation, encoding.saturate ? "the conversion does not saturate, but it must"
                                               : "the conversion saturates, but it must not"});
}

bool TryValues(Diagnosis& diagnosis, Elements& input,
               const std::function<float(std::int64_t)>& value, oracle::Cause cause) {
  if (input.count == 0) return false;
  std::vector<float> values(input.count);
  for (std::int64_t i = 0; i < input.count; ++i) values[i] = value(i);
  return diagnosis.Try(input, ElementsOf(values), std::move(cause));
}

void TrySubtracted(Diagnosis& diagnosis, std::string_view name, Elements& offset) {
  TryValues(diagnosis, offset, [&](std::int64_t i) { return -ReadFloat(offset, i); },
            {Mistake::kOffsetSubtracted, Format("{} is subtracted; it must be added", name)});
}

void TryIgnored(Diagnosis& diagnosis, std::string_view name, Elements& input) {
  if (input.count == 0) return;
  diagnosis.Try(input, {}, {Mistake::kParameterIgnored, Format("{} is ignored", name)});
}

}  // namespace lowbit::internal
