find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(lowbit_python NOMINSIZE NB_SUPPRESS_WARNINGS
  convert.cc module.cc operators.cc oracle.cc tools.cc workers.cc)
set_target_properties(lowbit_python PROPERTIES OUTPUT_NAME _core)
target_compile_definitions(lowbit_python PRIVATE LOWBIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lowbit_python PRIVATE lowbit_cases)

install(TARGETS lowbit_python LIBRARY DESTINATION lowbit)
