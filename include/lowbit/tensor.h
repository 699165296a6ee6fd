// Dense row-major tensors: views of the caller's memory, and a tensor that owns its own.
//
// Like std::span, a view does not keep its data alive. It carries the size of its buffer, so a
// buffer that is too short is an error and never an overrun. Any alignment will do. 4-bit and 6-bit
// elements are packed as docs/formats.md says.
#ifndef LOWBIT_TENSOR_H_
#define LOWBIT_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>

#include "lowbit/dtype.h"
#include "lowbit/scalar.h"
#include "lowbit/shape.h"
#include "lowbit/status.h"

namespace lowbit {
namespace tensor_internal {

template <class Container>
using Element = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>;

template <class T>
using IfElementType = decltype(DTypeOf<std::remove_const_t<T>>::value);

template <class T>
constexpr DType StoredType() {
  constexpr DType kType = DTypeOf<std::remove_const_t<T>>::value;
  static_assert(BitWidth(kType) >= 8, "tensors hold 4-bit and 6-bit types packed: use Pack()");
  return kType;
}

// What views and tensors have in common.
class Description {
 public:
  // False after default construction, which is how an optional tensor is left out.
  bool has_value() const { return has_value_; }
  const TensorSpec& spec() const { return spec_; }
  DType dtype() const { return spec_.dtype; }
  const Shape& shape() const { return spec_.shape; }
  std::int64_t num_elements() const { return has_value_ ? spec_.shape.num_elements() : 0; }
  // The size of the buffer, which in a view may be more than the elements need.
  std::size_t byte_size() const { return byte_size_; }

 protected:
  Description() = default;
  Description(DType dtype, const Shape& shape, std::size_t byte_size)
      : spec_{dtype, shape}, byte_size_(byte_size), has_value_(true) {}

 private:
  TensorSpec spec_;
  std::size_t byte_size_ = 0;
  bool has_value_ = false;
};

}  // namespace tensor_internal

class Tensor;
namespace internal {
// Tensor::Allocate for the library's own use. A failure names the tensor.
Status Allocate(std::string_view name, const TensorSpec& spec, Tensor& tensor);
}  // namespace internal

// Owns 64-byte aligned memory. The calls that allocate return these.
class Tensor : public tensor_internal::Description {
 public:
  Tensor() = default;

  // The contents are unspecified.
  static Result<Tensor> Allocate(const TensorSpec& spec);

  std::uint8_t* data() { return data_.get(); }
  const std::uint8_t* data() const { return data_.get(); }

  // The elements, or null if T is not their type.
  template <class T>
  T* data_as() {
    return dtype() == tensor_internal::StoredType<T>() ? reinterpret_cast<T*>(data()) : nullptr;
  }
  template <class T>
  const T* data_as() const {
    return const_cast<Tensor*>(this)->data_as<T>();
  }

 private:
  friend Status internal::Allocate(std::string_view name, const TensorSpec& spec, Tensor& tensor);

  struct Free {
    void operator()(std::uint8_t* data) const;
  };

  Tensor(const TensorSpec& spec, std::uint8_t* data)
      : Description(spec.dtype, spec.shape, spec.byte_size()), data_(data) {}

  std::unique_ptr<std::uint8_t, Free> data_;
};

// An output. A container without a shape has rank 1.
class MutableTensorView : public tensor_internal::Description {
 public:
  MutableTensorView() = default;

  MutableTensorView(void* data, std::size_t byte_size, DType dtype, const Shape& shape)
      : Description(dtype, shape, byte_size), data_(static_cast<std::uint8_t*>(data)) {}

  template <class Container, class T = tensor_internal::Element<Container>,
            class = tensor_internal::IfElementType<T>>
  MutableTensorView(Container&& elements, const Shape& shape)
      : MutableTensorView(std::data(elements), std::size(elements) * sizeof(T),
                          tensor_internal::StoredType<T>(), shape) {}

  template <class Container, class T = tensor_internal::Element<Container>,
            class = tensor_internal::IfElementType<T>,
            class = decltype(std::declval<Container&>()[0])>
  MutableTensorView(Container& elements) : MutableTensorView(elements, {std::size(elements)}) {}

  MutableTensorView(Tensor& tensor) : Description(tensor), data_(tensor.data()) {}

  std::uint8_t* data() const { return data_; }

 private:
  std::uint8_t* data_ = nullptr;
};

// An input. A container without a shape has rank 1.
class TensorView : public tensor_internal::Description {
 public:
  TensorView() = default;

  TensorView(const void* data, std::size_t byte_size, DType dtype, const Shape& shape)
      : Description(dtype, shape, byte_size), data_(static_cast<const std::uint8_t*>(data)) {}

  template <class Container, class T = tensor_internal::Element<const Container>,
            class = tensor_internal::IfElementType<T>>
  TensorView(const Container& elements, const Shape& shape)
      : TensorView(std::data(elements), std::size(elements) * sizeof(T),
                   tensor_internal::StoredType<T>(), shape) {}

  template <class Container, class T = tensor_internal::Element<const Container>,
            class = tensor_internal::IfElementType<T>,
            class = decltype(std::declval<Container&>()[0])>
  TensorView(const Container& elements) : TensorView(elements, {std::size(elements)}) {}

  // Rank 0. The view keeps a copy, so the value may be a temporary.
  template <class T, class = tensor_internal::IfElementType<T>>
  TensorView(T value)
      : Description(tensor_internal::StoredType<T>(), {}, sizeof(T)), holds_scalar_(true) {
    std::memcpy(scalar_, &value, sizeof(T));
  }

  TensorView(const Tensor& tensor) : Description(tensor), data_(tensor.data()) {}
  TensorView(const MutableTensorView& view) : Description(view), data_(view.data()) {}

  // A temporary would be gone by the next statement.
  template <class T, std::enable_if_t<std::is_same_v<T, Tensor>, int> = 0>
  TensorView& operator=(T&&) = delete;

  const std::uint8_t* data() const { return holds_scalar_ ? scalar_ : data_; }

 private:
  bool holds_scalar_ = false;
  const std::uint8_t* data_ = nullptr;
  std::uint8_t scalar_[sizeof(std::int64_t)] = {};
};

}  // namespace lowbit

#endif  // LOWBIT_TENSOR_H_
