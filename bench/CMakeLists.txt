find_package(benchmark REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_executable(lowbit_bench
  buffers.cc cases.cc catalog.cc inputs.cc jobs.cc machine.cc main.cc report.cc variant.cc)
set_target_properties(lowbit_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(lowbit_bench
  PRIVATE lowbit::lowbit lowbit_internals benchmark::benchmark nlohmann_json::nlohmann_json)

# `./run peers` builds this against ggml; it is listed so that the linter knows its flags.
add_library(lowbit_ggml_rows OBJECT EXCLUDE_FROM_ALL peers/ggml_rows.cc)

# The peak is that of fused multiply-adds on registers, whatever the kind of build.
set_source_files_properties(machine.cc PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
