# A project that uses lowbit. routes.sh copies it out of the checkout and builds it by each route.
cmake_minimum_required(VERSION 3.21)
project(consumer VERSION 1.0 LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
include(FetchContent)
include(side_effects.cmake)

if(OWN_LIBRARIES)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(fmt REQUIRED)
  message(NOTICE "The consumer has its own Eigen ${Eigen3_VERSION} and fmt ${fmt_VERSION}")
endif()

describe_settings(before)
if(CHECKOUT)
  add_subdirectory(${CHECKOUT} lowbit)
elseif(REPOSITORY)
  FetchContent_Declare(lowbit GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(lowbit)
else()
  find_package(lowbit 0.1 REQUIRED)
endif()
require_no_side_effects("${before}")

# Static or shared, as BUILD_SHARED_LIBS says. Warnings in lowbit's headers are not hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_library(engine engine.cc)
target_link_libraries(engine PRIVATE lowbit::lowbit)
target_compile_options(engine PRIVATE
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast -Werror)

foreach(header ${HEADERS})  # each must compile alone
  file(CONFIGURE OUTPUT ${header}.cc CONTENT "#include <lowbit/${header}>\n")
  target_sources(engine PRIVATE ${PROJECT_BINARY_DIR}/${header}.cc)
endforeach()

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE engine)

if(OWN_LIBRARIES)
  target_sources(consumer PRIVATE own_libraries.cc)
  set_source_files_properties(own_libraries.cc PROPERTIES COMPILE_OPTIONS -march=native)
  target_link_libraries(consumer PRIVATE Eigen3::Eigen fmt::fmt-header-only)
endif()
