// A benchmark cannot go on after a refusal, so here it is an exception, which `main` prints.
#ifndef LOWBIT_BENCH_REQUIRE_H_
#define LOWBIT_BENCH_REQUIRE_H_

#include <stdexcept>
#include <utility>

#include "lowbit/status.h"

namespace lowbit::bench {

inline void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T Require(Result<T> result) {
  Require(result.status());
  return *std::move(result);
}

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_REQUIRE_H_
