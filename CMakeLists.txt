cmake_minimum_required(VERSION 3.21)
project(lowbit VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Huawei Ascend's low-precision operators, on the CPU")

option(LOWBIT_BUILD_COMMAND "Build the lowbit command" ${PROJECT_IS_TOP_LEVEL})
option(LOWBIT_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(LOWBIT_BUILD_PYTHON "Build the Python module; pyproject.toml sets this" OFF)
option(LOWBIT_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(LOWBIT_BUILD_FUZZERS "Build the libFuzzer targets; see the fuzz preset" OFF)
option(LOWBIT_INSTALL "Add the rules that install and package lowbit" ${PROJECT_IS_TOP_LEVEL})
option(LOWBIT_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# These hold for this folder and those below it, never for a parent project.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD OFF)
# They come after a parent's flags, whose fast or fused arithmetic would change the bytes.
add_compile_options(-fno-fast-math -ffp-contract=off -fexceptions -Wall -Wextra
                    $<$<BOOL:${LOWBIT_WARNINGS_AS_ERRORS}>:-Werror>)
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-w)  # a parent's choice of warnings and its -Werror are for its own code
endif()

add_subdirectory(src)

if(LOWBIT_BUILD_COMMAND OR LOWBIT_BUILD_TESTS OR LOWBIT_BUILD_PYTHON)
  add_subdirectory(src/cli)
endif()

if(LOWBIT_BUILD_PYTHON)
  add_subdirectory(src/python)
endif()

if(LOWBIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(LOWBIT_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  install(TARGETS lowbit EXPORT lowbit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/lowbit)
  if(LOWBIT_BUILD_COMMAND)
    install(TARGETS lowbit_command)
  endif()

  # The archive needs no other package, so the exported target is the whole configuration.
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lowbit)
  install(EXPORT lowbit NAMESPACE lowbit:: FILE lowbitConfig.cmake DESTINATION ${package_folder})
  write_basic_package_version_file(lowbitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/lowbitConfigVersion.cmake DESTINATION ${package_folder})

  if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    include(CPack)
  endif()
endif()

if(LOWBIT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
