// Seeded calls that reach every operator's main routes, and the digests of their outputs.
#ifndef LOWBIT_TESTS_EMBEDDING_SAMPLES_H_
#define LOWBIT_TESTS_EMBEDDING_SAMPLES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/operator_table.h"
#include "support/harness.h"

namespace lowbit::testing {

inline constexpr std::int64_t kSampleRows = 64;

struct Sample {
  std::string_view name;
  TestCall (*make)(std::int64_t rows);  // for a multiple of kSampleRows

  bool is_hans() const { return name.starts_with("hans"); }
};

std::span<const Sample> AllSamples();

// The names of the inputs whose first dimension grows with the rows.
std::vector<std::string> InputsWithRows(const Sample& sample);

// A sample's call, with buffers for its outputs.
class Job {
 public:
  explicit Job(const Sample& sample, std::int64_t rows = kSampleRows);

  const internal::Operator& op() const { return *op_; }
  const internal::NamedCall& call() const { return call_.named(); }
  std::span<const MutableTensorView> outputs() const { return views_; }

  Status Run(const Context& context) const { return op_->run_into(call(), views_, context); }

  // Fills the outputs with a pattern, so that an earlier run cannot stand in for the next.
  void Spoil() const;
  std::uint64_t Digest() const;
  // Spoils, runs and digests. A failure ends the program with its message.
  std::uint64_t DigestOn(const Context& context) const;

 private:
  TestCall call_;
  const internal::Operator* op_;
  std::vector<Tensor> tensors_;
  std::vector<MutableTensorView> views_;
};

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_EMBEDDING_SAMPLES_H_
