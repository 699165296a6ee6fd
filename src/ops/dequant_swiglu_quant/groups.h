// Reading `group_index`.
#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_GROUPS_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_GROUPS_H_

#include <algorithm>
#include <cstdint>

#include "ops/dequant_swiglu_quant/plan.h"

namespace lowbit::internal {

struct GroupEntry {
  std::int64_t id;
  std::int64_t rows;  // not negative
};

// Without `group_index`, one group has all rows.
std::int64_t GroupCount(const DequantSwigluQuantPlan& plan);
GroupEntry ReadGroup(const DequantSwigluQuantPlan& plan, std::int64_t entry);

// Refuses bad ids and too many rows. The rows from `grouped_rows` on belong to no group.
Status CheckGroups(const DequantSwigluQuantPlan& plan, std::int64_t& grouped_rows);

// Calls visit(SwigluRows) for the part of each checked group that lies in `rows`.
template <class Visit>
void ForEachGroup(const DequantSwigluQuantPlan& plan, Range rows, Visit visit) {
  std::int64_t start = 0;
  for (std::int64_t entry = 0; entry < GroupCount(plan) && start < rows.end; ++entry) {
    const GroupEntry group = ReadGroup(plan, entry);
    const Range part{std::max(start, rows.begin), std::min(start + group.rows, rows.end)};
    if (part.begin < part.end) visit(SwigluRows{part, group.id});
    start += group.rows;
  }
}

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_GROUPS_H_
