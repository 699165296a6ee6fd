// Decides whether the candidate's elements are what a judge expects.
#ifndef LOWBIT_ORACLE_COMPARISON_H_
#define LOWBIT_ORACLE_COMPARISON_H_

#include <span>

#include "core/interval.h"
#include "oracle/judge.h"

namespace lowbit::internal {

enum class NaNs { kAllEqual, kBitForBit };

enum class Skip {
  kUndefined,  // a device does not write them
  kUnbounded,  // no bounds hold for them
};

// What is said of an output that is left out or has the wrong size is ignored.
class Comparison {
 public:
  virtual ~Comparison() = default;

  // `expected` is the whole output, but only `elements` are read. They fill whole bytes.
  void Exact(std::size_t output, Range elements, const std::uint8_t* expected,
             NaNs nans = NaNs::kAllEqual);
  void Within(std::size_t output, std::int64_t first, std::span<const CodeRange> expected);
  void Within(std::size_t output, std::int64_t index, const CodeRange& expected) {
    Within(output, index, {&expected, 1});
  }
  void Skipped(std::size_t output, Range elements, Skip reason);

 protected:
  explicit Comparison(const Judge& judge) : judge_(judge) {}

  virtual void OnMatches(std::size_t output, std::int64_t count) = 0;
  virtual void OnMismatch(std::size_t output, std::int64_t index, std::uint32_t code,
                          CodeRange expected) = 0;
  virtual void OnSkip(std::size_t output, Range elements, Skip reason) = 0;

  const Judge& judge_;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_COMPARISON_H_
