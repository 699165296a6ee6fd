// Wording a failure, and passing it up.
#ifndef LOWBIT_CORE_MESSAGE_H_
#define LOWBIT_CORE_MESSAGE_H_

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "lowbit/shape.h"
#include "lowbit/status.h"

namespace lowbit::internal {

std::string ToString(const Shape& shape);      // [4, 70]
std::string ToString(const TensorSpec& spec);  // bfloat16 [4, 70]

// Text from a user, in quotes, cut to a readable length and with control characters escaped.
std::string Quoted(std::string_view text);

// What Format hands to fmt for each argument.
template <class T>
auto Printable(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    const std::string_view name = Name(value);
    return name.empty() ? std::to_string(static_cast<int>(value)) : std::string(name);
  } else if constexpr (std::is_same_v<T, Shape> || std::is_same_v<T, TensorSpec>) {
    return ToString(value);
  } else {
    return value;
  }
}

std::string FormatErased(fmt::string_view format, fmt::format_args arguments);

// fmt::format that also takes enumerations, shapes and specs, and is compiled once.
template <class... Args>
[[gnu::cold, gnu::noinline]] std::string Format(
    fmt::format_string<decltype(Printable(std::declval<const Args&>()))...> format,
    const Args&... args) {
  return [&](const auto&... printable) {
#if FMT_VERSION >= 100000  // where the conversion is, or is about to be, deprecated
    return FormatErased(format.get(), fmt::make_format_args(printable...));
#else
    return FormatErased(format, fmt::make_format_args(printable...));
#endif
  }(Printable(args)...);
}

// "a, b, c", of what `project` gives for each item.
template <class Items, class Project>
[[gnu::cold, gnu::noinline]] std::string Join(const Items& items, Project project) {
  std::string list;
  for (const auto& item : items) list += Format("{}{}", list.empty() ? "" : ", ", project(item));
  return list;
}

template <class Items>
std::string Join(const Items& items) {
  return Join(items, [](const auto& item) { return item; });
}

template <class Enum>
std::string AllNames() {
  return Join(Names<Enum>::kAll, [](const auto& entry) { return entry.name; });
}

}  // namespace lowbit::internal

// Returns a Status with this code and a formatted message unless `condition` holds.
#define LOWBIT_REQUIRE_ELSE(code, condition, ...)                       \
  do {                                                                  \
    if (const bool holds = (condition); !holds) [[unlikely]] {          \
      return ::lowbit::Status(::lowbit::StatusCode::code,               \
                              ::lowbit::internal::Format(__VA_ARGS__)); \
    }                                                                   \
  } while (false)

#define LOWBIT_REQUIRE(condition, ...) LOWBIT_REQUIRE_ELSE(kInvalidArgument, condition, __VA_ARGS__)

#define LOWBIT_TRY(expression)                                             \
  do {                                                                     \
    if (::lowbit::Status tried = (expression); !tried.ok()) [[unlikely]] { \
      return tried;                                                        \
    }                                                                      \
  } while (false)

#endif  // LOWBIT_CORE_MESSAGE_H_
