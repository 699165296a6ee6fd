// The plain data that plans hand to kernels and references, and the index arithmetic on it.
#ifndef LOWBIT_CORE_BUFFER_H_
#define LOWBIT_CORE_BUFFER_H_

#include <cstdint>

#include "lowbit/tensor.h"

namespace lowbit::internal {

// The items [begin, end) that one task works on.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

// The elements of a checked input, without its shape. An absent input has none.
struct Elements {
  const std::uint8_t* data = nullptr;
  DType dtype = DType::kFloat32;
  std::int64_t count = 0;
};

inline Elements ElementsOf(const TensorView& view) {
  return {view.data(), view.dtype(), view.num_elements()};
}

// How values become the elements of an output: the arguments of Encode.
struct Encoding {
  DType dtype = DType::kFloat32;
  RoundMode mode = RoundMode::kRint;
  bool saturate = false;
  DType source = DType::kFloat32;
};

constexpr std::int64_t DivideUp(std::int64_t value, std::int64_t unit) {
  return value == 0 ? 0 : (value - 1) / unit + 1;
}

constexpr std::int64_t RoundUp(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// The bytes that `count` packed elements take; the count fills whole bytes.
constexpr std::int64_t BytesOf(std::int64_t count, int bits) { return (count * bits) >> 3; }

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_BUFFER_H_
