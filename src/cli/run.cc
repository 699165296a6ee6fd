// lowbit run
#include <filesystem>

#include "cli/commands.h"
#include "cli/raw_call.h"
#include "cli/workers.h"

namespace lowbit::cli {
namespace {

namespace fs = std::filesystem;
using internal::Quoted;

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored)) {
    return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  }
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(FollowLinks(path), ignored), ignored);
  };
  return !resolved(a).empty() && resolved(a) == resolved(b);
}

// No output may take the place of a dump that is read, or of another output. Only a case may
// replace the case that it came from, since it holds all the same inputs.
Status CheckDestinations(const Options& options, const RawCall& raw, const std::string& case_path) {
  LOWBIT_REQUIRE(!options.output.empty() || !raw.outputs.empty(),
                 "nowhere to write the outputs: give -o OUT, or out.NAME=FILE");
  std::vector<std::string> taken;
  for (const auto& [name, dump] : raw.inputs) taken.push_back(dump.path);
  const auto take = [&](const std::string& path) -> Status {
    LOWBIT_REQUIRE(
        std::ranges::none_of(taken, [&](const auto& other) { return IsSameFile(path, other); }),
        "cannot write {}: it is also an input or another output of this call", Quoted(path));
    taken.push_back(path);
    return {};
  };
  if (!options.output.empty()) LOWBIT_TRY(take(options.output));
  if (!case_path.empty()) taken.push_back(case_path);
  for (const auto& [name, dump] : raw.outputs) LOWBIT_TRY(take(dump.path));
  return {};
}

// The workers are gone when it returns, so that an interrupt can only reach the writing thread.
Result<std::vector<Tensor>> Compute(const Case& given, const Options& options) {
  const Workers workers(options);
  return given.op->run(given.call, workers.context());
}

// `stored` is the case that gets the outputs.
Status WriteOutputs(const internal::Operator& op, const std::vector<Tensor>& tensors,
                    Safetensors stored, const std::string& case_path, const RawDumps& dumps) {
  internal::NamedTensors outputs = ByName(op.outputs, tensors);
  std::vector<FileContents> files;
  for (const auto& [name, dump] : dumps) {
    const TensorView& output = outputs[name];
    LOWBIT_REQUIRE(dump.SpecOr(output.spec()) == output.spec(), "out.{} is {}, not {}", name,
                   output.spec(), dump.SpecOr(output.spec()));
    files.push_back({dump.path, {Bytes(output.data(), output.byte_size())}});
  }
  std::string header;
  if (!case_path.empty()) {
    LOWBIT_TRY(StoreOutputs(outputs, stored));
    files.push_back({case_path, Serialize(stored, header)});
  }
  return WriteFiles(files);
}

Status RunRawCall(const Options& options) {
  const Result<MappedCall> call = MappedCall::Open(options.words);
  LOWBIT_TRY(call.status());
  LOWBIT_TRY(CheckDestinations(options, call->raw, ""));
  const Case& given = call->mapped;
  const Result<std::vector<Tensor>> outputs = Compute(given, options);
  LOWBIT_TRY(outputs.status());
  return WriteOutputs(*given.op, *outputs, StoreCall(*given.op, given.call), options.output,
                      call->raw.outputs);
}

Status RunCase(const Options& options) {
  const std::string& path = options.words[0];
  const Result<SafetensorsFile> file = SafetensorsFile::Open(path);
  LOWBIT_TRY(InFile(path, file.status()));
  const Result<Case> given = ReadCase(file->contents);
  LOWBIT_TRY(InFile(path, given.status()));

  const auto rest = std::span(options.words).subspan(1);
  for (const std::string& word : rest) {
    LOWBIT_REQUIRE(word.starts_with("out."), "only out.NAME=FILE may follow the case, not {}",
                   Quoted(word));
  }
  const Result<RawCall> raw = ParseRawCall(*given->op, rest);
  LOWBIT_TRY(raw.status());
  LOWBIT_TRY(CheckDestinations(options, *raw, path));
  const Result<std::vector<Tensor>> outputs = Compute(*given, options);
  LOWBIT_TRY(InFile(path, outputs.status()));
  return WriteOutputs(*given->op, *outputs, file->contents, options.output, raw->outputs);
}

}  // namespace

Result<Exit> Run(const Options& options) {
  LOWBIT_TRY(IsRawCall(options.words) ? RunRawCall(options) : RunCase(options));
  return Exit::kSuccess;
}

}  // namespace lowbit::cli
