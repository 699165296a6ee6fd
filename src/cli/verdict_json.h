// A verdict as `lowbit check --json` prints it. See docs/command.md.
#ifndef LOWBIT_CLI_VERDICT_JSON_H_
#define LOWBIT_CLI_VERDICT_JSON_H_

#include <string>

#include "cli/json.h"
#include "lowbit/verdict.h"

namespace lowbit::cli {

Json VerdictAsJson(const std::string& case_name, const oracle::Verdict& verdict);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_VERDICT_JSON_H_
