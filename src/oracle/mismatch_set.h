// Which elements of an output are wrong, and what their codes have in common.
#ifndef LOWBIT_ORACLE_MISMATCH_SET_H_
#define LOWBIT_ORACLE_MISMATCH_SET_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/buffer.h"
#include "core/interval.h"

namespace lowbit::internal {

// A bit for each element, from the first mismatch on; no memory before it.
class MismatchSet {
 public:
  explicit MismatchSet(const TensorSpec& spec);

  // In ascending order.
  void Add(std::int64_t index, std::uint32_t code, CodeRange expected);

  std::int64_t count() const { return count_; }
  // From the first mismatch to the last.
  Range extent() const { return extent_; }
  // The first mismatch from `index` on, or the end of the extent.
  std::int64_t Next(std::int64_t index) const { return Find(index, 0); }
  // The same for an element that is no mismatch.
  std::int64_t NextGap(std::int64_t index) const { return Find(index, ~std::uint64_t{0}); }
  bool Has(std::int64_t index) const {
    return index < extent_.end && (words_[index / 64] >> index % 64 & 1) != 0;
  }
  std::int64_t CountIn(Range elements) const;

  // What holds for all of them.
  std::optional<std::uint32_t> common_code() const { return common_code_; }
  bool all_neighbours() const { return all_neighbours_; }  // of an expected code
  bool all_zero_signs() const { return all_zero_signs_; }  // -0 for +0, or the reverse

 private:
  std::int64_t Find(std::int64_t index, std::uint64_t inversion) const;

  std::int64_t elements_;
  std::uint32_t code_mask_;
  std::uint32_t sign_bit_;
  std::vector<std::uint64_t> words_;
  std::int64_t count_ = 0;
  Range extent_;
  std::optional<std::uint32_t> common_code_;
  bool all_neighbours_ = true;
  bool all_zero_signs_;
};

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_MISMATCH_SET_H_
