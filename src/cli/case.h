// A case: one operator call in one safetensors file. See docs/command.md.
#ifndef LOWBIT_CLI_CASE_H_
#define LOWBIT_CLI_CASE_H_

#include <string_view>

#include "cli/safetensors.h"
#include "oracle/operator_table.h"

namespace lowbit::cli {

// Tensors go by their names on the operator's page, without "in." or "out.".
struct Case {
  const internal::Operator* op = nullptr;
  internal::NamedCall call = {};
  internal::NamedTensors outputs = {};
  internal::NamedTensors lower_bounds = {};  // conformance vectors only
  internal::NamedTensors upper_bounds = {};
};

// The views point where the tensors of `file` do. Tensor names are checked here, and attributes
// when the operator is called.
Result<Case> ReadCase(const Safetensors& file);

// A case without outputs, for tensors that have passed the operator's checks. It points into
// `call`.
Safetensors StoreCall(const internal::Operator& op, const internal::NamedCall& call);

// Views of an operator's results.
internal::NamedTensors ByName(std::span<const std::string_view> names,
                              std::span<const Tensor> tensors);

// Replaces the outputs of a stored case, and drops what a conformance vector says about the old
// ones. Everything else stays as it was stored. `file` then points into `outputs`.
Status StoreOutputs(const internal::NamedTensors& outputs, Safetensors& file);

// "x" of "in.x".
inline std::string_view NameIn(std::string_view key) { return key.substr(key.find('.') + 1); }

// "out.y, out.scale"
std::string TensorKeys(std::string_view prefix, std::span<const std::string_view> names);

// An unknown key is refused, with the known ones listed.
Status CheckTensorKey(const internal::Operator& op, std::string_view key);

// A type by its name or by CANN's code.
Result<DType> ParseDType(std::string_view text);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_CASE_H_
