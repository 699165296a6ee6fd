#include "support/paths.h"

namespace lowbit::testing {

std::vector<Isa> AllPaths() {
  std::vector<Isa> paths;
  for (const auto& entry : Names<Isa>::kAll) {
    if (*ActiveIsa({.max_isa = entry.value}) == entry.value) paths.push_back(entry.value);
  }
  return paths;
}

std::string PathName(const ::testing::TestParamInfo<Isa>& info) {
  return std::string(Name(info.param));
}

}  // namespace lowbit::testing
