#include "variant.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "require.h"

namespace lowbit::bench {
namespace {

using internal::Format;

constexpr std::string_view kLayoutKeys[] = {"row", "groups", "ragged", "unaligned"};

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{std::string(text)};
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

template <class T>
std::optional<T> Parse(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::int64_t ParseInteger(std::string_view key, std::string_view text, std::int64_t least) {
  const auto value = Parse<std::int64_t>(text);
  if (value.has_value() && *value >= least) return *value;
  throw std::runtime_error(Format("{} has '{}'; it needs an integer from {}", key, text, least));
}

internal::AttributeValue ParseAttribute(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (const auto whole = Parse<std::int64_t>(text)) return *whole;
  if (const auto real = Parse<double>(text)) return *real;
  return text;
}

bool Contains(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

std::vector<Words> Expand(std::string_view pattern) {
  std::vector<Words> combinations(1);
  for (const std::string& word : Split(pattern, ' ')) {
    const std::vector<std::string> sides = Split(word, '=');
    if (sides.size() != 2) throw std::runtime_error(Format("'{}' is not KEY=VALUE", word));
    std::vector<Words> longer;
    for (const Words& start : combinations) {
      for (const std::string& value : Split(sides[1], '|')) {
        longer.emplace_back(start).push_back({sides[0], value});
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

Variant::Variant(const internal::Operator& op, Words headline, Words changes)
    : op_(&op), headline_(std::move(headline)), changes_(std::move(changes)) {
  for (const Word& word : changes_) {
    if (!Contains(op.inputs, word.key) && !Contains(op.attributes, word.key) &&
        !Contains(kLayoutKeys, word.key)) {
      throw std::runtime_error(Format("{} has no '{}'; it has {}, {}, {}", op.key, word.key,
                                      internal::Join(op.inputs), internal::Join(op.attributes),
                                      internal::Join(kLayoutKeys)));
    }
  }
}

std::string Variant::Name() const {
  std::string words;
  for (const Word& word : changes_) words += Format(",{}={}", word.key, word.value);
  return Format("{}/{}", op_->key, IsHeadline() ? "headline" : words.substr(1));
}

bool Variant::RepeatsHeadline() const {
  const auto is_usual = [&](const Word& word) { return std::ranges::count(headline_, word) > 0; };
  return !IsHeadline() && std::ranges::all_of(changes_, is_usual);
}

Variant Variant::Regular() const {
  Variant regular = *this;
  std::erase_if(regular.changes_,
                [](const Word& word) { return word.key == "ragged" || word.key == "unaligned"; });
  return regular;
}

std::string_view Variant::Text(std::string_view key) const {
  for (const Words* words : {&changes_, &headline_}) {
    const auto word = std::ranges::find(*words, key, &Word::key);
    if (word != words->end()) return word->value == "none" ? std::string_view() : word->value;
  }
  return {};
}

std::int64_t Variant::Number(std::string_view key, std::int64_t otherwise) const {
  return Has(key) ? ParseInteger(key, Text(key), key == "axis" ? -Shape::kMaxRank : 0) : otherwise;
}

DType Variant::Type(std::string_view key) const {
  const std::string_view text = Has(Text(key)) ? Text(Text(key)) : Text(key);
  DType type{};
  Require(internal::Assign(key, std::string(text), type));
  return type;
}

bool Variant::Mentions(DType type) const {
  return std::ranges::find(changes_, lowbit::Name(type), &Word::value) != changes_.end();
}

Shape Variant::ShapeWith(std::int64_t rows) const {
  std::vector<std::int64_t> dims = {rows};
  for (const std::string& dim : Split(Has("row") ? Text("row") : "4096", 'x')) {
    dims.push_back(ParseInteger("row", dim, 1));
  }
  if (Has("ragged")) dims.back() = ParseInteger("ragged", Text("ragged"), 1);
  return dims;
}

internal::NamedAttributes Variant::Attributes() const {
  internal::NamedAttributes attributes;
  for (const std::string_view key : op_->attributes) {
    if (Has(key)) attributes.emplace(key, ParseAttribute(std::string(Text(key))));
  }
  return attributes;
}

}  // namespace lowbit::bench
