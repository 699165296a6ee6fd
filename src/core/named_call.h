// A call whose inputs and attributes come by name, as from a case file or from Python.
#ifndef LOWBIT_CORE_NAMED_CALL_H_
#define LOWBIT_CORE_NAMED_CALL_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "core/operator.h"

namespace lowbit::internal {

// An enumeration is given by its name or by its number.
using AttributeValue = std::variant<bool, std::int64_t, double, std::string>;

using NamedTensors = std::map<std::string, TensorView, std::less<>>;
using NamedAttributes = std::map<std::string, AttributeValue, std::less<>>;

struct NamedCall {
  NamedTensors inputs = {};
  NamedAttributes attributes = {};
};

std::string ToString(const AttributeValue& value);

Status Assign(std::string_view name, const AttributeValue& value, bool& target);
Status Assign(std::string_view name, const AttributeValue& value, std::int64_t& target);
Status Assign(std::string_view name, const AttributeValue& value, float& target);

// Any number is let through: the operator's plan knows which ones it takes, and when it looks.
template <class Enum>
requires std::is_enum_v<Enum> Status Assign(std::string_view name, const AttributeValue& value,
                                            Enum& target) {
  std::optional<Enum> parsed;
  if (const auto* text = std::get_if<std::string>(&value)) parsed = FromName<Enum>(*text);
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    if (std::in_range<std::underlying_type_t<Enum>>(*number)) parsed = static_cast<Enum>(*number);
  }
  LOWBIT_REQUIRE(parsed.has_value(), "{} is {}; the known names are {}", name, ToString(value),
                 AllNames<Enum>());
  target = *parsed;
  return {};
}

template <class T>
Status Assign(std::string_view name, const AttributeValue& value, std::optional<T>& target) {
  return Assign(name, value, target.emplace());
}

template <class Op>
std::string AttributeNames() {
  return std::apply([](const auto&... field) { return Join(std::array{field.name...}); },
                    Op::kAttributes);
}

// Fills in the operator's own structs. An unknown name is refused, with the known ones listed.
template <class Op>
Status Bind(const NamedCall& call, typename Op::Inputs& inputs,
            typename Op::Attributes& attributes) {
  using Field = InputField<typename Op::Inputs>;
  for (const auto& [name, view] : call.inputs) {
    const auto field = std::ranges::find(Op::kInputs, name, &Field::name);
    LOWBIT_REQUIRE(field != Op::kInputs.end(), "there is no input {}; the inputs are {}",
                   Quoted(name), Join(Op::kInputs, [](const Field& each) { return each.name; }));
    inputs.*field->member = view;
  }
  for (const auto& given : call.attributes) {
    std::optional<Status> assigned;
    const auto try_field = [&](const auto& field) {
      if (field.name != given.first) return;
      assigned = Assign(field.name, given.second, attributes.*field.member);
    };
    std::apply([&](const auto&... field) { (try_field(field), ...); }, Op::kAttributes);
    LOWBIT_REQUIRE(assigned.has_value(), "there is no attribute {}; the attributes are {}",
                   Quoted(given.first), AttributeNames<Op>());
    LOWBIT_TRY(*assigned);
  }
  return {};
}

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_NAMED_CALL_H_
