// libFuzzer target for HansEncode and back, with any table and capacities.
#include "fuzz/fuzzer.h"
#include "fuzz/hans_fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return lowbit::testing::AbortOnFault(lowbit::testing::FuzzHansRoundTrip({data, size}));
}
