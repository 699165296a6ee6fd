// Where the conformance vectors are. LOWBIT_VECTORS names another folder of them.
#ifndef LOWBIT_TESTS_CONFORMANCE_VECTOR_FILES_H_
#define LOWBIT_TESTS_CONFORMANCE_VECTOR_FILES_H_

#include <cstdlib>
#include <filesystem>
#include <set>

namespace lowbit::testing {

inline std::set<std::filesystem::path> AllVectors() {
  const char* chosen = std::getenv("LOWBIT_VECTORS");
  const char* folder = chosen != nullptr && *chosen != '\0' ? chosen : LOWBIT_CARRIED_VECTORS;
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".safetensors") files.insert(entry.path());
  }
  return files;
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_CONFORMANCE_VECTOR_FILES_H_
