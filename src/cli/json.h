// JSON values, read within limits that keep a damaged file cheap to refuse.
#ifndef LOWBIT_CLI_JSON_H_
#define LOWBIT_CLI_JSON_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lowbit/status.h"

namespace lowbit::cli {

inline constexpr std::size_t kMaxJsonDepth = 16;
inline constexpr std::size_t kMaxJsonValues = 4'000'000;  // a tensor takes about 9

struct Json {
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;  // in the order of the text

  // Null unless the value is a T.
  template <class T>
  const T* As() const {
    return std::get_if<T>(&value);
  }

  // A null value unless this is an object with such a member.
  const Json& operator[](std::string_view key) const;

  bool is_null() const { return As<std::monostate>() != nullptr; }

  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> value = {};
};

template <class Items, class Convert>
Json ArrayOf(const Items& items, Convert convert) {
  Json::Array array;
  for (const auto& item : items) array.push_back(convert(item));
  return {std::move(array)};
}

template <class Integers>
Json ArrayOf(const Integers& integers) {
  return ArrayOf(integers, [](std::int64_t integer) { return Json{integer}; });
}

// Refuses anything but an object, and a key that appears twice. `what` names the text.
Result<Json> ParseJsonObject(std::string_view what, std::string_view text);

// On one line. JSON has no numbers for Inf and NaN, so they become "inf", "-inf" and "nan".
std::string Dump(const Json& json);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_JSON_H_
