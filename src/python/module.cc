#include "python/bindings.h"

NB_MODULE(_core, module) {
  namespace python = lowbit::python;
  module.attr("VERSION") = LOWBIT_VERSION;
  auto operators = python::BindOperators(module);
  python::BindOracle(module, operators);
  python::BindTools(module);
}
