// Reading a file without copying it, and writing files whole or not at all.
#ifndef LOWBIT_CLI_FILES_H_
#define LOWBIT_CLI_FILES_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lowbit/status.h"

namespace lowbit::cli {

using Bytes = std::span<const std::uint8_t>;

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A failure gets the path in front of its message.
Status InFile(std::string_view path, const Status& status);

// Where a symbolic link leads, even to a file that does not exist yet; any other path as it is.
std::string FollowLinks(const std::string& path);

// A regular file, mapped for reading. Its bytes stay where they are when the object moves, and
// when WriteFiles replaces the file.
class MappedFile {
 public:
  static Result<MappedFile> Open(const std::string& path);

  Bytes bytes() const { return {data_.get(), data_.get_deleter().size}; }

  // Gives back the memory of what has been read so far. It can still be read again.
  void ReleasePages() const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::uint8_t* data) const;
  };

  MappedFile(void* data, std::size_t size) : data_(static_cast<std::uint8_t*>(data), {size}) {}

  std::unique_ptr<std::uint8_t, Unmap> data_;
};

struct FileContents {
  std::string path;
  std::vector<Bytes> pieces;
};

// Writes each file beside its destination, and renames them once all are on the disk. A symbolic
// link is followed, and a file that is replaced keeps its permissions. A pipe or a device cannot
// be replaced, so it is written directly.
Status WriteFiles(std::span<const FileContents> files);

}  // namespace lowbit::cli

#endif  // LOWBIT_CLI_FILES_H_
