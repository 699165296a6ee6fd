#include "oracle/judge.h"

#include "core/elements.h"

namespace lowbit::internal {

Places Judge::PlacesOf(std::size_t output) const {
  const Shape& shape = outputs_[output].spec.shape;
  const std::int64_t columns = shape.back();
  if (shape.rank() < 2) return {{{"element", 1, columns}}};
  return {{{"row", columns, shape.num_elements() / columns}, {"column", 1, columns}}};
}

std::unique_ptr<std::uint8_t[]> Judge::RoomFor(const TensorSpec& spec) {
  return std::make_unique_for_overwrite<std::uint8_t[]>(spec.byte_size());
}

Shape Unflatten(const Shape& shape, std::int64_t index) {
  Shape position = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    position[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return position;
}

double ValueOfCode(DType dtype, std::uint32_t code) {
  if (dtype == DType::kUint8) return code;
  if (dtype == DType::kInt32) return static_cast<std::int32_t>(code);
  return Decode(dtype, code);
}

oracle::InputValue InputAt(std::string_view name, const TensorView& input, std::int64_t index,
                           std::string_view role) {
  const std::uint32_t code = ReadCode(input.data(), input.dtype(), index);
  return {name, Unflatten(input.shape(), index), ValueOfCode(input.dtype(), code), role};
}

}  // namespace lowbit::internal
