// From a judge to a verdict, the same way for every operator.
#ifndef LOWBIT_ORACLE_CHECK_H_
#define LOWBIT_ORACLE_CHECK_H_

#include <vector>

#include "core/operator.h"
#include "lowbit/oracle.h"
#include "oracle/judge.h"

namespace lowbit::internal {

// Examines every unit and, if something is wrong, looks for patterns and causes. A refusal
// leaves `verdict` as it was.
Status Deliberate(Judge& judge, const oracle::CheckOptions& options, oracle::Verdict& verdict);

// What the judge of an operator is made from.
template <class Op>
struct Call {
  const typename Op::Inputs& inputs;
  const typename Op::Attributes& attributes;
  typename Op::Plan plan = {};
  std::vector<Output> outputs = {};
};

// A refusal is a verdict too, so that there is no `ok()` to mistake for a pass.
template <class Op, class OpJudge>
oracle::Verdict Check(const typename Op::Inputs& inputs, const typename Op::Attributes& attributes,
                      const PerOutput<Op, TensorView>& outputs,
                      const oracle::CheckOptions& options) {
  oracle::Verdict verdict{.op = Op::kName};
  verdict.refusal = AtBoundary(Op::kName, [&]() -> Status {
    Call<Op> call{inputs, attributes};
    LOWBIT_TRY(PlanRun<Op>(inputs, attributes, call.plan));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const OutputField& field = Op::kOutputs[i];
      call.outputs.push_back({field.name, call.plan.outputs[i], outputs[i], field.raw_bytes});
    }
    OpJudge judge(call);
    return Deliberate(judge, options, verdict);
  });
  return verdict;
}

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_CHECK_H_
