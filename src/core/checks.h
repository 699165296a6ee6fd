// Argument checks that several operators share.
#ifndef LOWBIT_CORE_CHECKS_H_
#define LOWBIT_CORE_CHECKS_H_

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "core/message.h"
#include "lowbit/tensor.h"

namespace lowbit::internal {

// The 13 number formats.
inline constexpr DType kFormats[] = {DType::kFloat32,    DType::kFloat16,      DType::kBFloat16,
                                     DType::kInt8,       DType::kInt4,         DType::kHiFloat8,
                                     DType::kFloat8E5M2, DType::kFloat8E4M3FN, DType::kFloat8E8M0,
                                     DType::kFloat6E3M2, DType::kFloat6E2M3,   DType::kFloat4E2M1,
                                     DType::kFloat4E1M2};

inline constexpr DType kWideTypes[] = {DType::kFloat32, DType::kFloat16, DType::kBFloat16};

inline constexpr RoundMode kFiveRoundModes[] = {
    RoundMode::kRint, RoundMode::kRound, RoundMode::kFloor, RoundMode::kCeil, RoundMode::kTrunc};

// "`what` is `value`; it must be one of `allowed`", with " for `context`" if there is one.
template <class Enum, class Context = std::string_view>
Status RequireOneOf(std::string_view what, Enum value,
                    std::type_identity_t<std::span<const Enum>> allowed,
                    const Context& context = {}) {
  LOWBIT_REQUIRE(std::ranges::find(allowed, value) != allowed.end(), "{} is {}; {}it must be {}{}",
                 what, value, std::is_enum_v<Context> ? Format("for {} ", context) : "",
                 allowed.size() > 1 ? "one of " : "", Join(allowed));
  return {};
}

template <class Enum, class Context = std::string_view>
Status RequireOneOf(std::string_view what, Enum value, std::initializer_list<Enum> allowed,
                    const Context& context = {}) {
  return RequireOneOf(what, value, std::span<const Enum>(allowed.begin(), allowed.end()), context);
}

// Refuses a number that is no value of the enumeration.
template <class Enum>
Status RequireKnown(std::string_view what, Enum value) {
  LOWBIT_REQUIRE(!Name(value).empty(), "{} is {}; it must be one of {}", what, value,
                 Join(Names<Enum>::kAll, [](const auto& entry) {
                   return Format("{} ({})", entry.name, static_cast<int>(entry.value));
                 }));
  return {};
}

// The type exists, the shape is within the limits, and packed rows fill whole bytes.
inline Status CheckSpec(std::string_view name, const TensorSpec& spec) {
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

// The buffer of a tensor whose spec is sound holds all of its elements.
inline Status CheckBuffer(std::string_view name, const TensorSpec& spec, const void* data,
                          std::size_t byte_size) {
  const std::size_t needed = spec.byte_size();
  LOWBIT_REQUIRE_ELSE(kBufferTooSmall, byte_size >= needed,
                      "{} is {}, which takes {} bytes, but its buffer has {}", name, spec, needed,
                      byte_size);
  LOWBIT_REQUIRE(data != nullptr || needed == 0, "{} is {}, but its data pointer is null", name,
                 spec);
  return {};
}

// A shape seen as [outer, length, inner] around one axis.
struct AxisSplit {
  int axis = 0;  // not negative
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

// A negative `axis` counts from the end. `name` is the attribute's.
Status SplitAtAxis(const Shape& shape, std::string_view name, std::int64_t axis, AxisSplit& split);

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_CHECKS_H_
