#include "oracle/mismatch_set.h"

#include <bit>

#include "lowbit/codec.h"

namespace lowbit::internal {

MismatchSet::MismatchSet(const TensorSpec& spec)
    : elements_(spec.shape.num_elements()),
      code_mask_(~0U >> (32 - BitWidth(spec.dtype))),
      sign_bit_(FormatOf(spec.dtype).sign_bit()),
      all_zero_signs_(FormatOf(spec.dtype).exponent_bits > 0) {}

void MismatchSet::Add(std::int64_t index, std::uint32_t code, CodeRange expected) {
  if (count_++ == 0) {
    words_.resize(DivideUp(elements_, 64));
    extent_.begin = index;
    common_code_ = code;
  }
  words_[index / 64] |= std::uint64_t{1} << index % 64;
  extent_.end = index + 1;
  if (common_code_ != code) common_code_.reset();
  const auto is_next_to = [&](std::uint32_t other) {
    return ((code - other) & code_mask_) == 1 || ((other - code) & code_mask_) == 1;
  };
  all_neighbours_ = all_neighbours_ && (is_next_to(expected.low) || is_next_to(expected.high));
  all_zero_signs_ = all_zero_signs_ && (code | expected.low | expected.high) == sign_bit_;
}

std::int64_t MismatchSet::Find(std::int64_t index, std::uint64_t inversion) const {
  for (; index < extent_.end; index = (index / 64 + 1) * 64) {
    const std::uint64_t rest = (words_[index / 64] ^ inversion) >> index % 64;
    if (rest != 0) return index + std::countr_zero(rest);
  }
  return extent_.end;
}

std::int64_t MismatchSet::CountIn(Range elements) const {
  std::int64_t count = 0;
  for (std::int64_t i = elements.begin; i < elements.end; ++i) count += Has(i) ? 1 : 0;
  return count;
}

}  // namespace lowbit::internal
