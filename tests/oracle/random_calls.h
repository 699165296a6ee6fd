// Small seeded calls of every operator, on the generator's inputs.
#ifndef LOWBIT_TESTS_ORACLE_RANDOM_CALLS_H_
#define LOWBIT_TESTS_ORACLE_RANDOM_CALLS_H_

#include <string_view>

#include "oracle/candidates.h"

namespace lowbit::testing {

// With `plain`, DequantSwigluQuant and FlatQuant get only what the foreign kernels take.
TestCall RandomCall(std::string_view op, Random& random, bool plain = false);

Tensor Int64s(const std::vector<std::int64_t>& values, const Shape& shape);

// The call of HansDecode that undoes `encode`, whose input has the type `dtype`.
TestCall DecodingOf(const TestCall& encode, DType dtype);

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_ORACLE_RANDOM_CALLS_H_
