// The case fuzzer's body over seeded damage to the small conformance vectors.
#include "fuzz/case_fuzz.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <set>

#include "core/elements.h"

namespace lowbit::testing {
namespace {

namespace fs = std::filesystem;

// Mostly edits that leave the header valid JSON, so that the checks behind the parser see them.
std::string Damaged(const std::string& file, std::mt19937& random) {
  const auto length = internal::ReadAs<std::uint64_t>(cli::AsBytes(file).data(), 0);
  std::string header = file.substr(8, length);
  const std::string numbers[] = {"0", "1", "2", "-1", "64", "1e9", "4294967296", "null", "[]"};
  const std::size_t at = random() % length;
  const std::size_t digits = header.find_first_of("0123456789", at);
  switch (random() % 4) {
    case 0: return file.substr(0, random() % file.size());
    case 1: header[at] = static_cast<char>(random()); break;
    default:
      if (digits == std::string::npos) break;
      header.replace(digits, header.find_first_not_of("0123456789", digits) - digits,
                     numbers[random() % std::size(numbers)]);
  }
  const std::uint64_t new_length = header.size();
  return std::string(reinterpret_cast<const char*>(&new_length), 8) + header +
         file.substr(8 + length);
}

TEST(CaseFuzz, DamagedVectorsAreComputedOrRefused) {
  std::set<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(LOWBIT_CARRIED_VECTORS)) {
    if (entry.path().extension() == ".safetensors" && entry.file_size() < 20'000) {
      paths.insert(entry.path());
    }
  }
  ASSERT_FALSE(paths.empty());
  for (const fs::path& path : paths) {
    const std::string file(cli::AsText(cli::MappedFile::Open(path)->bytes()));
    for (unsigned seed = 0; seed < 60; ++seed) {
      std::mt19937 random(seed + file.size());
      ASSERT_EQ(FuzzCase(cli::AsBytes(Damaged(file, random))), "") << path << ", seed " << seed;
    }
  }
}

}  // namespace
}  // namespace lowbit::testing
