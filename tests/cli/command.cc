#include "cli/command.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace lowbit::testing {

namespace fs = std::filesystem;
using internal::Format;
using ::testing::_;
using ::testing::FieldsAre;

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << Format("status {}\nstdout: {}\nstderr: {}", outcome.status, outcome.out,
                          outcome.err);
}

::testing::Matcher<Outcome> Succeeds() { return FieldsAre(0, _, ""); }

::testing::Matcher<Outcome> IsRefused(const std::string& reason) {
  return FieldsAre(2, "", ::testing::HasSubstr(reason));
}

void CommandTest::SetUp() {
  std::string name = fs::temp_directory_path() / "lowbit-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  home_ = name;
  previous_ = fs::current_path();
  fs::create_directory(home_ / "work");
  fs::current_path(home_ / "work");
}

void CommandTest::TearDown() {
  fs::current_path(previous_);
  fs::remove_all(home_);
}

Outcome CommandTest::Shell(const std::string& line) const {
  setenv("LOWBIT_COMMAND_FOLDER", LOWBIT_COMMAND_FOLDER, 1);
  const std::string script =
      Format("PATH=$LOWBIT_COMMAND_FOLDER:$PATH; ({}) </dev/null >../out 2>../err", line);
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(home_ / "out"),
          ReadFile(home_ / "err")};
}

std::string ReadFile(const std::string& path) {
  std::ostringstream bytes;
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  bytes << file.rdbuf();
  return bytes.str();
}

void WriteFile(const std::string& path, std::string_view bytes) {
  EXPECT_TRUE(std::ofstream(path, std::ios::binary) << bytes << std::flush) << path;
}

std::set<std::string> FilesHere() {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(".")) names.insert(entry.path().filename());
  return names;
}

std::string BytesIn(const TensorView& tensor) {
  return std::string(cli::AsText({tensor.data(), tensor.byte_size()}));
}

std::string SafetensorsWith(const std::string& header, const std::string& data) {
  return BytesIn(static_cast<std::int64_t>(header.size())) + header + data;
}

void WriteCase(const std::string& path, std::string_view op, const internal::NamedCall& call,
               const internal::NamedTensors& outputs) {
  cli::Safetensors file = cli::StoreCall(**internal::FindOperator(op), call);
  ASSERT_EQ(StoreOutputs(outputs, file).message(), "");
  ASSERT_EQ(WriteSafetensors(file, path).message(), "");
}

}  // namespace lowbit::testing
