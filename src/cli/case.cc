#include "cli/case.h"

#include <cstdlib>

#include "cli/json.h"

namespace lowbit::cli {
namespace {

using internal::AttributeValue;
using internal::Format;
using internal::Join;
using internal::NamedTensors;
using internal::Quoted;

// An absent key is an empty object.
Result<Json> MetadataObject(const Safetensors& file, std::string_view key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) return Json{Json::Object()};
  return ParseJsonObject(Format("the metadata's {}", key), found->second);
}

Status ReadAttributes(const Json::Object& given, internal::NamedAttributes& attributes) {
  for (const auto& [name, json] : given) {
    if (const auto* flag = json.As<bool>()) attributes[name] = *flag;
    if (const auto* whole = json.As<std::int64_t>()) attributes[name] = *whole;
    if (const auto* real = json.As<double>()) attributes[name] = *real;
    if (const auto* text = json.As<std::string>()) {
      const bool is_number = *text == "inf" || *text == "-inf" || *text == "nan";
      attributes[name] = is_number ? std::strtod(text->c_str(), nullptr) : AttributeValue(*text);
    }
    LOWBIT_REQUIRE(attributes.contains(name) || json.is_null(),
                   "the attribute {} must be a number, a name, true or false", Quoted(name));
  }
  return {};
}

// `named` is the tensor's entry in `dtypes`.
Result<TensorView> ViewOf(const std::string& key, const StoredTensor& tensor, const Json& named) {
  const std::optional<DType> stored = FromStoredType(tensor.type);
  LOWBIT_REQUIRE(stored.has_value(), "{} has the type {}, which no operator takes", key,
                 Quoted(tensor.type));
  TensorSpec spec = {*stored, tensor.shape};
  LOWBIT_TRY(internal::CheckSpec(key, spec));
  if (!named.is_null()) {
    const auto* name = named.As<std::string>();
    const Result<DType> dtype = ParseDType(name != nullptr ? *name : Dump(named));
    LOWBIT_REQUIRE(dtype.ok(), "the type of {} in dtypes: {}", key, dtype.status().message());
    LOWBIT_REQUIRE(*dtype == *stored || *stored == DType::kUint8,
                   "{} is stored as {}, but dtypes calls it {}; only U8 can stand for another type",
                   key, tensor.type, *dtype);
    const std::int64_t row_bits = spec.shape.back() * BitWidth(*stored);
    const int bits = BitWidth(*dtype);
    LOWBIT_REQUIRE(spec.shape.rank() == 0 ? row_bits == bits : row_bits % bits == 0,
                   "{} is stored as U8 {}, which makes no whole rows of {}", key, spec.shape,
                   *dtype);
    if (spec.shape.rank() > 0) spec.shape[spec.shape.rank() - 1] = row_bits / bits;
    spec.dtype = *dtype;
  }
  return TensorView(tensor.bytes.data(), tensor.bytes.size(), spec.dtype, spec.shape);
}

NamedTensors& GroupOf(std::string_view key, Case& read) {
  if (key.starts_with("in.")) return read.call.inputs;
  if (key.starts_with("out.")) return read.outputs;
  return key.starts_with("lo.") ? read.lower_bounds : read.upper_bounds;
}

// Types that every safetensors library can load are stored as they are, and the rest as bytes.
void StoreTensors(std::string_view prefix, const NamedTensors& tensors, Json::Object dtypes,
                  Safetensors& file) {
  for (const auto& [name, view] : tensors) {
    const std::string key = Format("{}{}", prefix, name);
    const DType dtype = view.dtype();
    const bool native = BitWidth(dtype) > 8 || dtype == DType::kInt8 || dtype == DType::kUint8;
    StoredTensor& stored = file.tensors[key];
    stored = {std::string(StoredTypeOf(native ? dtype : DType::kUint8)),
              {view.shape().begin(), view.shape().end()},
              {view.data(), view.spec().byte_size()}};
    if (native) continue;
    dtypes.emplace_back(key, Json{std::string(Name(dtype))});
    if (stored.shape.empty()) continue;
    stored.shape.back() = internal::BytesOf(stored.shape.back(), BitWidth(dtype));
  }
  file.metadata["dtypes"] = Dump({std::move(dtypes)});
}

}  // namespace

