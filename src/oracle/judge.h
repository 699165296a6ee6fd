// What the oracle needs to know about one call of an operator. judges/ has a class for each.
#ifndef LOWBIT_ORACLE_JUDGE_H_
#define LOWBIT_ORACLE_JUDGE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "lowbit/verdict.h"
#include "oracle/patterns.h"

namespace lowbit::internal {

class Comparison;
class Diagnosis;

// One of the candidate's outputs.
struct Output {
  std::int64_t given_bytes() const { return static_cast<std::int64_t>(given.spec().byte_size()); }
  bool misfits() const { return given.has_value() && given.spec().byte_size() != spec.byte_size(); }
  bool readable() const { return given.has_value() && !misfits(); }

  std::string_view name;
  TensorSpec spec;  // how its bytes are read
  TensorView given;
  bool raw_bytes = false;  // `given` may have any type
};

// A judge works in units that are independent of each other, such as rows or slices, so that a
// wrong guess at the cause of a mismatch is dropped after one of them.
class Judge {
 public:
  virtual ~Judge() = default;

  std::span<Output> outputs() { return outputs_; }
  std::span<const Output> outputs() const { return outputs_; }

  // Called before each pass over the units. A diagnosis changes the judge's members between
  // passes, so whatever is derived from them is derived here.
  virtual Status Prepare() { return {}; }

  virtual std::int64_t Units() const = 0;
  virtual std::int64_t UnitOf(std::size_t output, std::int64_t index) const = 0;

  // Tells `comparison` what each element of the unit may be.
  virtual void Examine(std::int64_t unit, Comparison& comparison) = 0;

  // Where a unit can be a large part of the call: the same for a few elements around one.
  virtual void Glance(std::size_t /*output*/, std::int64_t /*index*/, Comparison& /*comparison*/) {}

  // For an element of the unit that is being examined.
  virtual std::vector<oracle::InputValue> InputsBehind(std::size_t output,
                                                       std::int64_t index) const = 0;

  // By default, rows and columns.
  virtual Places PlacesOf(std::size_t output) const;

  virtual void TryMistakes(Diagnosis& diagnosis) = 0;

 protected:
  // Room for the reference to write an output to. Only the pages that it writes are ever touched.
  static std::unique_ptr<std::uint8_t[]> RoomFor(const TensorSpec& spec);

  explicit Judge(std::vector<Output> outputs) : outputs_(std::move(outputs)) {}

  std::vector<Output> outputs_;
};

// The logical index of element `index`.
Shape Unflatten(const Shape& shape, std::int64_t index);

// What a code of any type up to 32 bits stands for.
double ValueOfCode(DType dtype, std::uint32_t code);

oracle::InputValue InputAt(std::string_view name, const TensorView& input, std::int64_t index,
                           std::string_view role = {});

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_JUDGE_H_
