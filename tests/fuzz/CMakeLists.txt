# Each *_fuzzer.cc is a libFuzzer target (cmake --preset fuzz). The *_test.cc beside it runs the same
# body on seeded inputs, with any compiler.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE lowbit_cases lowbit_test_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  list(APPEND names ${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${names})
