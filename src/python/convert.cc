#include "python/convert.h"

#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

#include "core/elements.h"

namespace lowbit::python {
namespace {

using internal::Format;

// The memory of a dense array, in the array's own elements.
struct Memory {
  std::uint8_t* data = nullptr;
  Shape shape = {};
  std::int64_t item_size = 0;
};

// Asks for no format string, which numpy cannot give for the types of ml_dtypes.
Memory MemoryOfBuffer(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_ND) != 0) nb::raise_python_error();
  const Memory memory = {static_cast<std::uint8_t*>(buffer.buf),
                         std::span(buffer.shape, buffer.ndim), buffer.itemsize};
  PyBuffer_Release(&buffer);
  return memory;
}

// Looking a member up by a C string would make a new Python string each time.
nb::handle Interned(const char* name) {
  PyObject* text = PyUnicode_InternFromString(name);
  if (text == nullptr) nb::raise_python_error();
  return text;
}

// DLPack would do, but it takes several microseconds and refuses tensors that track gradients.
std::uint8_t* DataOfTensor(nb::handle tensor) {
  static const nb::handle kDataPtr = Interned("data_ptr");
  void* data = PyLong_AsVoidPtr(tensor.attr(kDataPtr)().ptr());
  if (PyErr_Occurred() != nullptr) nb::raise_python_error();
  return static_cast<std::uint8_t*>(data);
}

Memory MemoryOfTensor(nb::handle tensor) {
  static const nb::handle kShape = Interned("shape");
  static const nb::handle kItemSize = Interned("itemsize");
  Memory memory = {DataOfTensor(tensor)};
  const auto shape = nb::cast<nb::tuple>(tensor.attr(kShape));
  for (const nb::handle dim : shape) memory.shape.push_back(nb::cast<std::int64_t>(dim));
  memory.item_size = nb::cast<std::int64_t>(tensor.attr(kItemSize));
  return memory;
}

// numpy's arrays have the buffer protocol, and torch's tensors do not.
bool IsBuffer(nb::handle array) { return PyObject_CheckBuffer(array.ptr()) != 0; }

// Recounts the last dimension in elements of `spec.dtype`.
Status CountElements(std::string_view name, std::int64_t item_size, TensorSpec& spec) {
  const int bits = BitWidth(spec.dtype);
  if (item_size * 8 == bits) return {};
  LOWBIT_TRY(internal::CheckSpec(name, {DType::kUint8, spec.shape}));
  const std::int64_t row_bytes = spec.shape.back() * item_size;
  LOWBIT_REQUIRE(spec.shape.rank() > 0, "{} has rank 0, so it cannot hold packed {}", name,
                 spec.dtype);
  LOWBIT_REQUIRE(row_bytes * 8 % bits == 0,
                 "{} has rows of {} bytes, which is no whole number of {} elements", name,
                 row_bytes, spec.dtype);
  spec.shape[spec.shape.rank() - 1] = row_bytes * 8 / bits;
  return {};
}

// The last dimension of a packed type counts bytes.
Shape StoredShape(TensorSpec spec) {
  if (const int bits = BitWidth(spec.dtype); bits < 8) {
    spec.shape[spec.shape.rank() - 1] = internal::BytesOf(spec.shape.back(), bits);
  }
  return spec.shape;
}

std::string_view ToText(nb::handle text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (data == nullptr) nb::raise_python_error();
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace

void RaiseIfFailed(const Status& status) {
  if (status.ok()) return;
  const bool no_memory = status.code() == StatusCode::kOutOfMemory;
  PyErr_Format(no_memory ? PyExc_MemoryError : PyExc_ValueError, "%s", status.message().c_str());
  nb::raise_python_error();
}

internal::AttributeValue ToAttribute(std::string_view name, nb::handle value) {
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  if (PyFloat_Check(value.ptr())) return PyFloat_AsDouble(value.ptr());
  if (PyUnicode_Check(value.ptr())) return std::string(ToText(value));
  int overflow = 0;
  const std::int64_t whole = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (PyErr_Occurred() != nullptr) nb::raise_python_error();
  if (overflow != 0) throw nb::value_error(Format("{} does not fit in 64 bits", name).c_str());
  return whole;
}

TensorSpec ToSpec(std::string_view name, nb::handle dtype, const nb::tuple& shape) {
  TensorSpec spec;
  ReadOption("dtype", dtype, spec.dtype);
  for (const nb::handle item : shape) {
    std::int64_t dim = -1;
    ReadOption("a dimension", item, dim);
    spec.shape.push_back(dim);
  }
  RaiseIfFailed(internal::CheckSpec(name, spec));
  return spec;
}

TensorView ToView(std::string_view name, nb::handle operand) {
  const auto pair = nb::cast<nb::tuple>(operand);
  const nb::object array = pair[0];
  const Memory memory = IsBuffer(array) ? MemoryOfBuffer(array) : MemoryOfTensor(array);
  TensorSpec spec = {FromName<DType>(ToText(pair[1])).value(), memory.shape};
  RaiseIfFailed(CountElements(name, memory.item_size, spec));
  return {memory.data, spec.byte_size(), spec.dtype, spec.shape};
}

internal::NamedTensors ToViews(const nb::dict& operands) {
  internal::NamedTensors views;
  for (const auto& [key, operand] : operands) {
    const std::string_view name = ToText(key);
    views.emplace(name, ToView(name, operand));
  }
  return views;
}

internal::NamedCall ToCall(const nb::dict& inputs, const nb::dict& attributes) {
  internal::NamedCall call = {.inputs = ToViews(inputs)};
  for (const auto& [key, value] : attributes) {
    const std::string_view name = ToText(key);
    call.attributes.emplace(name, ToAttribute(name, value));
  }
  return call;
}

nb::tuple ToTuple(const Shape& shape) {
  auto dims = nb::steal<nb::tuple>(PyTuple_New(shape.rank()));
  if (!dims.is_valid()) nb::raise_python_error();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    PyTuple_SET_ITEM(dims.ptr(), axis, nb::int_(shape[axis]).release().ptr());
  }
  return dims;
}

NewArray Allocate(nb::handle allocate, const TensorSpec& spec) {
  // numpy aligns to 16 bytes only, and torch gets cold memory for each call of a loop. From this
  // size on, that costs more than wrapping the library's own memory does.
  constexpr std::size_t kLarge = 1 << 20;
  const nb::object memory =
      spec.byte_size() < kLarge ? nb::none() : Adopt(ValueOrRaise(Tensor::Allocate(spec)));
  nb::object array = allocate(Name(spec.dtype), ToTuple(StoredShape(spec)), memory);
  std::uint8_t* data = IsBuffer(array) ? MemoryOfBuffer(array).data : DataOfTensor(array);
  return {std::move(array), {data, spec.byte_size(), spec.dtype, spec.shape}};
}

nb::object Adopt(Tensor tensor) {
  const Shape stored = StoredShape(tensor.spec());
  std::vector<std::size_t> dims(stored.begin(), stored.end());
  if (BitWidth(tensor.dtype()) > 8) dims = {tensor.byte_size()};
  std::uint8_t* data = tensor.data();
  const nb::capsule owner(new Tensor(std::move(tensor)),
                          [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(data, dims.size(), dims.data(), owner));
}

}  // namespace lowbit::python
