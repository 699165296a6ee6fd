find_package(nlohmann_json 3.9 REQUIRED)

# Safetensors and case files, which the tests read too.
add_library(lowbit_cases STATIC case.cc files.cc json.cc safetensors.cc)
target_link_libraries(lowbit_cases
  PUBLIC lowbit::lowbit lowbit_internals PRIVATE nlohmann_json::nlohmann_json)

if(LOWBIT_BUILD_COMMAND)
  find_package(CLI11 2.1 REQUIRED)
  find_package(Eigen3 REQUIRED NO_MODULE)
  file(GLOB report_sources CONFIGURE_DEPENDS report/*.cc)
  add_executable(lowbit_command check.cc main.cc raw_call.cc run.cc verdict_json.cc
                 ${report_sources})
  set_target_properties(lowbit_command PROPERTIES
    OUTPUT_NAME lowbit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(lowbit_command PRIVATE lowbit_cases CLI11::CLI11 Eigen3::Eigen)
  # Parsing a command line takes no time, but optimizing CLI11 does.
  set_source_files_properties(main.cc PROPERTIES
    COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS LOWBIT_VERSION="${PROJECT_VERSION}")
endif()
