// libFuzzer target for the safetensors and case reader. tests/vectors makes a good seed corpus.
#include <cstdio>
#include <cstdlib>

#include "fuzz/case_fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string fault = lowbit::testing::FuzzCase({data, size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
