// Enumerations to and from their names: Name(RoundMode::kRint), FromName<DType>("int4").
#ifndef LOWBIT_NAMES_H_
#define LOWBIT_NAMES_H_

#include <optional>
#include <string_view>

namespace lowbit {

template <class Enum>
struct NamedValue {
  Enum value;
  std::string_view name;
};

// Specialized beside each enumeration. `kAll` lists its values.
template <class Enum>
struct Names;

// Empty for a value that the enumeration does not have.
template <class Enum>
constexpr std::string_view Name(Enum value) {
  for (const auto& entry : Names<Enum>::kAll) {
    if (entry.value == value) return entry.name;
  }
  return {};
}

// Names are case-sensitive.
template <class Enum>
constexpr std::optional<Enum> FromName(std::string_view name) {
  for (const auto& entry : Names<Enum>::kAll) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

}  // namespace lowbit

#endif  // LOWBIT_NAMES_H_
