add_executable(conformance_tests compare.cc vectors_test.cc)
target_link_libraries(conformance_tests PRIVATE lowbit_cases lowbit_test_support GTest::gmock_main)

# One process for all cases: there are thousands, and each takes less time than a process does.
add_test(NAME conformance COMMAND conformance_tests --gtest_brief=1)
