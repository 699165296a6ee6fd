add_library(lowbit_samples STATIC samples.cc)
target_link_libraries(lowbit_samples PUBLIC lowbit_test_support)

function(lowbit_add_sample_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE lowbit_samples GTest::gmock_main)
endfunction()

lowbit_add_sample_program(embedding_tests
  claims_test.cc digest_test.cc float_state_test.cc threads_test.cc)
gtest_discover_tests(embedding_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")  # whose operator new cannot be replaced
  lowbit_add_sample_program(allocation_tests allocation_test.cc heap.cc)
  gtest_discover_tests(allocation_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endif()

lowbit_add_sample_program(first_calls first_calls.cc)
add_test(NAME first_calls COMMAND first_calls)

# A sanitizer reserves terabytes, and adds symbols and initializers of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  get_target_property(targets lowbit LOWBIT_TARGETS)
  foreach(target ${targets})
    list(APPEND objects "${target}=$<JOIN:$<TARGET_OBJECTS:lowbit_${target}>,:>")
  endforeach()
  add_test(NAME symbols
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh ${CMAKE_NM} $<TARGET_FILE:lowbit> ${objects})
  if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME claims_in_1_gb
      COMMAND prlimit --as=1000000000 $<TARGET_FILE:embedding_tests> --gtest_filter=Claims.*)
  endif()
endif()

# For ./run large.
lowbit_add_sample_program(large_tests EXCLUDE_FROM_ALL large_test.cc)
lowbit_add_sample_program(growth EXCLUDE_FROM_ALL growth.cc heap.cc)

# routes.sh builds the consumer as a project of its own; this tells clang-tidy how to read it.
find_package(Eigen3 REQUIRED NO_MODULE)
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL
  consumer/engine.cc consumer/main.cc consumer/own_libraries.cc)
target_link_libraries(consumer_sources PRIVATE lowbit::lowbit Eigen3::Eigen)
