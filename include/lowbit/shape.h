// Logical shapes: every dimension counts elements, never bytes.
#ifndef LOWBIT_SHAPE_H_
#define LOWBIT_SHAPE_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "lowbit/dtype.h"

namespace lowbit {

// The most elements that a tensor may have. Dimensions of 0 count as 1 here.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 38;

// Stored inline. Any list of integers makes a Shape; the call that gets it refuses a bad one.
class Shape {
 public:
  static constexpr int kMaxRank = 8;

  constexpr Shape() = default;  // rank 0: one element

  template <class... Ints, std::enable_if_t<(std::is_integral_v<Ints> && ...), int> = 0>
  constexpr Shape(Ints... dims) {
    (push_back(static_cast<std::int64_t>(dims)), ...);
  }

  // From a container of integers, such as another library's shape.
  template <class Dims, class Int = decltype(+*std::begin(std::declval<const Dims&>())),
            std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  constexpr Shape(const Dims& dims) {
    for (const auto dim : dims) push_back(static_cast<std::int64_t>(dim));
  }

  // Dimensions past kMaxRank are counted by rank(), so that they can be refused, but not kept.
  constexpr void push_back(std::int64_t dim) {
    if (rank_ < kMaxRank) dims_[rank_] = dim;
    ++rank_;
  }

  constexpr int rank() const { return rank_; }
  constexpr std::int64_t operator[](int axis) const { return dims_[axis]; }
  constexpr std::int64_t& operator[](int axis) { return dims_[axis]; }
  constexpr const std::int64_t* begin() const { return dims_; }
  constexpr const std::int64_t* end() const {
    return dims_ + (rank_ < kMaxRank ? rank_ : kMaxRank);
  }
  // The last dimension; 1 for rank 0.
  constexpr std::int64_t back() const { return rank_ == 0 ? 1 : end()[-1]; }

  // -1 if the rank is above kMaxRank, a dimension is negative or kMaxElements is exceeded.
  constexpr std::int64_t num_elements() const {
    std::int64_t product = 1;
    bool empty = false;
    for (const std::int64_t dim : *this) {
      empty = empty || dim == 0;
      if (dim == 0) continue;
      if (dim < 0 || __builtin_mul_overflow(product, dim, &product)) return -1;
    }
    if (rank_ > kMaxRank || product > kMaxElements) return -1;
    return empty ? 0 : product;
  }

  friend constexpr bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (int i = 0; i < a.rank_ && i < kMaxRank; ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }
  friend constexpr bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  std::int64_t dims_[kMaxRank] = {};
  int rank_ = 0;
};

// What a tensor is, without its data. The queries of the operators return these.
struct TensorSpec {
  DType dtype = DType::kUint8;
  Shape shape = {};

  // The packed size; 0 for a shape that is refused.
  constexpr std::size_t byte_size() const {
    const std::int64_t count = shape.num_elements();
    return count < 0 ? 0 : static_cast<std::size_t>(count * BitWidth(dtype) / 8);
  }

  friend constexpr bool operator==(const TensorSpec& a, const TensorSpec& b) {
    return a.dtype == b.dtype && a.shape == b.shape;
  }
  friend constexpr bool operator!=(const TensorSpec& a, const TensorSpec& b) { return !(a == b); }
};

}  // namespace lowbit

#endif  // LOWBIT_SHAPE_H_
