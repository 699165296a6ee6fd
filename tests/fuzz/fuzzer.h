// How a fuzz target's body reports to libFuzzer.
#ifndef LOWBIT_TESTS_FUZZ_FUZZER_H_
#define LOWBIT_TESTS_FUZZ_FUZZER_H_

#include <cstdio>
#include <cstdlib>
#include <string>

namespace lowbit::testing {

inline int AbortOnFault(const std::string& fault) {
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_FUZZ_FUZZER_H_
