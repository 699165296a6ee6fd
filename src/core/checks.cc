#include "core/checks.h"

namespace lowbit::internal {

Status CheckSpec(std::string_view name, const TensorSpec& spec) {
  const Shape& shape = spec.shape;
  LOWBIT_REQUIRE(BitWidth(spec.dtype) != 0, "{} has the unknown type code {}", name, spec.dtype);
  if (shape.num_elements() < 0) {
    LOWBIT_REQUIRE(shape.rank() <= Shape::kMaxRank, "{} has rank {}; the limit is {}", name,
                   shape.rank(), Shape::kMaxRank);
    LOWBIT_REQUIRE(*std::ranges::min_element(shape) >= 0,
                   "{} has shape {}; a dimension cannot be negative", name, shape);
    return {StatusCode::kInvalidArgument,
            Format("{} has shape {}; the limit is {} elements", name, shape, kMaxElements)};
  }
  const int unit = PackingUnit(spec.dtype);
  LOWBIT_REQUIRE((shape.back() & (unit - 1)) == 0,
                 "{} is {}; to fill whole bytes it needs a last dimension that is a multiple of {}",
                 name, spec, unit);
  return {};
}

Status CheckBuffer(std::string_view name, const TensorSpec& spec, const void* data,
                   std::size_t byte_size) {
  const std::size_t needed = spec.byte_size();
  LOWBIT_REQUIRE_ELSE(kBufferTooSmall, byte_size >= needed,
                      "{} is {}, which takes {} bytes, but its buffer has {}", name, spec, needed,
                      byte_size);
  LOWBIT_REQUIRE(data != nullptr || needed == 0, "{} is {}, but its data pointer is null", name,
                 spec);
  return {};
}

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
