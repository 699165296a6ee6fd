#include "cli/raw_call.h"

#include <charconv>
#include <cstdlib>

namespace lowbit::cli {
namespace {

using internal::Quoted;

std::optional<std::int64_t> ParseInteger(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

internal::AttributeValue ParseValue(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (const auto whole = ParseInteger(text)) return *whole;
  char* end = nullptr;
  const double real = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == '\0') return real;
  return text;
}

// "4x64" or "4,64"; "" has rank 0.
Result<Shape> ParseShape(std::string_view text) {
  Shape shape;
  for (std::size_t begin = 0; !text.empty() && begin <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("x,", begin), text.size());
    const auto dim = ParseInteger(text.substr(begin, end - begin));
    LOWBIT_REQUIRE(dim.has_value(), "the shape is {}; write it as in 4x64", Quoted(text));
    shape.push_back(*dim);
    begin = end + 1;
  }
  return shape;
}

// It is read from the right, so that a path may have colons of its own.
Result<RawDump> ParseDump(std::string_view text) {
  std::vector<std::string_view> fields;
  while (fields.size() < 2) {
    const std::size_t colon = text.find_last_of(":/");
    if (colon == std::string_view::npos || text[colon] == '/') break;
    fields.insert(fields.begin(), text.substr(colon + 1));
    text = text.substr(0, colon);
  }
  RawDump dump = {.path = std::string(text)};
  if (!fields.empty()) {
    const Result<DType> dtype = ParseDType(fields[0]);
    LOWBIT_TRY(dtype.status());
    dump.dtype = *dtype;
  }
  if (fields.size() == 2) {
    const Result<Shape> shape = ParseShape(fields[1]);
    LOWBIT_TRY(shape.status());
    dump.shape = *shape;
  }
  return dump;
}

Status AddWord(const internal::Operator& op, const std::string& word, RawCall& call) {
  const std::size_t equals = word.find('=');
  LOWBIT_REQUIRE(equals != std::string::npos, "{} is not of the form NAME=VALUE", Quoted(word));
  const std::string key = word.substr(0, equals);
  const std::string value = word.substr(equals + 1);
  const bool is_input = key.starts_with("in.");
  bool is_new = false;
  if (is_input || key.starts_with("out.")) {
    LOWBIT_TRY(CheckTensorKey(op, key));
    const Result<RawDump> dump = ParseDump(value);
    LOWBIT_REQUIRE(dump.ok(), "{}: {}", key, dump.status().message());
    is_new = (is_input ? call.inputs : call.outputs).emplace(NameIn(key), *dump).second;
  } else {
    LOWBIT_REQUIRE(std::ranges::count(op.inputs, key) == 0, "{0} is an input: write in.{0}", key);
    is_new = call.attributes.emplace(key, ParseValue(value)).second;
  }
  LOWBIT_REQUIRE(is_new, "{} is given twice", Quoted(key));
  return {};
}

// Without a shape, the tensor has rank 1 and the file's size tells its length.
Status MapDump(const std::string& key, const RawDump& dump, std::vector<MappedFile>& files,
               TensorView& view) {
  LOWBIT_REQUIRE(dump.dtype.has_value(), "{0} has no type: write {0}=FILE:TYPE:SHAPE", key);
  Result<MappedFile> file = MappedFile::Open(dump.path);
  LOWBIT_TRY(InFile(dump.path, file.status()));
  const Bytes bytes = files.emplace_back(*std::move(file)).bytes();
  const TensorSpec spec = dump.SpecOr({.shape = {bytes.size() * 8 / BitWidth(*dump.dtype)}});
  LOWBIT_TRY(internal::CheckSpec(key, spec));
  LOWBIT_REQUIRE(bytes.size() == spec.byte_size(),
                 "{} is {}, which takes {} bytes, but {} has {} bytes", key, spec, spec.byte_size(),
                 Quoted(dump.path), bytes.size());
  view = {bytes.data(), bytes.size(), spec.dtype, spec.shape};
  return {};
}

}  // namespace

bool IsRawCall(std::span<const std::string> words) {
  const auto is_input = [](const std::string& word) {
    return word.starts_with("in.") && word.find('=') != std::string::npos;
  };
  // An input marks a call even if the operator is misspelled.
  return words.size() > 1 && (internal::FindOperator(words[0]).ok() ||
                              (std::ranges::any_of(words, is_input) &&
                               words[0].find_first_of("./") == std::string::npos));
}

Result<RawCall> ParseRawCall(const internal::Operator& op, std::span<const std::string> words) {
  RawCall call;
  for (const std::string& word : words) LOWBIT_TRY(AddWord(op, word, call));
  return call;
}

Result<MappedCall> MappedCall::Open(std::span<const std::string> words) {
  const Result<const internal::Operator*> op = internal::FindOperator(words[0]);
  LOWBIT_TRY(op.status());
  const Result<RawCall> raw = ParseRawCall(**op, words.subspan(1));
  LOWBIT_TRY(raw.status());
  MappedCall call = {.raw = *raw, .mapped = {.op = *op, .call = {.attributes = raw->attributes}}};
  for (const auto& [name, dump] : raw->inputs) {
    LOWBIT_TRY(MapDump("in." + name, dump, call.files, call.mapped.call.inputs[name]));
  }
  return call;
}

Status MappedCall::MapOutputs() {
  const Result<std::vector<TensorSpec>> specs = mapped.op->specs(mapped.call);
  LOWBIT_TRY(specs.status());
  for (std::size_t i = 0; i < specs->size(); ++i) {
    const std::string name(mapped.op->outputs[i]);
    if (!raw.outputs.contains(name)) continue;
    RawDump dump = raw.outputs[name];
    const TensorSpec spec = dump.SpecOr((*specs)[i]);
    dump.dtype = spec.dtype;
    // HANS's byte buffers have whatever capacity the candidate gave them, and the operator's shape
    // does not count elements of another width. The oracle checks the sizes of both.
    const DType expected = (*specs)[i].dtype;
    if (expected != DType::kUint8 && BitWidth(expected) == BitWidth(spec.dtype)) {
      dump.shape = spec.shape;
    }
    LOWBIT_TRY(MapDump("out." + name, dump, files, mapped.outputs[name]));
  }
  return {};
}

}  // namespace lowbit::cli
