// The formats and their modes, for tests that walk all of them.
#ifndef LOWBIT_TESTS_SUPPORT_FORMATS_H_
#define LOWBIT_TESTS_SUPPORT_FORMATS_H_

#include <vector>

#include "core/checks.h"
#include "lowbit/cast.h"

namespace lowbit::testing {

// Every attribute set that Cast accepts.
inline std::vector<CastAttributes> AllCasts() {
  std::vector<CastAttributes> casts;
  for (const DType dtype : internal::kFormats) {
    for (const auto& mode : Names<RoundMode>::kAll) {
      for (const bool saturate : {false, true}) {
        const CastAttributes cast{dtype, mode.value, saturate};
        if (CastSpecs({nullptr, 0, DType::kFloat32, {4}}, cast).ok()) casts.push_back(cast);
      }
    }
  }
  return casts;
}

inline std::string Describe(const CastAttributes& cast) {
  return internal::Format("to {}, {}, saturate {}", *cast.dst_type, *cast.round_mode,
                          *cast.saturate);
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_FORMATS_H_
