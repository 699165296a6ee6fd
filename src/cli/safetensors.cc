#include "cli/safetensors.h"

#include <algorithm>
#include <array>

#include "cli/json.h"
#include "core/elements.h"
#include "core/message.h"

namespace lowbit::cli {
namespace {

using internal::Quoted;

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::string_view kMetadataKey = "__metadata__";

struct StoredType {
  std::string_view name;
  int bits = 0;
  std::optional<DType> dtype = {};
};

constexpr StoredType kStoredTypes[] = {
    {"F32", 32, DType::kFloat32},
    {"F16", 16, DType::kFloat16},
    {"BF16", 16, DType::kBFloat16},
    {"I8", 8, DType::kInt8},
    {"I32", 32, DType::kInt32},
    {"I64", 64, DType::kInt64},
    {"U8", 8, DType::kUint8},
    {"F8_E4M3", 8, DType::kFloat8E4M3FN},
    {"F8_E5M2", 8, DType::kFloat8E5M2},
    {"F8_E8M0", 8, DType::kFloat8E8M0},
    {"F6_E2M3", 6, DType::kFloat6E2M3},
    {"F6_E3M2", 6, DType::kFloat6E3M2},
    {"F4", 4, DType::kFloat4E2M1},
    {"BOOL", 8},
    {"I16", 16},
    {"U16", 16},
    {"U32", 32},
    {"U64", 64},
    {"F64", 64},
    {"C64", 64},
};

StoredType FindStoredType(std::string_view name) {
  const auto* found = std::ranges::find(kStoredTypes, name, &StoredType::name);
  return found == std::end(kStoredTypes) ? StoredType{name} : *found;
}

// What people pass in place of a safetensors file; empty if it is none of these.
std::string_view OtherKindOfFile(std::string_view file) {
  if (file.empty()) return "empty";
  if (file.size() > kLengthBytes && file[kLengthBytes - 1] == '\0' && file[kLengthBytes] == '{') {
    return {};  // the length of a real header may start with any of the bytes below
  }
  constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
      {"version https://git-lfs", "a git-lfs pointer (`git lfs pull` fetches the real file)"},
      {"PK\3\4", "a zip archive, such as torch.save writes"},
      {"GGUF", "a GGUF file"},
      {"\x93NUMPY", "a NumPy array"},
      {"\x1F\x8B", "compressed with gzip"},
      {"<", "a web page"},
      {"{", "JSON, such as the index of a checkpoint's shards"},
  };
  for (const auto& [signature, kind] : kSignatures) {
    if (file.starts_with(signature)) return kind;
  }
  return {};
}

Result<std::string_view> FindHeader(std::string_view file) {
  const std::string_view kind = OtherKindOfFile(file);
  LOWBIT_REQUIRE_ELSE(kDamagedData, kind.empty(), "not a safetensors file: it is {}", kind);
  LOWBIT_REQUIRE_ELSE(kDamagedData, file.size() >= kLengthBytes,
                      "truncated, or not a safetensors file: it has only {} bytes", file.size());
  const auto length = internal::ReadAs<std::uint64_t>(AsBytes(file).data(), 0);
  LOWBIT_REQUIRE_ELSE(kDamagedData, length <= kMaxHeaderBytes,
                      "not a safetensors file: it claims a header of {} bytes; the limit is {}",
                      length, kMaxHeaderBytes);
  LOWBIT_REQUIRE_ELSE(kDamagedData, length <= file.size() - kLengthBytes,
                      "truncated: the header ends at byte {}, but the file has {}",
                      kLengthBytes + length, file.size());
  return file.substr(kLengthBytes, length);
}

// Nothing unless `json` is a list of integers that are not negative.
std::optional<std::vector<std::int64_t>> AsSizes(const Json& json) {
  const auto* array = json.As<Json::Array>();
  if (array == nullptr) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const Json& item : *array) {
    const auto* size = item.As<std::int64_t>();
    if (size == nullptr || *size < 0) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

Status CheckSize(const std::string& name, const StoredTensor& tensor) {
  std::int64_t bits = FindStoredType(tensor.type).bits;
  if (bits == 0) return {};
  // As in Shape, a dimension of 0 does not excuse the others.
  for (const std::int64_t dim : tensor.shape) {
    LOWBIT_REQUIRE_ELSE(kDamagedData, dim == 0 || !__builtin_mul_overflow(bits, dim, &bits),
                        "the tensor {} has a shape whose size overflows", Quoted(name));
  }
  if (std::ranges::count(tensor.shape, 0) > 0) bits = 0;
  LOWBIT_REQUIRE_ELSE(kDamagedData, std::cmp_equal(bits, tensor.bytes.size() * 8),
                      "the type and shape of the tensor {} take {} bytes, but its offsets span {}",
                      Quoted(name), static_cast<double>(bits) / 8, tensor.bytes.size());
  return {};
}

Status ReadTensor(const std::string& name, const Json& entry, Bytes data, StoredTensor& tensor) {
  const auto* type = entry["dtype"].As<std::string>();
  LOWBIT_REQUIRE_ELSE(kDamagedData, type != nullptr, "the tensor {} has no dtype", Quoted(name));
  auto shape = AsSizes(entry["shape"]);
  LOWBIT_REQUIRE_ELSE(kDamagedData, shape.has_value(),
                      "the tensor {} has the shape {}; it must be a list of sizes", Quoted(name),
                      Quoted(Dump(entry["shape"])));
  const auto offsets = AsSizes(entry["data_offsets"]);
  LOWBIT_REQUIRE_ELSE(kDamagedData,
                      offsets && offsets->size() == 2 && offsets->front() <= offsets->back(),
                      "the tensor {} has the data_offsets {}; they must be a start and an end",
                      Quoted(name), Quoted(Dump(entry["data_offsets"])));
  const std::size_t begin = offsets->front();
  const std::size_t end = offsets->back();
  LOWBIT_REQUIRE_ELSE(kDamagedData, end <= data.size(),
                      "truncated: the tensor {} ends at byte {} of the data, which has {}",
                      Quoted(name), end, data.size());
  tensor = {*type, *std::move(shape), data.subspan(begin, end - begin)};
  return CheckSize(name, tensor);
}

Status ReadMetadata(const Json& json, Safetensors& contents) {
  if (json.is_null()) return {};
  const auto* members = json.As<Json::Object>();
  LOWBIT_REQUIRE_ELSE(kDamagedData, members != nullptr, "{} must be an object", kMetadataKey);
  for (const auto& [key, value] : *members) {
    const auto* text = value.As<std::string>();
    LOWBIT_REQUIRE_ELSE(kDamagedData, text != nullptr, "the metadata's {} must be a string",
                        Quoted(key));
    contents.metadata[key] = *text;
  }
  return {};
}

using NamedTensor = std::pair<const std::string, StoredTensor>;

template <class Key>
std::vector<const NamedTensor*> SortedBy(const Safetensors& contents, Key key) {
  std::vector<const NamedTensor*> sorted;
  for (const NamedTensor& tensor : contents.tensors) sorted.push_back(&tensor);
  std::ranges::sort(sorted, {}, [&](const NamedTensor* each) {
    return std::pair(key(each->second), std::string_view{each->first});
  });
  return sorted;
}

Status CheckDisjoint(const Safetensors& contents) {
  const NamedTensor* previous = nullptr;
  for (const auto* next : SortedBy(contents, [](const auto& each) { return each.bytes.data(); })) {
    if (next->second.bytes.empty()) continue;
    LOWBIT_REQUIRE_ELSE(kDamagedData,
                        previous == nullptr || std::to_address(previous->second.bytes.end()) <=
                                                   next->second.bytes.data(),
                        "the tensors {} and {} overlap", Quoted(previous->first),
                        Quoted(next->first));
    previous = next;
  }
  return {};
}

}  // namespace

std::optional<DType> FromStoredType(std::string_view type) { return FindStoredType(type).dtype; }

std::string_view StoredTypeOf(DType dtype) {
  const auto* found = std::ranges::find(kStoredTypes, dtype, &StoredType::dtype);
  return found == std::end(kStoredTypes) ? std::string_view() : found->name;
}

Result<Safetensors> ParseSafetensors(Bytes file) {
  const Result<std::string_view> text = FindHeader(AsText(file));
  LOWBIT_TRY(text.status());
  const Result<Json> header = ParseJsonObject("the header", *text);
  LOWBIT_TRY(header.status());

  const Bytes data = file.subspan(kLengthBytes + text->size());
  Safetensors contents;
  for (const auto& [name, entry] : *header->As<Json::Object>()) {
    LOWBIT_TRY(name == kMetadataKey ? ReadMetadata(entry, contents)
                                    : ReadTensor(name, entry, data, contents.tensors[name]));
  }
  LOWBIT_TRY(CheckDisjoint(contents));
  return contents;
}

std::vector<Bytes> Serialize(const Safetensors& contents, std::string& header) {
  Json::Object metadata;
  for (const auto& [key, text] : contents.metadata) metadata.emplace_back(key, Json{text});
  Json::Object entries;
  entries.emplace_back(kMetadataKey, Json{std::move(metadata)});

  // The widest types go first, which aligns every tensor without a gap.
  const auto width = [](const StoredTensor& tensor) { return -FindStoredType(tensor.type).bits; };
  std::vector<Bytes> pieces(1);
  std::int64_t offset = 0;
  for (const NamedTensor* named : SortedBy(contents, width)) {
    const auto& [name, tensor] = *named;
    const std::int64_t end = offset + std::ssize(tensor.bytes);
    entries.emplace_back(name,
                         Json{Json::Object{{"dtype", {tensor.type}},
                                           {"shape", ArrayOf(tensor.shape)},
                                           {"data_offsets", ArrayOf(std::array{offset, end})}}});
    pieces.push_back(tensor.bytes);
    offset = end;
  }

  header = std::string(kLengthBytes, '\0') + Dump({std::move(entries)});
  header.resize(internal::RoundUp(std::ssize(header), kLengthBytes), ' ');
  internal::WriteAs<std::uint64_t>(reinterpret_cast<std::uint8_t*>(header.data()), 0,
                                   header.size() - kLengthBytes);
  pieces.front() = AsBytes(header);
  return pieces;
}

Status WriteSafetensors(const Safetensors& contents, const std::string& path) {
  std::string header;
  const FileContents file = {path, Serialize(contents, header)};
  return WriteFiles({&file, 1});
}

Result<SafetensorsFile> SafetensorsFile::Open(const std::string& path) {
  Result<MappedFile> mapping = MappedFile::Open(path);
  LOWBIT_TRY(mapping.status());
  Result<Safetensors> contents = ParseSafetensors(mapping->bytes());
  LOWBIT_TRY(contents.status());
  return SafetensorsFile{*std::move(mapping), *std::move(contents)};
}

}  // namespace lowbit::cli
