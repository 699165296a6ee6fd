// What an operator takes, as data: for the signatures and the help of a binding.
#ifndef LOWBIT_CORE_SIGNATURE_H_
#define LOWBIT_CORE_SIGNATURE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/named_call.h"

namespace lowbit::internal {

enum class ParameterKind { kTensor, kFlag, kInteger, kReal, kType, kMode };

struct Parameter {
  std::string_view name;
  ParameterKind kind = ParameterKind::kTensor;
  bool required = false;
  // Empty if there is none, or if it depends on the other arguments. Enumerations go by name.
  std::optional<AttributeValue> default_value = {};
  std::string choices = {};  // the names of a mode
};

template <class T>
void DescribeValue(const T& value, Parameter& parameter) {
  if constexpr (std::is_same_v<T, bool>) {
    parameter.kind = ParameterKind::kFlag;
    parameter.default_value = value;
  } else if constexpr (std::is_integral_v<T>) {
    parameter.kind = ParameterKind::kInteger;
    parameter.default_value = value;
  } else if constexpr (std::is_floating_point_v<T>) {
    parameter.kind = ParameterKind::kReal;
    parameter.default_value = double{value};
  } else {
    parameter.kind = std::is_same_v<T, DType> ? ParameterKind::kType : ParameterKind::kMode;
    parameter.default_value = std::string(Name(value));
    if (parameter.kind == ParameterKind::kMode) parameter.choices = AllNames<T>();
  }
}

template <class T>
void DescribeValue(const std::optional<T>& value, Parameter& parameter) {
  DescribeValue(value.value_or(T{}), parameter);
  if (!value.has_value()) parameter.default_value.reset();
}

// The inputs, then the attributes.
template <class Op>
[[gnu::cold]] std::vector<Parameter> ParametersOf() {
  std::vector<Parameter> parameters;
  const auto add = [&](const auto& field) -> Parameter& {
    parameters.push_back({.name = field.name, .required = field.presence == Presence::kRequired});
    return parameters.back();
  };
  for (const auto& field : Op::kInputs) add(field);
  const typename Op::Attributes defaults;
  std::apply(
      [&](const auto&... field) { (DescribeValue(defaults.*field.member, add(field)), ...); },
      Op::kAttributes);
  return parameters;
}

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_SIGNATURE_H_
