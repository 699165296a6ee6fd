#include "conformance/compare.h"

#include <cmath>

#include "core/elements.h"

namespace lowbit::testing {
namespace {

using internal::Format;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

// The only int32 output that has a rule is FlatQuant's, which holds eight int4 codes a word.
internal::Elements Decodable(const TensorView& view) {
  if (view.dtype() != DType::kInt32) return internal::ElementsOf(view);
  return {view.data(), DType::kInt4, view.num_elements() * 8};
}

float ValueAt(const TensorView& view, std::int64_t i) { return ReadFloat(Decodable(view), i); }

// `fault` tells what is wrong with item i, or nothing.
template <class Fault>
AssertionResult NoFaults(std::int64_t count, Fault fault) {
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string found = fault(i);
    if (!found.empty()) return AssertionFailure() << "at " << i << " of " << count << ": " << found;
  }
  return AssertionSuccess();
}

AssertionResult EqualBytes(const TensorView& got, const TensorView& expected) {
  return NoFaults(static_cast<std::int64_t>(expected.byte_size()), [&](std::int64_t i) {
    const std::uint8_t a = got.data()[i];
    const std::uint8_t b = expected.data()[i];
    return a == b ? "" : Format("the byte is {:#04x}, not {:#04x}", a, b);
  });
}

// `close` is asked about values that are not both NaN.
template <class Close>
AssertionResult CloseValues(const TensorView& got, const TensorView& expected, Close close) {
  return NoFaults(Decodable(got).count, [&](std::int64_t i) {
    const float a = ValueAt(got, i);
    const float b = ValueAt(expected, i);
    const bool passes = (std::isnan(a) && std::isnan(b)) || close(a, b);
    return passes ? "" : Format("the value is {}, not {}", a, b);
  });
}

AssertionResult Between(const TensorView& got, const TensorView& lower, const TensorView& upper) {
  return NoFaults(Decodable(got).count, [&](std::int64_t i) {
    const float value = ValueAt(got, i);
    const float lo = ValueAt(lower, i);
    const float hi = ValueAt(upper, i);
    const bool passes = std::isnan(lo) ? std::isnan(value) : lo <= value && value <= hi;
    return passes ? "" : Format("the value is {}, outside [{}, {}]", value, lo, hi);
  });
}

}  // namespace

AssertionResult Conforms(const TensorView& got, const cli::Case& vector, const std::string& name,
                         const cli::Json& rule) {
  const TensorView& expected = vector.outputs.at(name);
  if (got.spec() != expected.spec()) {
    return AssertionFailure() << Format("it is {}, not {}", got.spec(), expected.spec());
  }
  const std::string kind = rule.is_null() ? "exact" : std::get<std::string>(rule["rule"].value);
  if (kind == "exact") return EqualBytes(got, expected);
  if (kind == "nan_equal") {
    // No two codes of a type but its NaNs decode to the same bits.
    return CloseValues(got, expected, [](float a, float b) { return BitsOf(a) == BitsOf(b); });
  }
  if (kind == "rel") {
    const double tolerance = std::stod(Dump(rule["tol"]));
    return CloseValues(got, expected, [&](double a, double b) {
      return a == b || (std::isfinite(b) && std::abs(a - b) <= tolerance * std::abs(b));
    });
  }
  if (kind == "between") {
    return Between(got, vector.lower_bounds.at(name), vector.upper_bounds.at(name));
  }
  return AssertionFailure() << "there is no rule " << kind;
}

}  // namespace lowbit::testing
