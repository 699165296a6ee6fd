// Each case as a share of its limit.
#ifndef LOWBIT_BENCH_REPORT_H_
#define LOWBIT_BENCH_REPORT_H_

#include <map>
#include <ostream>
#include <string>

#include "cases.h"

namespace lowbit::bench {

// For each case, the work that it does in a second.
using Rates = std::map<std::string, Work>;

// The cases that have no bar, then the others with the worst first.
void PrintTable(const Cases& cases, const Rates& rates, std::ostream& out);

void PrintJson(const Cases& cases, const Rates& rates, std::ostream& out);

}  // namespace lowbit::bench

#endif  // LOWBIT_BENCH_REPORT_H_
