// The admissible results of docs/dequant_swiglu_quant.md, a row at a time.
#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_BOUNDS_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_BOUNDS_H_

#include <span>
#include <vector>

#include "core/interval.h"
#include "ops/dequant_swiglu_quant/plan.h"

namespace lowbit::internal::swiglu {

// Departures from the page that no attribute or input can express, for the oracle's diagnosis.
struct Departures {
  // Where subnormals become zero in dynamic mode. Each includes those before it.
  enum class Flush { kNowhere, kStoredScale, kDivisor, kDividend };

  Flush flush = Flush::kNowhere;
  bool single_rounding = false;  // a 4-bit type is not reached through bfloat16
};

class RowBounds {
 public:
  void Compute(const DequantSwigluQuantPlan& plan, std::int64_t group, std::int64_t row,
               const Departures& departures = {});

  std::span<const CodeRange> y() const { return y_; }
  CodeRange scale() const { return scale_; }
  // In dynamic mode, the column that decides the scale.
  std::int64_t PeakColumn() const;

 private:
  // A value for the gate at either end of its error.
  struct Ends {
    float inner;  // the one nearer to zero
    float outer;
  };

  void Activate(const DequantSwigluQuantPlan& plan, std::int64_t group, std::int64_t row);
  void QuantizeStatic(const DequantSwigluQuantPlan& plan, std::int64_t group, std::int64_t row,
                      const Departures& departures);
  void QuantizeDynamic(const DequantSwigluQuantPlan& plan, std::int64_t group, std::int64_t row,
                       const Departures& departures);

  std::vector<Ends> values_;  // s, and in dynamic mode then u
  std::vector<CodeRange> y_;
  CodeRange scale_;
};

}  // namespace lowbit::internal::swiglu

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_BOUNDS_H_
