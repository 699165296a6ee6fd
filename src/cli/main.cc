// The command line. This is the only file that includes CLI11.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "cli/commands.h"
#include "lowbit/thread_pool.h"
#include "oracle/operator_table.h"

namespace lowbit::cli {
namespace {

using internal::Format;
using internal::Join;

std::string RawDumpHelp() {
  std::string help =
      "In place of a case, name an operator and give its attributes and raw dumps:\n"
      "  dynamic_mx_quant dst_type=float8_e4m3fn in.x=x.bin:bfloat16:4x64 out.y=y.bin\n";
  for (const internal::Operator& op : internal::AllOperators()) {
    help += Format("\n{}\n  in.         {}\n  out.        {}\n  attributes  {}", op.key,
                   Join(op.inputs), Join(op.outputs), Join(op.attributes));
  }
  return help;
}

void AddWorkerOptions(CLI::App& command, Options& options) {
  command.add_option("--threads", options.threads, "The number of workers (default: 1)")
      ->check(CLI::Range(1, ThreadPool::kMaxWorkers));
  command.add_flag("--reference", options.reference, "Take the plain path, not the vector kernels");
}

// CLI11's messages repeat the user's words.
std::string Escaped(std::string_view message) {
  const std::string quoted = internal::Quoted(message);
  return quoted.ends_with('"') ? quoted.substr(1, quoted.size() - 2) : quoted;
}

Result<Exit> Dispatch(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Huawei Ascend's low-precision operators, on the CPU", "lowbit");
  app.footer("Exit status: 0 for success, 1 for a mismatch, 2 for a refusal or a wrong call.");
  app.set_version_flag("--version", "lowbit " LOWBIT_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& report = *app.add_subcommand(
      "report", "Run every operator on a checkpoint's tensors; print size, error and speed");
  report.add_option("FILE", options.words, "Safetensors files (default: a built-in sample)");
  AddWorkerOptions(report, options);

  CLI::App& run = *app.add_subcommand("run", "Compute the outputs of a case");
  run.add_option("CASE", options.words, "A case, then out.NAME=FILE for each raw dump to write")
      ->required();
  run.add_option("-o,--output", options.output, "Where to write the case with its outputs");
  AddWorkerOptions(run, options);
  run.footer(RawDumpHelp());

  CLI::App& check = *app.add_subcommand("check", "Judge the outputs of cases from their inputs");
  check.add_option("CASE", options.words, "Cases with a candidate's out.* tensors")->required();
  check.add_flag("--json", options.json, "Print the verdicts as JSON");
  check.footer(RawDumpHelp());

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);  // prints the help or the version
    return Exit::kSuccess;
  } catch (const CLI::ParseError& error) {
    return Status(StatusCode::kInvalidArgument,
                  Format("{}; see lowbit --help", Escaped(error.what())));
  }
  if (report.parsed()) return Report(options);
  if (run.parsed()) return Run(options);
  if (check.parsed()) return Check(options);
  return Status(StatusCode::kInvalidArgument, "name a subcommand\n\n" + app.help());
}

void OnMappedFileLost(int /*signal*/) {
  constexpr std::string_view kMessage = "lowbit: an input file shrank or failed while in use\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(static_cast<int>(Exit::kRefusal));
}

Result<Exit> Main(int argc, const char* const* argv) {
  std::signal(SIGBUS, OnMappedFileLost);
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file sizes then fails the write, as a full disk does
  try {
    Result<Exit> exit = Dispatch(argc, argv);
    LOWBIT_REQUIRE(std::fflush(stdout) == 0 && std::ferror(stdout) == 0,
                   "cannot write to standard output");
    return exit;
  } catch (const std::bad_alloc&) {
    return Status(StatusCode::kOutOfMemory, "out of memory");
  }
}

}  // namespace

void PrintError(const Status& status) {
  std::fflush(stdout);
  std::fprintf(stderr, "lowbit: %s\n", status.message().c_str());
}

}  // namespace lowbit::cli

int main(int argc, char** argv) {
  const auto exit = lowbit::cli::Main(argc, argv);
  if (!exit.ok()) lowbit::cli::PrintError(exit.status());
  return static_cast<int>(exit.ok() ? *exit : lowbit::cli::Exit::kRefusal);
}
