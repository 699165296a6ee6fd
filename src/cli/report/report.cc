// lowbit report
#include <unistd.h>

#include <cstdio>

#include "cli/commands.h"
#include "cli/report/survey.h"
#include "cli/workers.h"
#include "core/message.h"
#include "lowbit/generate.h"

namespace lowbit::cli {
namespace {

using internal::Format;

// A line on standard error that counts up and then vanishes, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total_bytes) : total_(total_bytes) { Advance(0); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Show(""); }

  void Advance(std::size_t bytes) {
    done_ += bytes;
    Show(Format("measuring: {} of {} MB", done_ / 1'000'000, total_ / 1'000'000));
  }

 private:
  void Show(const std::string& line) {
    if (!on_terminal_ || line == shown_) return;
    std::fprintf(stderr, "\r%-*s\r", static_cast<int>(shown_.size()), line.c_str());
    shown_ = line;
  }

  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::size_t total_;
  std::size_t done_ = 0;
  std::string shown_;
};

// The two matrices of a small feed-forward layer, with bell-shaped values.
Status SurveySample(const Context& context, Survey& survey) {
  const std::vector<std::int64_t> shapes[] = {{2048, 1024}, {1024, 2048}};
  oracle::GenerateOptions options = {.values = oracle::Values::kWeights, .magnitude = 0.02F};
  for (const auto& shape : shapes) {
    ++options.seed;
    const Result<Tensor> tensor = oracle::Generate({DType::kBFloat16, shape}, options);
    LOWBIT_TRY(tensor.status());
    const StoredTensor stored = {
        std::string(StoredTypeOf(tensor->dtype())), shape, {tensor->data(), tensor->byte_size()}};
    LOWBIT_TRY(survey.Add(stored, context, [](std::size_t /*bytes*/) {}));
  }
  return {};
}

Status SurveyFiles(const std::vector<std::string>& paths, const Context& context, Survey& survey) {
  // All are opened first, so that a bad last shard is refused before minutes of work.
  std::size_t total_bytes = 0;
  for (const std::string& path : paths) {
    const Result<SafetensorsFile> file = SafetensorsFile::Open(path);
    LOWBIT_TRY(InFile(path, file.status()));
    for (const auto& [name, tensor] : file->contents.tensors) total_bytes += tensor.bytes.size();
  }
  Progress progress(total_bytes);
  for (const std::string& path : paths) {
    const Result<SafetensorsFile> file = SafetensorsFile::Open(path);
    LOWBIT_TRY(InFile(path, file.status()));
    const auto done = [&](std::size_t bytes) {
      file->mapping.ReleasePages();
      progress.Advance(bytes);
    };
    for (const auto& [name, tensor] : file->contents.tensors) {
      LOWBIT_TRY(InFile(path, survey.Add(tensor, context, done)));
    }
  }
  LOWBIT_REQUIRE(survey.floats.elements > 0,
                 "nothing to measure: no float32, float16 or bfloat16 elements, and {} tensors of "
                 "other types",
                 survey.other_tensors);
  return {};
}

std::string SourceName(const std::vector<std::string>& paths) {
  if (paths.empty()) return "a built-in sample of synthetic weights";
  return paths.size() == 1 ? internal::Quoted(paths[0]) : Format("{} files", paths.size());
}

}  // namespace

Result<Exit> Report(const Options& options) {
  const Workers workers(options);
  const Result<Isa> isa = ActiveIsa(workers.context());
  LOWBIT_TRY(isa.status());
  Survey survey;
  LOWBIT_TRY(options.words.empty() ? SurveySample(workers.context(), survey)
                                   : SurveyFiles(options.words, workers.context(), survey));
  const std::string text =
      Format("Source:  {}\nPath:    {}, {} thread{}\n{}", SourceName(options.words), *isa,
             workers.count(), workers.count() == 1 ? "" : "s", Table(survey));
  std::fputs(text.c_str(), stdout);
  return survey.hans.total.noise == 0 ? Exit::kSuccess : Exit::kMismatch;
}

}  // namespace lowbit::cli
