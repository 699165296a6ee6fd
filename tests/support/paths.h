// Running a test on every path that this CPU has.
#ifndef LOWBIT_TESTS_SUPPORT_PATHS_H_
#define LOWBIT_TESTS_SUPPORT_PATHS_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "lowbit/context.h"

namespace lowbit::testing {

// The reference, then each vector target that the CPU has and LOWBIT_ISA allows.
std::vector<Isa> AllPaths();

class PathTest : public ::testing::TestWithParam<Isa> {
 protected:
  static Context context() { return {.max_isa = GetParam()}; }
};

std::string PathName(const ::testing::TestParamInfo<Isa>& info);

}  // namespace lowbit::testing

// Declares a suite whose TEST_Ps run once per path, with the path in their names.
#define LOWBIT_PATH_SUITE(suite)                                                                \
  class suite : public ::lowbit::testing::PathTest {}; /* NOLINT(bugprone-macro-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::lowbit::testing::AllPaths()),         \
                           ::lowbit::testing::PathName)

#endif  // LOWBIT_TESTS_SUPPORT_PATHS_H_
