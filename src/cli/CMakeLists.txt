find_package(nlohmann_json 3.9 REQUIRED)

# Safetensors and case files, which the tests read too.
add_library(lowbit_cases STATIC case.cc files.cc json.cc safetensors.cc)
target_link_libraries(lowbit_cases
  PUBLIC lowbit::lowbit lowbit_internals PRIVATE nlohmann_json::nlohmann_json)
