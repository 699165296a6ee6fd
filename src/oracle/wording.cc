// A verdict as text.
#include "oracle/wording.h"

#include <cmath>

#include "core/boundary.h"
#include "lowbit/verdict.h"

namespace lowbit {
namespace internal {

std::string Hexadecimal(DType dtype, std::uint32_t code) {
  return Format("0x{:0{}X}", code, (BitWidth(dtype) + 3) / 4);
}

namespace {

using oracle::Outcome;
using oracle::OutputVerdict;
using oracle::Verdict;

// Fewer mismatches than this may fit a mistake by coincidence.
constexpr std::int64_t kLeastEvidence = 3;

// Every value is an int32 or a float32, and gets the fewest digits that tell which.
std::string Number(double value) {
  const bool whole = std::abs(value) <= 0x1p31 && value == std::trunc(value);
  return whole ? Format("{:.0f}", value) : Format("{}", static_cast<float>(value));
}

std::string Element(std::string_view name, const Shape& index) {
  return index.rank() == 0 ? std::string(name) : Format("{}{}", name, index);
}

std::string Describe(const oracle::InputValue& input) {
  return Format("{} = {}{}", Element(input.name, input.index), Number(input.value),
                input.role.empty() ? "" : Format(" ({})", input.role));
}

std::string Describe(const OutputVerdict& output, const oracle::Mismatch& mismatch) {
  const auto coded = [&](const oracle::Coded& each) {
    return Format("{} ({})", Number(each.value), Hexadecimal(output.spec.dtype, each.code));
  };
  std::string line = Format("{} is {}, expected {}", Element(output.name, mismatch.index),
                            coded(mismatch.got), coded(mismatch.low));
  if (mismatch.high.code != mismatch.low.code) line += Format(" to {}", coded(mismatch.high));
  if (mismatch.inputs.empty()) return line;
  return Format("{}; from {}", line,
                Join(mismatch.inputs, [](const auto& input) { return Describe(input); }));
}

std::string Counts(const OutputVerdict& output) {
  if (!output.misfit.empty()) return output.misfit;
  if (output.left_out) return Format("left out, {} not judged", output.not_judged);
  std::vector<std::string> counts;
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count > 0) counts.push_back(Format("{} {}", count, what));
  };
  add(output.mismatched, "wrong");
  add(output.matched, "right");
  add(output.undefined, "ignored (a device leaves them undefined)");
  add(output.not_judged, "not judged");
  return counts.empty() ? "empty" : Join(counts);
}

std::string Describe(const OutputVerdict& output) {
  std::string text = Format("\n  {}, {}: {}", output.name, output.spec, Counts(output));
  if (!output.pattern.empty()) text += Format("\n    pattern: {}", output.pattern);
  for (const oracle::Mismatch& mismatch : output.first_mismatches) {
    text += Format("\n    {}", Describe(output, mismatch));
  }
  return text;
}

std::string DescribeCauses(const std::vector<oracle::Cause>& causes, bool little_evidence) {
  std::string text;
  for (const oracle::Cause& cause : causes) {
    const std::string_view first = little_evidence ? "possible cause" : "cause";
    text += Format("\n  {}: {}", text.empty() ? first : "or", cause.description);
  }
  if (causes.size() > 1) text += "\n  (each explains all of it; other inputs may tell them apart)";
  if (!causes.empty() && little_evidence) text += "\n  (so few mismatches may fit by coincidence)";
  return text;
}

std::string Describe(const Verdict& verdict) {
  if (verdict.outcome == Outcome::kRefused) return Format("REFUSED: {}", verdict.refusal.message());
  std::int64_t wrong = 0;
  std::int64_t judged = 0;
  bool misfit = false;
  for (const OutputVerdict& output : verdict.outputs) {
    wrong += output.mismatched;
    judged += output.mismatched + output.matched;
    misfit = misfit || !output.misfit.empty();
  }
  std::string text;
  if (verdict.outcome == Outcome::kPass) {
    text = Format("PASS: {}, {} elements judged", verdict.op, judged);
  } else if (verdict.outcome == Outcome::kNotJudged) {
    text = Format("NOT JUDGED: {}, no element could be judged", verdict.op);
  } else if (misfit) {
    text = Format("FAIL: {}, an output has the wrong size", verdict.op);
  } else {
    text = Format("FAIL: {}, {} wrong of {} elements judged", verdict.op, wrong, judged);
  }
  text += DescribeCauses(verdict.causes, !misfit && wrong < kLeastEvidence);
  for (const OutputVerdict& output : verdict.outputs) text += Describe(output);
  return text;
}

}  // namespace
}  // namespace internal

std::string oracle::Verdict::ToString() const {
  Result<std::string> text =
      internal::AtBoundary(op, [&]() -> Result<std::string> { return internal::Describe(*this); });
  return text.ok() ? *std::move(text) : text.status().message();
}

}  // namespace lowbit
