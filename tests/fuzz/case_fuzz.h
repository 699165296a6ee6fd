// The body of the fuzz target for the safetensors and case reader.
#ifndef LOWBIT_TESTS_FUZZ_CASE_FUZZ_H_
#define LOWBIT_TESTS_FUZZ_CASE_FUZZ_H_

#include <algorithm>
#include <string>

#include "cli/case.h"

namespace lowbit::testing {

inline std::string FileBytes(const cli::Safetensors& contents) {
  std::string header;
  std::string file;
  for (const cli::Bytes piece : Serialize(contents, header)) file += cli::AsText(piece);
  return file;
}

// A refusal is one line that is safe to print.
inline std::string FaultInRefusal(const Status& status) {
  const auto is_control = [](unsigned char each) { return each < ' ' || each == 0x7F; };
  const bool sound =
      !status.message().empty() && std::ranges::none_of(status.message(), is_control);
  return sound ? "" : "a bad message: " + internal::Quoted(status.message());
}

// Does what `lowbit run` does with these bytes. Returns the promise that was broken, or nothing.
inline std::string FuzzCase(cli::Bytes bytes) {
  Result<cli::Safetensors> file = cli::ParseSafetensors(bytes);
  if (!file.ok()) return FaultInRefusal(file.status());
  const std::string rewritten = FileBytes(*file);
  const Result<cli::Safetensors> reread = cli::ParseSafetensors(cli::AsBytes(rewritten));
  if (!reread.ok() || FileBytes(*reread) != rewritten) return "the file changed when rewritten";

  const Result<cli::Case> given = ReadCase(*file);
  if (!given.ok()) return FaultInRefusal(given.status());
  const auto specs = given->op->specs(given->call);
  if (!specs.ok()) return FaultInRefusal(specs.status());
  // HANS's capacities may rightly ask for gigabytes.
  const auto is_large = [](const TensorSpec& spec) { return spec.byte_size() > 1 << 24; };
  if (std::ranges::any_of(*specs, is_large)) return "";
  const auto tensors = given->op->run(given->call, {});
  if (!tensors.ok()) return FaultInRefusal(tensors.status());

  const internal::NamedTensors outputs = cli::ByName(given->op->outputs, *tensors);
  if (!StoreOutputs(outputs, *file).ok()) return "the outputs could not be stored";
  const Result<cli::Case> computed = ReadCase(*file);
  if (!computed.ok()) return "the computed case is refused: " + computed.status().message();
  for (const auto& [name, output] : outputs) {
    if (computed->outputs.at(name).spec() != output.spec()) return name + " changed when stored";
  }
  return "";
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_FUZZ_CASE_FUZZ_H_
