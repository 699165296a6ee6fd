// Between packed 4-bit or 6-bit tensors and a byte per element, as ml_dtypes stores them.
#ifndef LOWBIT_PACKING_H_
#define LOWBIT_PACKING_H_

#include <iterator>
#include <type_traits>

#include "lowbit/context.h"
#include "lowbit/scalar.h"
#include "lowbit/status.h"
#include "lowbit/tensor.h"

namespace lowbit {

// `codes` is uint8, with the code of an element of `dtype` in the low bits of each byte.
Result<Tensor> Pack(const TensorView& codes, DType dtype, const Context& context = {});

// From a container of Int4, Float4E2M1, Float4E1M2, Float6E2M3 or Float6E3M2.
template <class Container, class T = tensor_internal::Element<const Container>>
Result<Tensor> Pack(const Container& values, const Shape& shape, const Context& context = {}) {
  return Pack({std::data(values), std::size(values), DType::kUint8, shape},
              DTypeOf<std::remove_const_t<T>>::value, context);
}

// The inverse: a uint8 tensor of the same logical shape.
Result<Tensor> Unpack(const TensorView& packed, const Context& context = {});

}  // namespace lowbit

#endif  // LOWBIT_PACKING_H_
