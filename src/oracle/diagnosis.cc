#include "oracle/diagnosis.h"

#include <algorithm>

#include "oracle/comparison.h"

namespace lowbit::internal {
namespace {

// Only notes whether anything speaks against a cause.
class Objections final : public Comparison {
 public:
  Objections(const Judge& judge, std::span<const MismatchSet> mismatches)
      : Comparison(judge), mismatches_(mismatches) {}

  bool any() const { return any_; }

 private:
  void OnMatches(std::size_t /*output*/, std::int64_t /*count*/) override {}

  void OnMismatch(std::size_t /*output*/, std::int64_t /*index*/, std::uint32_t /*code*/,
                  CodeRange /*expected*/) override {
    any_ = true;
  }

  // A mismatch that can no longer be judged has not been explained.
  void OnSkip(std::size_t output, Range elements, Skip reason) override {
    any_ = any_ || (reason == Skip::kUnbounded && mismatches_[output].CountIn(elements) > 0);
  }

  std::span<const MismatchSet> mismatches_;
  bool any_ = false;
};

}  // namespace

bool Diagnosis::TryOutput(std::size_t output, std::span<const std::uint8_t> bytes,
                          oracle::Cause cause) {
  return Try(judge_.outputs()[output].given, bytes, std::move(cause));
}

bool Diagnosis::Rerun(oracle::Cause cause) {
  // Kernels can make one mistake in several ways, which share a description.
  const auto known = std::ranges::find(causes_, cause.description, &oracle::Cause::description);
  if (known != causes_.end()) return true;
  if (!Fits()) return false;
  causes_.push_back(std::move(cause));
  return true;
}

bool Diagnosis::Fits() {
  if (!judge_.Prepare().ok() || std::ranges::any_of(judge_.outputs(), &Output::misfits)) {
    return false;
  }
  Objections objections(judge_, mismatches_);
  // The units with each output's first and last mismatch go first: they refute most guesses.
  std::vector<std::int64_t> probes;
  for (std::size_t output = 0; output < mismatches_.size(); ++output) {
    if (mismatches_[output].count() == 0) continue;
    const Range extent = mismatches_[output].extent();
    for (const std::int64_t index : {extent.begin, extent.end - 1}) {
      judge_.Glance(output, index, objections);
      const std::int64_t unit = judge_.UnitOf(output, index);
      if (std::ranges::count(probes, unit) == 0) probes.push_back(unit);
    }
  }
  for (const std::int64_t unit : probes) {
    if (!objections.any()) judge_.Examine(unit, objections);
  }
  for (std::int64_t unit = 0; unit < judge_.Units() && !objections.any(); ++unit) {
    if (std::ranges::count(probes, unit) == 0) judge_.Examine(unit, objections);
  }
  return !objections.any();
}

}  // namespace lowbit::internal
