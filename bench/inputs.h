// The tensors of a variant, with values like those of a real model.
#ifndef LOWBIT_BENCH_INPUTS_H_
#define LOWBIT_BENCH_INPUTS_H_

#include <cstdint>

#include "buffers.h"
#include "variant.h"

namespace lowbit::bench {

internal::NamedCall MakeCall(const Variant& variant, std::int64_t rows, Arena& arena);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_INPUTS_H_
