// The oracle in a GoogleTest test, whose failure message is then the verdict:
//
//   LOWBIT_EXPECT_PASS(lowbit::oracle::CheckDynamicMxQuant(x, {}, {y, mxscale}));
//
// Only this header needs GoogleTest; the library does not.
#ifndef LOWBIT_GTEST_H_
#define LOWBIT_GTEST_H_

#include <gtest/gtest.h>

#include "lowbit/generate.h"
#include "lowbit/oracle.h"

namespace lowbit::oracle {

// For EXPECT_TRUE and EXPECT_FALSE. A refusal is not a pass, nor is a verdict that judged nothing.
inline ::testing::AssertionResult Passes(const Verdict& verdict) {
  return ::testing::AssertionResult(verdict.passed()) << verdict.ToString();
}

// Passes, in the form that GoogleTest prints with nothing around it.
inline ::testing::AssertionResult PassesFormat(const char* /*expression*/, const Verdict& verdict) {
  return Passes(verdict);
}

}  // namespace lowbit::oracle

// Variadic, so that the commas of a braced list need no parentheses around them.
#define LOWBIT_EXPECT_PASS(...) EXPECT_PRED_FORMAT1(::lowbit::oracle::PassesFormat, (__VA_ARGS__))
#define LOWBIT_ASSERT_PASS(...) ASSERT_PRED_FORMAT1(::lowbit::oracle::PassesFormat, (__VA_ARGS__))

#endif  // LOWBIT_GTEST_H_
