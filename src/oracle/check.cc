#include "oracle/check.h"

#include <algorithm>

#include "oracle/comparison.h"
#include "oracle/diagnosis.h"
#include "oracle/patterns.h"

namespace lowbit::internal {
namespace {

using oracle::Outcome;
using oracle::OutputVerdict;
using oracle::Verdict;

// The view is sound, and of a type that may hold the output. A wrong size may have a diagnosis.
Status CheckCandidate(const Output& output) {
  const TensorView& given = output.given;
  if (!given.has_value()) return {};
  const std::string name = Format("the output {}", output.name);
  LOWBIT_TRY(CheckSpec(name, given.spec()));
  LOWBIT_TRY(CheckBuffer(name, given.spec(), given.data(), given.byte_size()));
  const DType dtype = given.dtype();
  const bool holds_codes =
      dtype == DType::kUint8 || dtype == DType::kInt8 || dtype == DType::kInt32;
  LOWBIT_REQUIRE(dtype == output.spec.dtype || holds_codes || output.raw_bytes,
                 "{} is {}; it must be {}, or those bytes as uint8, int8 or int32", name,
                 given.spec(), output.spec);
  return {};
}

std::string DescribeMisfit(const Output& output) {
  const bool unpacked =
      BitWidth(output.spec.dtype) < 8 && output.given_bytes() == output.spec.shape.num_elements();
  return Format("has {} bytes, but must have {}{}", output.given_bytes(), output.spec.byte_size(),
                unpacked ? "; its elements must be packed" : "");
}

// Keeps all that the first pass finds.
class Findings final : public Comparison {
 public:
  Findings(const Judge& judge, const oracle::CheckOptions& options)
      : Comparison(judge), options_(options) {
    for (const Output& output : judge.outputs()) {
      outputs_.push_back({.name = output.name,
                          .spec = output.spec,
                          .left_out = !output.given.has_value(),
                          .not_judged = output.readable() ? 0 : output.spec.shape.num_elements(),
                          .misfit = output.misfits() ? DescribeMisfit(output) : ""});
      mismatches_.emplace_back(output.spec);
    }
  }

  std::span<const MismatchSet> mismatches() const { return mismatches_; }

  std::vector<OutputVerdict> TakeOutputs() {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      OutputVerdict& output = outputs_[i];
      output.mismatched = mismatches_[i].count();
      if (output.mismatched == 0) continue;
      output.pattern = DescribePattern(mismatches_[i], output.spec.dtype, judge_.PlacesOf(i));
    }
    return std::move(outputs_);
  }

 private:
  void OnMatches(std::size_t output, std::int64_t count) override {
    outputs_[output].matched += count;
  }

  void OnMismatch(std::size_t output, std::int64_t index, std::uint32_t code,
                  CodeRange expected) override {
    mismatches_[output].Add(index, code, expected);
    if (outputs_[output].first_mismatches.size() >= options_.max_mismatches) return;
    const TensorSpec& spec = outputs_[output].spec;
    const auto coded = [&](std::uint32_t each) {
      return oracle::Coded{each, ValueOfCode(spec.dtype, each)};
    };
    outputs_[output].first_mismatches.push_back({Unflatten(spec.shape, index), coded(code),
                                                 coded(expected.low), coded(expected.high),
                                                 judge_.InputsBehind(output, index)});
  }

  void OnSkip(std::size_t output, Range elements, Skip reason) override {
    OutputVerdict& counts = outputs_[output];
    (reason == Skip::kUndefined ? counts.undefined : counts.not_judged) +=
        elements.end - elements.begin;
  }

  const oracle::CheckOptions& options_;
  std::vector<OutputVerdict> outputs_;
  std::vector<MismatchSet> mismatches_;
};

Outcome OutcomeOf(const std::vector<OutputVerdict>& outputs) {
  bool judged = false;
  bool given_empty = true;  // then the sizes were all that there was to judge
  for (const OutputVerdict& output : outputs) {
    if (output.mismatched > 0 || !output.misfit.empty()) return Outcome::kFail;
    judged = judged || output.matched > 0;
    given_empty = given_empty && !output.left_out && output.spec.shape.num_elements() == 0;
  }
  return judged || given_empty ? Outcome::kPass : Outcome::kNotJudged;
}

}  // namespace

Status Deliberate(Judge& judge, const oracle::CheckOptions& options, Verdict& verdict) {
  for (const Output& output : judge.outputs()) LOWBIT_TRY(CheckCandidate(output));
  LOWBIT_TRY(judge.Prepare());
  // The dimensions of an empty tensor may be huge, and no buffer vouches for them.
  const bool empty = judge.outputs()[0].spec.shape.num_elements() == 0;
  Findings findings(judge, options);
  for (std::int64_t unit = 0; !empty && unit < judge.Units(); ++unit) judge.Examine(unit, findings);

  std::vector<OutputVerdict> outputs = findings.TakeOutputs();
  const Outcome outcome = OutcomeOf(outputs);
  Diagnosis diagnosis(judge, findings.mismatches());
  if (outcome == Outcome::kFail && !empty) judge.TryMistakes(diagnosis);
  std::vector<oracle::Cause> causes = diagnosis.TakeCauses();
  for (const OutputVerdict& output : outputs) {
    LOWBIT_REQUIRE(output.misfit.empty() || !causes.empty(), "the output {}, {}, {}", output.name,
                   output.spec, output.misfit);
  }
  verdict = {verdict.op, outcome, {}, std::move(outputs), std::move(causes)};
  return {};
}

}  // namespace lowbit::internal
