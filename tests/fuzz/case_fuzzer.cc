// libFuzzer target for the safetensors and case reader. tests/vectors makes a good seed corpus.
#include "fuzz/case_fuzz.h"
#include "fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return lowbit::testing::AbortOnFault(lowbit::testing::FuzzCase({data, size}));
}
