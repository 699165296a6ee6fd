// Seeded inputs for HANS, which sees a tensor only as top bytes and their ranks.
#ifndef LOWBIT_TESTS_SUPPORT_HANS_SAMPLE_H_
#define LOWBIT_TESTS_SUPPORT_HANS_SAMPLE_H_

#include "lowbit/hans.h"
#include "support/random.h"

namespace lowbit::testing {

struct HansSample {
  Tensor x;
  HansPdf pdf;
};

// Under `pdf`, each group of 64 has a width from `narrowest` to `widest`, and owes it to one
// element in a random place.
HansSample MakeHansSample(Random& random, DType dtype, std::int64_t groups, int narrowest,
                          int widest);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_SUPPORT_HANS_SAMPLE_H_
