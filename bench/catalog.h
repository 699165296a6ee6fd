// What is timed: each operator's headline call, and its variants.
#ifndef LOWBIT_BENCH_CATALOG_H_
#define LOWBIT_BENCH_CATALOG_H_

#include <string_view>
#include <vector>

#include "variant.h"

namespace lowbit::bench {

std::vector<Variant> AllVariants();

// From an operator and a pattern: "cast x=float16|float32 dst_type=int4".
std::vector<Variant> ParseVariants(std::string_view text);

// The share of memcpy's traffic that the headline call must reach on 256 MB; 0 if there is no bar.
double MemcpyBar(const internal::Operator& op);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_CATALOG_H_
