// The parts of lowbit._core, the private module under the package. _core.pyi describes it.
#ifndef LOWBIT_PYTHON_BINDINGS_H_
#define LOWBIT_PYTHON_BINDINGS_H_

#include "oracle/operator_table.h"
#include "python/convert.h"

namespace lowbit::python {

nb::class_<internal::Operator> BindOperators(nb::module_& module);
void BindOracle(nb::module_& module, nb::class_<internal::Operator>& operators);
void BindTools(nb::module_& module);

}  // namespace lowbit::python

#endif  // LOWBIT_PYTHON_BINDINGS_H_
