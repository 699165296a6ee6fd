// How a verdict writes numbers.
#ifndef LOWBIT_ORACLE_WORDING_H_
#define LOWBIT_ORACLE_WORDING_H_

#include <cstdint>
#include <string>

#include "lowbit/dtype.h"

namespace lowbit::internal {

// With as many digits as the type's codes have: 0x7, 0x3F80.
std::string Hexadecimal(DType dtype, std::uint32_t code);

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_WORDING_H_
