// The table of operators, and running one.
#include <nanobind/stl/variant.h>

#include <vector>

#include "python/bindings.h"
#include "python/workers.h"

namespace lowbit::python {
namespace {

using internal::Operator;
using internal::Parameter;
using internal::ParameterKind;

template <class Items>
nb::tuple TupleOf(const Items& items) {
  nb::list list;
  for (const auto& item : items) list.append(item);
  return nb::tuple(list);
}

nb::list Run(const Operator& op, const nb::dict& inputs, const nb::dict& attributes,
             nb::handle allocate, nb::handle threads, nb::handle reference) {
  const Workers workers(threads, reference);
  const internal::NamedCall call = ToCall(inputs, attributes);
  const std::vector<TensorSpec> specs = ValueOrRaise(op.specs(call));
  nb::list arrays;
  std::vector<MutableTensorView> views;
  views.reserve(specs.size());
  for (const TensorSpec& spec : specs) {
    const NewArray output = Allocate(allocate, spec);
    arrays.append(output.array);
    views.push_back(output.view);
  }
  RaiseIfFailed(WithoutGil([&] { return op.run_into(call, views, workers.context()); }));
  return arrays;
}

void BindParameter(nb::module_& module) {
  nb::enum_<ParameterKind>(module, "Kind")
      .value("TENSOR", ParameterKind::kTensor)
      .value("FLAG", ParameterKind::kFlag)
      .value("INTEGER", ParameterKind::kInteger)
      .value("REAL", ParameterKind::kReal)
      .value("TYPE", ParameterKind::kType)
      .value("MODE", ParameterKind::kMode);
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("kind", &Parameter::kind)
      .def_ro("required", &Parameter::required)
      .def_ro("default", &Parameter::default_value)
      .def_ro("choices", &Parameter::choices);
}

}  // namespace

nb::class_<Operator> BindOperators(nb::module_& module) {
  BindParameter(module);
  nb::dict types;
  for (const auto& [dtype, name] : Names<DType>::kAll) {
    types[nb::cast(name)] = nb::make_tuple(static_cast<int>(dtype), BitWidth(dtype));
  }
  module.attr("TYPES") = types;

  module.def("operator_keys", [] {
    nb::list keys;
    for (const Operator& op : internal::AllOperators()) keys.append(op.key);
    return keys;
  });
  module.def("find_operator",
             [](std::string_view key) { return *ValueOrRaise(internal::FindOperator(key)); });
  return nb::class_<Operator>(module, "Operator")
      .def_ro("key", &Operator::key)
      .def_prop_ro("inputs", [](const Operator& op) { return TupleOf(op.inputs); })
      .def_prop_ro("outputs", [](const Operator& op) { return TupleOf(op.outputs); })
      .def_prop_ro("parameters", [](const Operator& op) { return TupleOf(op.parameters()); })
      .def("run", &Run);
}

}  // namespace lowbit::python
