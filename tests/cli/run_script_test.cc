// ./run, with stand-ins for every program that would change the machine or take time.
#include "cli/command.h"

namespace lowbit::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class RunScript : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::copy_file(LOWBIT_RUN_SCRIPT, "run");
    ASSERT_THAT(Shell("mkdir -p bin build/release; for tool in bash dirname env cat; do "
                      "ln -s \"$(command -v $tool)\" bin; done"),
                Succeeds());
    for (const char* path :
         {"bin/apt-get", "bin/sudo", "bin/cmake", "bin/ctest", "build/release/lowbit"}) {
      Mock(path, "echo \"${0##*/} $*\" >>\"$CALLS\"");
    }
    Mock("bin/dpkg-query", "case $* in *libhwy-dev | *libgtest-dev) exit 1 ;; esac; echo 'ii '");
    Mock("bin/id", "echo 0");
  }

  static void Mock(const std::string& path, const std::string& body) {
    WriteFile(path, "#!/bin/sh\n" + body + "\n");
    fs::permissions(path, fs::perms::owner_all);
  }

  // `out` lists the calls that the script made.
  Outcome Script(const std::string& arguments) const {
    WriteFile("calls", "");
    Outcome outcome =
        Shell("CALLS=$PWD/calls PATH=$PWD/bin CMAKE_BUILD_PARALLEL_LEVEL=2 ./run " + arguments);
    outcome.out = ReadFile("calls");
    return outcome;
  }
};

TEST_F(RunScript, DemoInstallsWhatIsMissingAndBuildsOnlyTheCommand) {
  const Outcome demo = Script("demo model.safetensors");
  EXPECT_EQ(demo.status, 0);
  EXPECT_THAT(demo.err, HasSubstr("installing the missing packages: libhwy-dev\n"));
  EXPECT_THAT(demo.out,
              AllOf(HasSubstr("install -y --no-install-recommends libhwy-dev\n"),
                    HasSubstr("--target lowbit_command"),
                    HasSubstr("lowbit report model.safetensors"), Not(HasSubstr("sudo"))));
}

TEST_F(RunScript, UsesSudoOnlyForOtherUsersThanRoot) {
  Mock("bin/id", "echo 1000");
  EXPECT_THAT(Script("test").out,
              AllOf(HasSubstr("sudo env"), HasSubstr("libhwy-dev libgtest-dev\n")));
  fs::remove("bin/sudo");
  EXPECT_THAT(Script("test"), IsRefused("as root, run: apt-get install libhwy-dev libgtest-dev"));
}

TEST_F(RunScript, NamesThePackagesOnOtherSystems) {
  fs::remove("bin/apt-get");
  const Outcome test = Script("test");
  EXPECT_THAT(test.err, HasSubstr("libeigen3-dev"));
  EXPECT_THAT(test.out, HasSubstr("ctest --preset release"));
}

TEST_F(RunScript, StopsAtAFailure) {
  EXPECT_THAT(Script("dance"), IsRefused("usage"));
  Mock("bin/cmake", "exit 7");
  const Outcome test = Script("test");
  EXPECT_EQ(test.status, 7);
  EXPECT_THAT(test.out, Not(HasSubstr("ctest")));
}

}  // namespace
}  // namespace lowbit::testing
