// The operators by name, for the command, Python, the tests and the benchmarks.
#ifndef LOWBIT_ORACLE_OPERATOR_TABLE_H_
#define LOWBIT_ORACLE_OPERATOR_TABLE_H_

#include <span>
#include <string_view>
#include <vector>

#include "core/named_call.h"
#include "core/signature.h"
#include "lowbit/oracle.h"

namespace lowbit::internal {

// Inputs and outputs are in the order of the operator's page.
struct Operator {
  std::string_view key;  // "dynamic_mx_quant"
  std::span<const std::string_view> inputs;
  std::span<const std::string_view> attributes;
  std::span<const std::string_view> outputs;

  std::vector<Parameter> (*parameters)();
  Result<std::vector<TensorSpec>> (*specs)(const NamedCall& call);
  Status (*run_into)(const NamedCall& call, std::span<const MutableTensorView> outputs,
                     const Context& context);
  Result<std::vector<Tensor>> (*run)(const NamedCall& call, const Context& context);
  // Judges a candidate's outputs, any of which may be left out.
  oracle::Verdict (*check)(const NamedCall& call, const NamedTensors& outputs,
                           const oracle::CheckOptions& options);
};

std::span<const Operator> AllOperators();

// An unknown key is refused, with the known ones listed.
Result<const Operator*> FindOperator(std::string_view key);

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_OPERATOR_TABLE_H_
