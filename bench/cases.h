// Variants at each size and on each target, and the bars that they are held to.
#ifndef LOWBIT_BENCH_CASES_H_
#define LOWBIT_BENCH_CASES_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "jobs.h"

namespace lowbit::bench {

// A case must do `least` times as much of `unit` in a second as the case `limit` does.
struct Bar {
  std::string rule;
  std::string limit;
  double Work::*unit;
  double least;
};

struct Case {
  std::function<Job()> prepare;
  bool few_repetitions = false;  // the variants on 256 MB would take most of the time
  bool requested = false;        // and not merely the limit of another
  std::vector<Bar> bars = {};
};

// By name: OPERATOR/VARIANT/SIZE/TARGET, with a last part for the cases that are not a plain call.
using Cases = std::map<std::string, Case>;

// The cases of these variants whose names match the regular expression, and their limits.
Cases MakeCases(const std::vector<Variant>& variants, const std::string& filter);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_CASES_H_
