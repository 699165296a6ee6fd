find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(lowbit_test_support STATIC ${support_sources})
target_include_directories(lowbit_test_support PUBLIC .)
target_link_libraries(lowbit_test_support PUBLIC lowbit::lowbit lowbit_internals GTest::gmock)

# Tests spend their time in the library, so their own code is compiled for a quick build.
add_compile_options(-O1)
add_compile_definitions(LOWBIT_CARRIED_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors")

# The *_test.cc files of a folder make one program, which links any further arguments.
function(lowbit_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE lowbit_test_support GTest::gmock_main ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

lowbit_add_tests(core)
lowbit_add_tests(ops)
add_subdirectory(conformance)
add_subdirectory(embedding)

lowbit_add_tests(oracle lowbit_cases)
target_sources(oracle_tests PRIVATE oracle/foreign_flat_quant.cc oracle/foreign_kernels.cc
  oracle/foreign_swiglu.cc oracle/random_calls.cc oracle/wrong_kernels.cc)
target_compile_definitions(oracle_tests PRIVATE LOWBIT_DOCS="${PROJECT_SOURCE_DIR}/docs")

lowbit_add_tests(fuzz lowbit_cases)
if(LOWBIT_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

if(LOWBIT_BUILD_COMMAND)
  lowbit_add_tests(cli lowbit_cases)
  target_sources(cli_tests PRIVATE cli/command.cc)
  target_compile_definitions(cli_tests PRIVATE LOWBIT_RUN_SCRIPT="${PROJECT_SOURCE_DIR}/run"
    LOWBIT_COMMAND_FOLDER="$<TARGET_FILE_DIR:lowbit_command>")
  add_dependencies(cli_tests lowbit_command)
endif()

add_executable(quantize_weights ${PROJECT_SOURCE_DIR}/docs/examples/quantize_weights.cc)
target_link_libraries(quantize_weights PRIVATE lowbit::lowbit)
add_test(NAME example COMMAND quantize_weights)
set_tests_properties(example PROPERTIES
  PASS_REGULAR_EXPRESSION "1048576 bytes became 139264; the largest error is 0.0039")
