#include "core/checks.h"

namespace lowbit::internal {

Status SplitAtAxis(const Shape& shape, std::string_view name, std::int64_t axis, AxisSplit& split) {
  const int rank = shape.rank();
  LOWBIT_REQUIRE(-rank <= axis && axis < rank, "{} is {}; for rank {} it must be from {} to {}",
                 name, axis, rank, -rank, rank - 1);
  split = {.axis = static_cast<int>(axis < 0 ? axis + rank : axis)};
  split.length = shape[split.axis];
  for (int i = 0; i < split.axis; ++i) split.outer *= shape[i];
  for (int i = split.axis + 1; i < rank; ++i) split.inner *= shape[i];
  return {};
}

}  // namespace lowbit::internal
