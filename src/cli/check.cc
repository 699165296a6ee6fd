// lowbit check
#include <cstdio>
#include <map>

#include "cli/commands.h"
#include "cli/raw_call.h"
#include "cli/verdict_json.h"

namespace lowbit::cli {
namespace {

using internal::Format;
using oracle::Outcome;
using oracle::Verdict;

// What a vector says about its own outputs is not looked at.
Result<Verdict> Judge(const Case& given) {
  Verdict verdict = given.op->check(given.call, given.outputs, {});
  LOWBIT_REQUIRE(!given.outputs.empty() || verdict.outcome == Outcome::kRefused,
                 "nothing to judge: give at least one of {}",
                 TensorKeys("out.", given.op->outputs));
  return verdict;
}

Result<Verdict> JudgeCase(const std::string& path) {
  const Result<SafetensorsFile> file = SafetensorsFile::Open(path);
  LOWBIT_TRY(file.status());
  const Result<Case> given = ReadCase(file->contents);
  LOWBIT_TRY(given.status());
  return Judge(*given);
}

Result<Verdict> JudgeRawCall(const std::vector<std::string>& words) {
  Result<MappedCall> call = MappedCall::Open(words);
  LOWBIT_TRY(call.status());
  LOWBIT_TRY(call->MapOutputs());
  return Judge(call->mapped);
}

// Prints each verdict as it comes, and then what they add up to.
class Printer {
 public:
  explicit Printer(bool json) : json_(json) {}

  // A raw call has no path.
  void Add(const std::string& path, const Result<Verdict>& judged) {
    const Verdict verdict = judged.ok() ? *judged : Verdict{.refusal = judged.status()};
    const bool refused = verdict.outcome == Outcome::kRefused;
    if (refused) PrintError(path.empty() ? verdict.refusal : InFile(path, verdict.refusal));
    if (json_) {
      Print((cases_ == 0 ? "[" : ",\n ") + Dump(VerdictAsJson(path, verdict)));
    } else if (!refused) {
      Print((path.empty() ? "" : internal::Quoted(path) + ": ") + verdict.ToString() + "\n");
    }
    ++cases_;
    ++counts_[verdict.outcome];
  }

  Exit Finish() {
    if (json_) {
      Print("]\n");
    } else if (cases_ > 1) {
      Print(Format("{} cases: {} passed, {} failed, {} not judged, {} refused\n", cases_,
                   counts_[Outcome::kPass], counts_[Outcome::kFail], counts_[Outcome::kNotJudged],
                   counts_[Outcome::kRefused]));
    }
    if (counts_[Outcome::kRefused] > 0) return Exit::kRefusal;
    return counts_[Outcome::kPass] == cases_ ? Exit::kSuccess : Exit::kMismatch;
  }

 private:
  static void Print(const std::string& text) { std::fputs(text.c_str(), stdout); }

  bool json_;
  int cases_ = 0;
  std::map<Outcome, int> counts_;
};

}  // namespace

Exit Check(const Options& options) {
  Printer printer(options.json);
  if (IsRawCall(options.words)) {
    printer.Add("", JudgeRawCall(options.words));
  } else {
    for (const std::string& path : options.words) printer.Add(path, JudgeCase(path));
  }
  return printer.Finish();
}

}  // namespace lowbit::cli
