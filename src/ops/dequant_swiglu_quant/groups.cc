#include "ops/dequant_swiglu_quant/groups.h"

#include "core/elements.h"
#include "core/message.h"

namespace lowbit::internal {

std::int64_t GroupCount(const DequantSwigluQuantPlan& plan) {
  return std::max<std::int64_t>(plan.group_index.count / (plan.groups_have_ids ? 2 : 1), 1);
}

GroupEntry ReadGroup(const DequantSwigluQuantPlan& plan, std::int64_t entry) {
  const Elements& index = plan.group_index;
  if (index.count == 0) return {0, plan.y_rows};
  const auto read = [&](std::int64_t i) -> std::int64_t {
    return index.dtype == DType::kInt32 ? ReadAs<std::int32_t>(index.data, i)
                                        : ReadAs<std::int64_t>(index.data, i);
  };
  const GroupEntry group = plan.groups_have_ids ? GroupEntry{read(2 * entry), read(2 * entry + 1)}
                                                : GroupEntry{entry, read(entry)};
  return {group.id, std::max<std::int64_t>(group.rows, 0)};
}

Status CheckGroups(const DequantSwigluQuantPlan& plan, std::int64_t& grouped_rows) {
  const std::int64_t groups = GroupCount(plan);
  grouped_rows = 0;
  for (std::int64_t entry = 0; entry < groups; ++entry) {
    const auto [id, rows] = ReadGroup(plan, entry);
    LOWBIT_REQUIRE(rows <= plan.y_rows - grouped_rows,
                   "entry {} of group_index asks for {} rows, but only {} of {} are left; the "
                   "entries are row counts, not running totals",
                   entry, rows, plan.y_rows - grouped_rows, plan.y_rows);
    LOWBIT_REQUIRE(rows == 0 || (id >= 0 && id < groups),
                   "entry {} of group_index has the id {}; it must be from 0 to {}", entry, id,
                   groups - 1);
    grouped_rows += rows;
  }
  return {};
}

}  // namespace lowbit::internal
