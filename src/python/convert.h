// Between Python's objects and the library's.
#ifndef LOWBIT_PYTHON_CONVERT_H_
#define LOWBIT_PYTHON_CONVERT_H_

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <string_view>
#include <utility>

#include "core/named_call.h"

namespace lowbit::python {

namespace nb = nanobind;

// A failure is a ValueError, or a MemoryError.
void RaiseIfFailed(const Status& status);

template <class T>
T ValueOrRaise(Result<T> result) {
  RaiseIfFailed(result.status());
  return std::move(result).value();
}

template <class Body>
auto WithoutGil(const Body& body) {
  const nb::gil_scoped_release released;
  return body();
}

// From a bool, an int, a float or a str.
internal::AttributeValue ToAttribute(std::string_view name, nb::handle value);

// Reads an option as an operator would read an attribute of that type. None keeps the default.
template <class T>
void ReadOption(std::string_view name, nb::handle value, T& target) {
  if (!value.is_none()) RaiseIfFailed(internal::Assign(name, ToAttribute(name, value), target));
}

// From a type's name and a tuple of ints.
TensorSpec ToSpec(std::string_view name, nb::handle dtype, const nb::tuple& shape);

// An operand is a pair: a dense array or tensor, and the name of the type that its bytes hold.
// The view is valid while the operand lives.
TensorView ToView(std::string_view name, nb::handle operand);
internal::NamedTensors ToViews(const nb::dict& operands);

internal::NamedCall ToCall(const nb::dict& inputs, const nb::dict& attributes);

nb::tuple ToTuple(const Shape& shape);

struct NewArray {
  nb::object array;
  MutableTensorView view;
};

// Has the caller's array library make an output, through `allocate(type name, stored shape,
// memory)`. The memory is None, or a uint8 array to use.
NewArray Allocate(nb::handle allocate, const TensorSpec& spec);

// A uint8 numpy array that takes over the memory of a tensor; flat if the type has several bytes.
nb::object Adopt(Tensor tensor);

}  // namespace lowbit::python

#endif  // LOWBIT_PYTHON_CONVERT_H_
