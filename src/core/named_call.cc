#include "core/named_call.h"

namespace lowbit::internal {

std::string ToString(const AttributeValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return Quoted(*text);
  if (const auto* real = std::get_if<double>(&value)) return Format("{:#}", *real);
  return std::visit([](const auto& held) { return Format("{}", held); }, value);
}

Status Assign(std::string_view name, const AttributeValue& value, bool& target) {
  const bool yes = value == AttributeValue(true) || value == AttributeValue(std::int64_t{1});
  const bool no = value == AttributeValue(false) || value == AttributeValue(std::int64_t{0});
  LOWBIT_REQUIRE(yes || no, "{} is {}; it must be true or false", name, ToString(value));
  target = yes;
  return {};
}

Status Assign(std::string_view name, const AttributeValue& value, std::int64_t& target) {
  const auto* number = std::get_if<std::int64_t>(&value);
  LOWBIT_REQUIRE(number != nullptr, "{} is {}; it must be an integer", name, ToString(value));
  target = *number;
  return {};
}

Status Assign(std::string_view name, const AttributeValue& value, float& target) {
  const auto* real = std::get_if<double>(&value);
  const auto* whole = std::get_if<std::int64_t>(&value);
  LOWBIT_REQUIRE(real != nullptr || whole != nullptr, "{} is {}; it must be a number", name,
                 ToString(value));
  target = real != nullptr ? static_cast<float>(*real) : static_cast<float>(*whole);
  return {};
}

}  // namespace lowbit::internal
