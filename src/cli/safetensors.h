// The safetensors format: an 8-byte length, a JSON header of that length, then the tensors' bytes.
#ifndef LOWBIT_CLI_SAFETENSORS_H_
#define LOWBIT_CLI_SAFETENSORS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/files.h"
#include "lowbit/dtype.h"

namespace lowbit::cli {

inline constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // the format's own limit

struct StoredTensor {
  std::string type;  // the format's name for it: "BF16"
  std::vector<std::int64_t> shape;
  Bytes bytes;  // at any alignment
};

// It owns no tensor data.
struct Safetensors {
  std::map<std::string, StoredTensor, std::less<>> tensors;
  std::map<std::string, std::string, std::less<>> metadata;
};

// Between the format's type names and lowbit's types, where both have the type.
std::optional<DType> FromStoredType(std::string_view type);
std::string_view StoredTypeOf(DType dtype);

// Every tensor of the result lies within `file`, overlaps no other, and has the bytes that its
// shape needs. A type that is newer than this reader is let through, with its size unchecked.
Result<Safetensors> ParseSafetensors(Bytes file);

// The length, the header and the tensors. `header` keeps the bytes of the first two.
std::vector<Bytes> Serialize(const Safetensors& contents, std::string& header);

// Whole or not at all.
Status WriteSafetensors(const Safetensors& contents, const std::string& path);

// A file, and the tensors that point into it.
struct SafetensorsFile {
  static Result<SafetensorsFile> Open(const std::string& path);

  MappedFile mapping;
  Safetensors contents;
};

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_SAFETENSORS_H_
