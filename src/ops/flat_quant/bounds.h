// The admissible interval of docs/flat_quant.md, a slice at a time.
#ifndef LOWBIT_OPS_FLAT_QUANT_BOUNDS_H_
#define LOWBIT_OPS_FLAT_QUANT_BOUNDS_H_

#include <optional>
#include <span>
#include <vector>

#include "core/interval.h"
#include "ops/flat_quant/plan.h"

namespace lowbit::internal::flat {

// How an int4 output may be reached. The defaults are the page's.
struct Int4Route {
  // Also admits what the kernel for M = 1 of Atlas A2 and A3 gives, which divides by the scale.
  bool or_by_division = false;
  // For the oracle's diagnosis.
  RoundMode mode = RoundMode::kRint;
  bool single_rounding = false;  // not through float16
};

class SliceBounds {
 public:
  // `plan` must outlive it.
  explicit SliceBounds(const FlatQuantPlan& plan);

  // Bounds the two products of a slice, which the other members then speak of. False if the
  // slice cannot be judged. Asking for the same slice again costs nothing.
  bool Transform(std::int64_t slice);

  std::span<const Interval> y() const { return y_; }

  CodeRange Int4Scale(const Int4Route& route) const;
  void Int4Elements(const Int4Route& route, std::span<CodeRange> out) const;

  // The elements of a block of the float4 output; none for the spare scale's.
  Range Block(std::int64_t block) const;
  CodeRange Float4Scale(std::int64_t block) const;
  // What the block's elements may be under the codes `scale`. `out` is the whole slice's.
  void Float4Elements(std::int64_t block, CodeRange scale, std::span<CodeRange> out) const;

 private:
  // A matrix, and the magnitudes of its elements.
  struct Operand {
    std::vector<double> values;
    std::vector<double> magnitudes;
  };

  static void Read(const Elements& elements, std::int64_t first, std::int64_t count, Operand& into);
  bool MultiplyRight();
  bool MultiplyLeft();
  Interval Peak(Range elements) const;

  const FlatQuantPlan& plan_;
  Operand p1_;
  Operand p2_;
  // x, then t. An element of t lies within its radius of its value, and `magnitudes` holds the
  // greatest that it can have.
  Operand slice_;
  std::vector<double> radii_;
  Operand sums_;
  std::vector<double> sum_radii_;
  std::optional<std::int64_t> transformed_;
  std::vector<Interval> y_;
  Interval peak_;
};

}  // namespace lowbit::internal::flat

#endif  // LOWBIT_OPS_FLAT_QUANT_BOUNDS_H_
