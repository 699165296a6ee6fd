#include "core/operator.h"

namespace lowbit::internal {

Status CheckOutput(const OutputField& field, const TensorSpec& expected,
                   const MutableTensorView& view, std::span<const Extent> others) {
  const std::size_t size = expected.byte_size();
  LOWBIT_REQUIRE(view.has_value(), "the output {} is missing", field.name);
  if (field.raw_bytes) {
    const std::size_t given = view.spec().byte_size();
    LOWBIT_REQUIRE_ELSE(kBufferTooSmall, given >= size, "the output {} has {} bytes; it needs {}",
                        field.name, given, size);
    LOWBIT_REQUIRE(given == size, "the output {} has {} bytes; it must have exactly {}", field.name,
                   given, size);
  } else {
    LOWBIT_REQUIRE(view.spec() == expected, "the output {} is {}; it must be {}", field.name,
                   view.spec(), expected);
  }
  LOWBIT_TRY(CheckBuffer(field.name, expected, view.data(), view.byte_size()));
  const auto begin = reinterpret_cast<std::uintptr_t>(view.data());
  for (const Extent& other : others) {
    const auto other_begin = reinterpret_cast<std::uintptr_t>(other.data);
    const bool apart =
        std::max(begin, other_begin) >= std::min(begin + size, other_begin + other.size);
    LOWBIT_REQUIRE(apart || (field.in_place && other.name == field.name && other_begin == begin),
                   "the output {} overlaps {}", field.name, other.name);
  }
  return {};
}

}  // namespace lowbit::internal
