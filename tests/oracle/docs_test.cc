// The verdicts and figures in docs/oracle.md are real.
#include <fstream>
#include <iterator>

#include "oracle/wrong_kernels.h"

namespace lowbit::testing {
namespace {

bool PageHolds(const std::string& text) {
  std::ifstream file(LOWBIT_DOCS "/oracle.md");
  return std::string(std::istreambuf_iterator<char>(file), {}).find(text) != std::string::npos;
}

TEST(OracleDocs, ShowRealVerdicts) {
  for (const char* name : {"MxTiesAway", "MxShortBlockReadsOn", "SwigluNoBias"}) {
    const WrongKernel& kernel = *std::ranges::find(WrongKernels(), name, &WrongKernel::name);
    const TestCall call = kernel.call(0);
    const std::string text = Check(call, RunForeign(call, {.bug = kernel.bug})).ToString();
    EXPECT_TRUE(PageHolds(text)) << text;
  }
}

TEST(OracleDocs, CountTheWrongKernelsThatALooseToleranceLetsThrough) {
  const std::vector<WrongKernel>& kernels = WrongKernels();
  const auto named = [](const WrongKernel& kernel) { return kernel.cause.has_value(); };
  const std::string row = internal::Format("| {0} | {0} | {1} | {2} |", kernels.size(),
                                           std::ranges::count_if(kernels, named),
                                           std::ranges::count_if(kernels, PassesLooseTolerance));
  EXPECT_TRUE(PageHolds(row)) << row;
}

TEST(OracleDocs, ListEveryMistake) {
  for (const auto& mistake : Names<oracle::Mistake>::kAll) {
    EXPECT_TRUE(PageHolds(internal::Format("`{}`", mistake.name))) << mistake.name;
  }
}

}  // namespace
}  // namespace lowbit::testing
