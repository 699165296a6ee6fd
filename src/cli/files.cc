#include "cli/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <list>
#include <random>
#include <system_error>
#include <tuple>

#include "core/message.h"

namespace lowbit::cli {
namespace {

namespace fs = std::filesystem;
using internal::Format;
using internal::Quoted;

std::string LastError() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

// Puts off Ctrl-C and its like, which would leave a temporary file behind.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&interrupts, number);
    pthread_sigmask(SIG_BLOCK, &interrupts, &previous_);
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_;
};

Status RequireWritten(bool succeeded, const std::string& path) {
  if (succeeded) return {};
  const std::string cause = LastError();
  return {StatusCode::kInvalidArgument, Format("cannot write {}: {}", Quoted(path), cause)};
}

Status WritePieces(const Descriptor& target, const FileContents& file) {
  for (Bytes rest : file.pieces) {
    while (!rest.empty()) {
      const ssize_t written = write(target.number(), rest.data(), rest.size());
      LOWBIT_TRY(RequireWritten(written > 0 || errno == EINTR, file.path));
      if (written > 0) rest = rest.subspan(written);
    }
  }
  return {};
}

// The next contents of a file, under a temporary name until Commit.
class Replacement {
 public:
  explicit Replacement(const FileContents& file)
      : file_(file), destination_(FollowLinks(file.path)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  Status Write() {
    struct stat old = {};
    const bool exists = stat(destination_.c_str(), &old) == 0;
    LOWBIT_TRY(Require(exists ? access(destination_.c_str(), W_OK) == 0 : errno == ENOENT));

    const fs::path name =
        destination_.parent_path() / Format(".lowbit-{:08x}.tmp", std::random_device()());
    const Descriptor target(
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
    LOWBIT_TRY(Require(target.is_open()));
    temporary_ = name;
    if (exists) {
      // Only root may give a file away, and some file systems have no permissions at all.
      std::ignore = fchown(target.number(), geteuid() == 0 ? old.st_uid : -1, old.st_gid);
      std::ignore = fchmod(target.number(), old.st_mode & 0777);
    }
    LOWBIT_TRY(WritePieces(target, file_));
    return Require(fsync(target.number()) == 0);  // a full disk may only show here
  }

  Status Commit() {
    LOWBIT_TRY(Require(std::rename(temporary_.c_str(), destination_.c_str()) == 0));
    temporary_.clear();
    return {};
  }

 private:
  Status Require(bool succeeded) const { return RequireWritten(succeeded, file_.path); }

  const FileContents& file_;
  fs::path destination_;
  fs::path temporary_;
};

}  // namespace

Status InFile(std::string_view path, const Status& status) {
  if (status.ok()) return status;
  return {status.code(), Format("{}: {}", Quoted(path), status.message())};
}

std::string FollowLinks(const std::string& path) {
  constexpr int kMostLinks = 40;
  fs::path followed = path;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(followed, no_link);
    if (no_link) break;
    followed = followed.parent_path() / target;
  }
  return followed;
}

Result<MappedFile> MappedFile::Open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat facts = {};
  LOWBIT_REQUIRE(file.is_open() && fstat(file.number(), &facts) == 0, "cannot be read: {}",
                 LastError());
  LOWBIT_REQUIRE(S_ISREG(facts.st_mode), "is a {}, not a file",
                 S_ISDIR(facts.st_mode) ? "directory" : "pipe or a device");
  const auto size = static_cast<std::size_t>(facts.st_size);
  if (size == 0) return MappedFile(nullptr, 0);
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  LOWBIT_REQUIRE(data != MAP_FAILED,  // NOLINT(performance-no-int-to-ptr)
                 "its {} bytes cannot be mapped: {}", size, LastError());
  return MappedFile(data, size);
}

void MappedFile::ReleasePages() const { madvise(data_.get(), bytes().size(), MADV_DONTNEED); }

void MappedFile::Unmap::operator()(std::uint8_t* data) const { munmap(data, size); }

Status WriteFiles(std::span<const FileContents> files) {
  std::vector<const FileContents*> regular;
  for (const FileContents& file : files) {
    struct stat facts = {};
    if (stat(file.path.c_str(), &facts) != 0 || S_ISREG(facts.st_mode)) {
      regular.push_back(&file);
      continue;
    }
    const Descriptor stream(open(file.path.c_str(), O_WRONLY | O_CLOEXEC));
    LOWBIT_TRY(RequireWritten(stream.is_open(), file.path));
    LOWBIT_TRY(WritePieces(stream, file));
  }
  const DeferredInterrupts deferred;
  std::list<Replacement> replacements;
  for (const FileContents* file : regular) LOWBIT_TRY(replacements.emplace_back(*file).Write());
  for (Replacement& replacement : replacements) LOWBIT_TRY(replacement.Commit());
  return {};
}

}  // namespace lowbit::cli
