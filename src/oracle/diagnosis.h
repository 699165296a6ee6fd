// Finding the cause of a mismatch: judging the same candidate again with one thing changed.
#ifndef LOWBIT_ORACLE_DIAGNOSIS_H_
#define LOWBIT_ORACLE_DIAGNOSIS_H_

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "oracle/judge.h"
#include "oracle/mismatch_set.h"

namespace lowbit::internal {

using oracle::Mistake;

// Gives `thing` another value for as long as it lives.
template <class T>
class Substitution {
 public:
  Substitution(T& thing, std::type_identity_t<T> value)
      : thing_(thing), original_(std::exchange(thing, std::move(value))) {}
  ~Substitution() { thing_ = std::move(original_); }
  Substitution(const Substitution&) = delete;
  Substitution& operator=(const Substitution&) = delete;

 private:
  T& thing_;
  T original_;
};

class Diagnosis {
 public:
  // `mismatches` are those of each output under the call as it was given.
  Diagnosis(Judge& judge, std::span<const MismatchSet> mismatches)
      : judge_(judge), mismatches_(mismatches) {}

  // Judges again with `changed` in the place of `thing`, which is a member of the judge or of its
  // plan. If nothing is wrong then, `cause` is one.
  template <class T>
  bool Try(T& thing, std::type_identity_t<T> changed, oracle::Cause cause) {
    const Substitution<T> meanwhile(thing, std::move(changed));
    return Rerun(std::move(cause));
  }

  // The same, where the thing is an output: `bytes` are the candidate's, with a mistake undone.
  bool TryOutput(std::size_t output, std::span<const std::uint8_t> bytes, oracle::Cause cause);

  const Output& output(std::size_t index) const { return judge_.outputs()[index]; }
  const MismatchSet& mismatches(std::size_t output) const { return mismatches_[output]; }
  std::vector<oracle::Cause> TakeCauses() { return std::move(causes_); }

 private:
  bool Rerun(oracle::Cause cause);
  bool Fits();

  Judge& judge_;
  std::span<const MismatchSet> mismatches_;
  std::vector<oracle::Cause> causes_;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_DIAGNOSIS_H_
