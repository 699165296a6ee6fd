// Outputs to put before the oracle.
#ifndef LOWBIT_TESTS_ORACLE_CANDIDATES_H_
#define LOWBIT_TESTS_ORACLE_CANDIDATES_H_

#include <vector>

#include "lowbit/gtest.h"
#include "oracle/operator_table.h"
#include "support/harness.h"

namespace lowbit::testing {

// In the order of the operator's page. One without a value is left out.
using Outputs = std::vector<Tensor>;

template <class... Tensors>
Outputs MakeOutputs(Tensors... tensors) {
  Outputs outputs;
  (outputs.push_back(std::move(tensors)), ...);
  return outputs;
}

inline Outputs RunOn(Isa isa, const TestCall& call) {
  return *(*internal::FindOperator(call.op()))->run(call.named(), {.max_isa = isa});
}

inline std::vector<oracle::Mistake> MistakesIn(const oracle::Verdict& verdict) {
  std::vector<oracle::Mistake> mistakes;
  mistakes.reserve(verdict.causes.size());
  for (const oracle::Cause& cause : verdict.causes) mistakes.push_back(cause.mistake);
  return mistakes;
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_ORACLE_CANDIDATES_H_
