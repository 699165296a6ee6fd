#include "cli/json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/message.h"

namespace lowbit::cli {
namespace {

using internal::Format;
using internal::Quoted;

// Builds a Json from the parser's events. nlohmann's own tree has no limits, and keeps the last
// of two equal keys without a word.
class Builder final : public nlohmann::json::json_sax_t {
 public:
  Json& root() { return root_; }
  const std::string& fault() const { return fault_; }

  bool null() override { return Add({}); }
  bool boolean(bool value) override { return Add({value}); }
  bool number_integer(std::int64_t value) override { return Add({value}); }
  bool number_unsigned(std::uint64_t value) override {
    return std::in_range<std::int64_t>(value) ? Add({static_cast<std::int64_t>(value)})
                                              : Add({static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& /*text*/) override { return Add({value}); }
  bool string(std::string& value) override { return Add({std::move(value)}); }
  bool binary(binary_t& /*value*/) override { return Refuse("holds binary data"); }

  bool start_array(std::size_t /*size*/) override { return Open({Json::Array()}); }
  bool end_array() override { return Close(); }

  bool start_object(std::size_t /*size*/) override { return Open({Json::Object()}); }
  bool key(std::string& key) override {
    std::get<Json::Object>(open_.back().value).emplace_back(std::move(key), Json());
    return true;
  }
  bool end_object() override {
    std::vector<std::string_view> keys;
    for (const auto& member : *open_.back().As<Json::Object>()) keys.emplace_back(member.first);
    std::ranges::sort(keys);
    const auto twice = std::ranges::adjacent_find(keys);
    return twice == keys.end() ? Close() : Refuse(Format("has the key {} twice", Quoted(*twice)));
  }

  bool parse_error(std::size_t position, const std::string& token,
                   const nlohmann::json::exception& /*error*/) override {
    return Refuse(Format("is not valid JSON at byte {}, near {}", position, Quoted(token)));
  }

 private:
  bool Refuse(std::string fault) {
    fault_ = std::move(fault);
    return false;
  }

  bool Add(Json json) {
    if (++values_ > kMaxJsonValues) {
      return Refuse(Format("holds more than the limit of {} values", kMaxJsonValues));
    }
    if (open_.empty()) {
      root_ = std::move(json);
    } else if (auto* array = std::get_if<Json::Array>(&open_.back().value)) {
      array->push_back(std::move(json));
    } else {
      std::get<Json::Object>(open_.back().value).back().second = std::move(json);
    }
    return true;
  }

  bool Open(Json container) {
    open_.push_back(std::move(container));
    return open_.size() <= kMaxJsonDepth ||
           Refuse(Format("is nested deeper than the limit of {} levels", kMaxJsonDepth));
  }

  bool Close() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    return Add(std::move(finished));
  }

  Json root_;
  std::vector<Json> open_;
  std::size_t values_ = 0;
  std::string fault_;
};

struct Dumper {
  std::string operator()(std::monostate /*null*/) const { return "null"; }

  std::string operator()(double value) const {
    if (std::isfinite(value)) return nlohmann::json(value).dump();
    return std::isnan(value) ? R"("nan")" : Format(R"("{}")", value);
  }

  // A path need not be UTF-8, hence `replace`.
  template <class Scalar>
  std::string operator()(const Scalar& value) const {
    return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  std::string operator()(const Json::Array& array) const {
    return "[" + internal::Join(array, Dump) + "]";
  }

  std::string operator()(const Json::Object& object) const {
    const auto dump = [this](const auto& member) {
      return (*this)(member.first) + ": " + Dump(member.second);
    };
    return "{" + internal::Join(object, dump) + "}";
  }
};

}  // namespace

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  const auto* object = As<Object>();
  if (object == nullptr) return kNull;
  const auto found = std::ranges::find(*object, key, &Object::value_type::first);
  return found == object->end() ? kNull : found->second;
}

Result<Json> ParseJsonObject(std::string_view what, std::string_view text) {
  // The parser would take a NUL for the end of the text, and accept whatever follows it.
  LOWBIT_REQUIRE_ELSE(kDamagedData, text.find('\0') == std::string_view::npos,
                      "{} is not valid JSON: it holds a NUL at byte {}", what, text.find('\0') + 1);
  Builder builder;
  LOWBIT_REQUIRE_ELSE(kDamagedData, nlohmann::json::sax_parse(text, &builder), "{} {}", what,
                      builder.fault());
  LOWBIT_REQUIRE_ELSE(kDamagedData, builder.root().As<Json::Object>() != nullptr,
                      "{} is {}; it must be a JSON object", what, Quoted(text));
  return std::move(builder.root());
}

std::string Dump(const Json& json) { return std::visit(Dumper(), json.value); }

}  // namespace lowbit::cli
