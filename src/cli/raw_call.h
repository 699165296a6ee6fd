// A call spelled out on the command line, with its tensors in raw dumps:
//   dynamic_mx_quant axis=0 in.x=x.bin:bfloat16:64x4 out.y=y.bin
#ifndef LOWBIT_CLI_RAW_CALL_H_
#define LOWBIT_CLI_RAW_CALL_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/case.h"

namespace lowbit::cli {

// FILE[:TYPE[:SHAPE]]
struct RawDump {
  std::string path;
  std::optional<DType> dtype = {};
  std::optional<Shape> shape = {};

  // `expected` stands in for what was not given.
  TensorSpec SpecOr(const TensorSpec& expected) const {
    return {dtype.value_or(expected.dtype), shape.value_or(expected.shape)};
  }
};

using RawDumps = std::map<std::string, RawDump, std::less<>>;

// The NAME=VALUE words that follow an operator's name. Tensors go without "in." and "out.".
struct RawCall {
  internal::NamedAttributes attributes;
  RawDumps inputs;
  RawDumps outputs;
};

// Whether the words spell out a call, as opposed to naming cases.
bool IsRawCall(std::span<const std::string> words);

Result<RawCall> ParseRawCall(const internal::Operator& op, std::span<const std::string> words);

// A case whose tensors are mapped dumps.
struct MappedCall {
  // Parses all of the words, and maps the inputs. An input without a shape has rank 1.
  static Result<MappedCall> Open(std::span<const std::string> words);

  // Maps a candidate's outputs too. By default they have the operator's types and shapes.
  Status MapOutputs();

  RawCall raw;
  Case mapped = {};
  std::vector<MappedFile> files = {};
};

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_RAW_CALL_H_
