// Running the command as a user does, in a folder of the test's own.
#ifndef LOWBIT_TESTS_CLI_COMMAND_H_
#define LOWBIT_TESTS_CLI_COMMAND_H_

#include <gmock/gmock.h>

#include <filesystem>
#include <ostream>
#include <set>
#include <string>

#include "cli/case.h"

namespace lowbit::testing {

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// Status 0, and nothing on standard error.
::testing::Matcher<Outcome> Succeeds();

// Status 2, with `reason` on standard error and nothing on standard output.
::testing::Matcher<Outcome> IsRefused(const std::string& reason);

// The test's folder is the working directory while it runs.
class CommandTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Runs a line of `sh`, in which `lowbit` is the command under test.
  Outcome Shell(const std::string& line) const;

 private:
  std::filesystem::path home_;
  std::filesystem::path previous_;
};

std::string ReadFile(const std::string& path);
void WriteFile(const std::string& path, std::string_view bytes);
std::set<std::string> FilesHere();

std::string BytesIn(const TensorView& tensor);

// A file with any header, for what the project's own writer would never write.
std::string SafetensorsWith(const std::string& header, const std::string& data = "");

void WriteCase(const std::string& path, std::string_view op, const internal::NamedCall& call,
               const internal::NamedTensors& outputs = {});

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_CLI_COMMAND_H_
