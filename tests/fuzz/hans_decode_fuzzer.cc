// libFuzzer target for HansDecode on arbitrary and on damaged bytes.
#include "fuzz/fuzzer.h"
#include "fuzz/hans_fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return lowbit::testing::AbortOnFault(lowbit::testing::FuzzHansDecode({data, size}));
}
