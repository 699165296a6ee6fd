# A parent project may have brought its own.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()
if(NOT TARGET fmt::fmt-header-only)
  find_package(fmt REQUIRED)
endif()
if(NOT TARGET hwy::hwy)
  find_package(hwy REQUIRED)
endif()
find_package(Threads REQUIRED)

# The linker keeps one copy of a function that is not inlined, and a host's std::isnan may have been
# built with -ffast-math: so even Debug inlines. Link-time optimization would mix the library's
# arithmetic with the host's, and move it across a change of floating-point state.
add_compile_options($<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O1> -fno-lto)

# What code that includes the library's private headers is built with. Eigen and fmt get
# namespaces of their own, so that the linker cannot mix them up with a host program's copies.
add_library(lowbit_internals INTERFACE)
target_include_directories(lowbit_internals INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(lowbit_internals INTERFACE
  "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace lowbit_fmt {" "FMT_END_NAMESPACE=}}")
target_link_libraries(lowbit_internals INTERFACE fmt::fmt-header-only)

# Files that hold vector code are compiled once per target; see simd/target.h.
file(GLOB target_sources CONFIGURE_DEPENDS simd/*.cc ops/*/*kernel.cc)
file(GLOB portable_sources CONFIGURE_DEPENDS core/*.cc ops/*/*.cc oracle/*.cc oracle/judges/*.cc)
list(REMOVE_ITEM portable_sources ${target_sources})

add_library(lowbit STATIC ${portable_sources})
add_library(lowbit::lowbit ALIAS lowbit)
target_include_directories(lowbit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(lowbit INTERFACE cxx_std_17)
target_compile_definitions(lowbit PRIVATE Eigen=lowbit_eigen)
target_link_libraries(lowbit PRIVATE
  $<BUILD_INTERFACE:lowbit_internals> $<BUILD_INTERFACE:Eigen3::Eigen> ${CMAKE_THREAD_LIBS_INIT})

function(lowbit_add_target name isa highway_target)
  set(objects lowbit_${name})
  add_library(${objects} OBJECT ${target_sources})
  # Optimized even in Debug: a standard-library function that is not inlined would be emitted with
  # this target's instructions, and could replace the portable copy.
  target_compile_options(${objects} PRIVATE ${ARGN} -O2)
  target_compile_definitions(${objects} PRIVATE
    LOWBIT_TARGET=${name} LOWBIT_TARGET_ISA=${isa} Eigen=lowbit_eigen_${name} NDEBUG
    HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=${highway_target} HWY_DISABLE_PCLMUL_AES
    HWY_IS_DEBUG_BUILD=0)
  # Highway's headers alone: static dispatch needs nothing from its library, once the assertions
  # that a sanitizer would turn on are kept off.
  target_include_directories(${objects} SYSTEM PRIVATE
    $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${objects} PRIVATE lowbit_internals Eigen3::Eigen)
  target_sources(lowbit PRIVATE $<TARGET_OBJECTS:${objects}>)
  set_property(TARGET lowbit APPEND PROPERTY LOWBIT_TARGETS ${name})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw)
  lowbit_add_target(avx2 kAvx2 HWY_AVX2 ${avx2_flags} -mno-avx512f)
  lowbit_add_target(avx512 kAvx512 HWY_AVX3 ${avx512_flags} -mno-avx512vbmi -mno-avx512bf16)
  lowbit_add_target(avx512_bf16 kAvx512Bf16 HWY_AVX3 ${avx512_flags} -mavx512vbmi -mavx512bf16)
  # Editors and clang-tidy get each file once.
  set_target_properties(lowbit_avx2 lowbit_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Highway's NEON functions are declared with AES, although no kernel uses it.
  lowbit_add_target(neon kNeon HWY_NEON -march=armv8-a+crypto)
endif()