Result<Case> ReadCase(const Safetensors& file) {
  const auto op_name = file.metadata.find("op");
  LOWBIT_REQUIRE(op_name != file.metadata.end(), "not a case: its metadata has no \"op\"");
  const Result<const internal::Operator*> op = internal::FindOperator(op_name->second);
  LOWBIT_TRY(op.status());
  const Result<Json> attributes = MetadataObject(file, "attrs");
  LOWBIT_TRY(attributes.status());
  const Result<Json> dtypes = MetadataObject(file, "dtypes");
  LOWBIT_TRY(dtypes.status());

  for (const auto& entry : *dtypes->As<Json::Object>())
    LOWBIT_TRY(CheckTensorKey(**op, entry.first));

  Case read = {.op = *op};
  LOWBIT_TRY(ReadAttributes(*attributes->As<Json::Object>(), read.call.attributes));
  for (const auto& [key, tensor] : file.tensors) {
    LOWBIT_TRY(CheckTensorKey(**op, key));
    const Result<TensorView> view = ViewOf(key, tensor, (*dtypes)[key]);
    LOWBIT_TRY(view.status());
    GroupOf(key, read).emplace(NameIn(key), *view);
  }
  return read;
}

Safetensors StoreCall(const internal::Operator& op, const internal::NamedCall& call) {
  Json::Object attributes;
  for (const auto& [name, value] : call.attributes) {
    attributes.emplace_back(name, std::visit([](const auto& held) { return Json{held}; }, value));
  }
  Safetensors file;
  file.metadata["op"] = op.key;
  file.metadata["attrs"] = Dump({std::move(attributes)});
  StoreTensors("in.", call.inputs, {}, file);
  return file;
}

NamedTensors ByName(std::span<const std::string_view> names, std::span<const Tensor> tensors) {
  NamedTensors named;
  for (std::size_t i = 0; i < names.size(); ++i) named.emplace(names[i], tensors[i]);
  return named;
}

Status StoreOutputs(const NamedTensors& outputs, Safetensors& file) {
  const Result<Json> old_dtypes = MetadataObject(file, "dtypes");
  LOWBIT_TRY(old_dtypes.status());
  const auto is_no_input = [](const auto& entry) { return !entry.first.starts_with("in."); };
  Json::Object dtypes = *old_dtypes->As<Json::Object>();
  std::erase_if(dtypes, is_no_input);
  std::erase_if(file.tensors, is_no_input);
  for (const char* key : {"source", "compare", "error"}) file.metadata.erase(key);
  StoreTensors("out.", outputs, std::move(dtypes), file);
  return {};
}

std::string TensorKeys(std::string_view prefix, std::span<const std::string_view> names) {
  return Join(names, [&](std::string_view name) { return Format("{}{}", prefix, name); });
}

Status CheckTensorKey(const internal::Operator& op, std::string_view key) {
  std::span<const std::string_view> names;
  if (key.starts_with("in.")) names = op.inputs;
  if (key.starts_with("out.") || key.starts_with("lo.") || key.starts_with("hi.")) {
    names = op.outputs;
  }
  LOWBIT_REQUIRE(std::ranges::count(names, NameIn(key)) > 0,
                 "{} has no tensor {}; its tensors are {}, {}", op.key, Quoted(key),
                 TensorKeys("in.", op.inputs), TensorKeys("out.", op.outputs));
  return {};
}

Result<DType> ParseDType(std::string_view text) {
  for (const auto& [dtype, name] : Names<DType>::kAll) {
    if (text == name || text == std::to_string(static_cast<int>(dtype))) return dtype;
  }
  return Status(StatusCode::kInvalidArgument, Format("there is no type {}; the types are {}",
                                                     Quoted(text), internal::AllNames<DType>()));
}

}  // namespace lowbit::cli
