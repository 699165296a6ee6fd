// The `compare` rules of tests/vectors/README.md. They share no code with the oracle.
#ifndef LOWBIT_TESTS_CONFORMANCE_COMPARE_H_
#define LOWBIT_TESTS_CONFORMANCE_COMPARE_H_

#include <gtest/gtest.h>

#include <string>

#include "cli/case.h"
#include "cli/json.h"

namespace lowbit::testing {

// Whether `got` passes as the output `name` of `vector`. A null `rule` means equal bytes.
::testing::AssertionResult Conforms(const TensorView& got, const cli::Case& vector,
                                    const std::string& name, const cli::Json& rule);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_CONFORMANCE_COMPARE_H_
