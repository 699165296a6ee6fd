// Deliberately wrong kernels, each with a call that shows its bug.
#ifndef LOWBIT_TESTS_ORACLE_WRONG_KERNELS_H_
#define LOWBIT_TESTS_ORACLE_WRONG_KERNELS_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oracle/foreign_kernels.h"

namespace lowbit::testing {

struct WrongKernel {
  std::string name;
  std::function<TestCall(std::uint64_t seed)> call;
  Bug bug;
  std::optional<oracle::Mistake> cause;  // none if the oracle does not know the bug
  std::string says;                      // in the verdict's text
};

const std::vector<WrongKernel>& WrongKernels();

// Whether a comparison with the reference under atol = 1 and rtol = 0.1 passes. It looks at decoded
// values, and at e8m0 scales as the uint8 that torch_npu returns.
bool PassesLooseTolerance(const WrongKernel& kernel);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_ORACLE_WRONG_KERNELS_H_
