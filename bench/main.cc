// lowbit_bench. See docs/performance.md.
#include <benchmark/benchmark.h>

#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "catalog.h"
#include "report.h"
#include "require.h"

namespace lowbit::bench {
namespace {

void PrintUsage() {
  std::cout << R"(usage: lowbit_bench [REGEX] [--variant='OPERATOR WORD...']... [--json=FILE]

Times the cases whose names match REGEX, and the limits that they are held to. A name is
OPERATOR/VARIANT/SIZE/TARGET, and SIZE is token, cache, layer or large. --variant takes the place
of the built-in list, as in --variant='dynamic_mx_quant x=float16|float32 row=5120'.

Google Benchmark's options apply too, but a large case that is no headline is repeated 3 times:
)";
  benchmark::PrintDefaultHelp();
}

struct Options {
  std::string filter = benchmark::GetBenchmarkFilter();
  std::vector<Variant> variants;
  std::string json_path;
};

Options ParseOptions(std::span<char* const> arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--json=")) {
      options.json_path = value;
    } else if (argument.starts_with("--variant=")) {
      for (const Variant& variant : ParseVariants(value)) options.variants.push_back(variant);
    } else if (argument.starts_with('-') || !options.filter.empty()) {
      throw std::runtime_error(internal::Format("unexpected '{}'; see --help", argument));
    } else {
      options.filter = argument;
    }
  }
  if (options.variants.empty()) options.variants = AllVariants();
  return options;
}

void Time(benchmark::State& state, const Case* timed) {
  const Job job = timed->prepare();
  while (state.KeepRunning()) job.run();
  state.counters = {
      {"elements", job.work.elements}, {"bytes", job.work.bytes}, {"flops", job.work.flops}};
}

// Keeps the best repetition of each case.
class BestRates : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const auto rate = [&](const char* unit) {
        return run.counters.at(unit) * run.iterations / run.real_accumulated_time;
      };
      Work& best = rates_[run.run_name.function_name];
      best = {std::max(best.elements, rate("elements")), std::max(best.bytes, rate("bytes")),
              std::max(best.flops, rate("flops"))};
    }
  }

  const Rates& rates() const { return rates_; }

 private:
  Rates rates_;
};

void Run(const Options& options) {
  const Cases cases = MakeCases(options.variants, options.filter);
  if (cases.empty()) throw std::runtime_error("no case matches '" + options.filter + "'");
  for (const auto& [name, each] : cases) {
    auto* registered = benchmark::RegisterBenchmark(name.c_str(), Time, &each)->UseRealTime();
    if (each.few_repetitions) registered->Repetitions(3);
  }
  BestRates best;
  benchmark::RunSpecifiedBenchmarks(&best, "all");
  if (best.rates().empty()) return;  // they were only listed
  PrintTable(cases, best.rates(), std::cout);
  if (options.json_path.empty()) return;
  std::ofstream file(options.json_path);
  PrintJson(cases, best.rates(), file);
  if (!file.flush()) throw std::runtime_error("cannot write " + options.json_path);
}

}  // namespace
}  // namespace lowbit::bench

int main(int argc, char** argv) {
  // Short repetitions, spread over the whole run, so that a noisy moment spoils only one of each
  // case. The caller's options come later, and win.
  std::string defaults[] = {"--benchmark_min_time=0.001", "--benchmark_repetitions=7",
                            "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments(argv, argv + argc);
  for (std::string& option : defaults) arguments.insert(arguments.begin() + 1, option.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), lowbit::bench::PrintUsage);
  try {
    lowbit::bench::Run(lowbit::bench::ParseOptions(std::span(arguments).subspan(1, count - 1)));
  } catch (const std::exception& error) {
    std::cerr << "lowbit_bench: " << error.what() << '\n';
    return 2;
  }
  return 0;
}
