// What the subcommands do, apart from the parsing of the command line. See docs/command.md.
#ifndef LOWBIT_CLI_COMMANDS_H_
#define LOWBIT_CLI_COMMANDS_H_

#include <string>
#include <vector>

#include "lowbit/status.h"

namespace lowbit::cli {

// The exit status. Where several apply, the largest does.
enum class Exit { kSuccess = 0, kMismatch = 1, kRefusal = 2 };

struct Options {
  std::vector<std::string> words;  // the positional arguments
  std::string output;
  int threads = 1;
  bool reference = false;
  bool json = false;
};

Result<Exit> Report(const Options& options);
Result<Exit> Run(const Options& options);
Exit Check(const Options& options);  // prints its own refusals, since it goes on after one

void PrintError(const Status& status);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_COMMANDS_H_
