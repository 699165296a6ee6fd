// The bodies of the HANS fuzzers over seeded inputs.
#include "fuzz/hans_fuzz.h"

#include "support/harness.h"

namespace lowbit::testing {
namespace {

void ExpectNoFault(int inputs, std::string (*body)(std::span<const std::uint8_t>)) {
  ForEachSeed(inputs, [&](Random& random) {
    std::vector<std::uint8_t> input(random.Between(0, random.OneIn(8) ? 2000 : 60));
    for (std::uint8_t& byte : input) byte = random.Between(0, 255);
    const std::string fault = body(input);
    return ::testing::AssertionResult(fault.empty()) << fault;
  });
}

TEST(HansFuzz, AnyBytesAreDecodedOrRefused) { ExpectNoFault(4000, FuzzHansDecode); }

TEST(HansFuzz, AnyTableAndCapacitiesRoundTripOrAreRefused) {
  ExpectNoFault(2000, FuzzHansRoundTrip);
}

}  // namespace
}  // namespace lowbit::testing
