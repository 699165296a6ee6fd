// Holding a path to its promises on one call.
#ifndef LOWBIT_TESTS_SUPPORT_HARNESS_H_
#define LOWBIT_TESTS_SUPPORT_HARNESS_H_

#include <gmock/gmock.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/named_call.h"
#include "lowbit/generate.h"
#include "lowbit/oracle.h"
#include "support/random.h"

namespace lowbit::testing {

// For scales and offsets: edge cases, or ordinary values of a size at which results are ordinary
// too, or only just, or no longer.
inline oracle::GenerateOptions RandomParameters(Random& random) {
  using enum oracle::Values;
  return {.seed = random.Seed(),
          .values = random.Pick({kEdgeCases, kWeights, kScales}),
          .magnitude = random.Pick({1.0F, 1.0F, 0x1p-39F, 0x1p39F, 0x1p-120F, 0x1p120F}),
          .non_finite = random.OneIn(4)};
}

// A call by name that owns its inputs.
class TestCall {
 public:
  explicit TestCall(std::string op) : op_(std::move(op)) {}

  TestCall& Input(const std::string& name, Tensor tensor);
  TestCall& Input(const std::string& name, const TensorSpec& spec,
                  const oracle::GenerateOptions& options);

  template <class T>
  TestCall& Set(const std::string& name, T value) {
    if constexpr (std::is_enum_v<T>) {
      named_.attributes[name] = std::string(Name(value));
    } else {
      named_.attributes[name] = value;
    }
    return *this;
  }

  const std::string& op() const { return op_; }
  const internal::NamedCall& named() const { return named_; }
  std::string Describe() const;

 private:
  std::string op_;
  internal::NamedCall named_;
  std::vector<Tensor> tensors_;
};

// The oracle's verdict on outputs in the operator's order.
oracle::Verdict Check(const TestCall& call, const std::vector<Tensor>& outputs,
                      const oracle::CheckOptions& options = {});

// Runs the call on `isa` in guarded buffers: aligned, unaligned and against the end of a page, with
// outputs prefilled with 00 and FF, and with 1, 2, 3 and 7 workers. All must give the same
// `outputs`.
::testing::AssertionResult RunsAlike(const TestCall& call, Isa isa, std::vector<Tensor>& outputs);

// RunsAlike, and the outputs are byte for byte those of the path `model`.
::testing::AssertionResult GivesBytesOf(Isa model, const TestCall& call, Isa isa);

// RunsAlike, and the oracle finds nothing wrong with the outputs.
::testing::AssertionResult IsAdmissible(const TestCall& call, Isa isa);

// Calls check(random) for `count` seeds, and stops at the first that fails, which it prints. The
// environment variable LOWBIT_TEST_SEED moves them all.
void ForEachSeed(int count, const std::function<::testing::AssertionResult(Random&)>& check);

std::vector<std::uint8_t> BytesOf(const TensorView& tensor);

// The elements of one of the 13 formats.
std::vector<float> ValuesOf(const TensorView& tensor);

// `values` rounded to `dtype` in its default mode, and then zeros to fill the shape.
Tensor TensorOf(DType dtype, const Shape& shape, const std::vector<float>& values);

// Matches a Status or a Result that failed with `code`, and whose message contains `text`.
MATCHER_P2(FailsWith, code, text, "") {
  const Status& status = internal::StatusOf(arg);
  *result_listener << Name(status.code()) << ": " << status.message();
  return status.code() == code && status.message().find(text) != std::string::npos;
}

inline auto IsRefused(const std::string& text) {
  return FailsWith(StatusCode::kInvalidArgument, text);
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_HARNESS_H_
