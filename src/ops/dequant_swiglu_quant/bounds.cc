#include "ops/dequant_swiglu_quant/bounds.h"

#include <cmath>
#include <limits>

#include "ops/dequant_swiglu_quant/steps.h"

namespace lowbit::internal::swiglu {
namespace {

using Plan = DequantSwigluQuantPlan;
using Flush = Departures::Flush;

// Relative errors: enough for an exp that is 3 ULP off, and for a reciprocal in each division.
constexpr double kGateError = 0x1p-20;
constexpr double kDivisionError = 0x1p-22;

float Lessened(double value, double error) { return static_cast<float>(value * (1 - error)); }
float Enlarged(double value, double error) { return static_cast<float>(value * (1 + error)); }

void IncludeQuotient(double dividend, double divisor, float offset, Interval& t) {
  const double quotient = dividend / divisor;
  t.Include(Lessened(quotient, kDivisionError) + offset);
  t.Include(Enlarged(quotient, kDivisionError) + offset);
}

// The conversion is monotonic, so the ends of `t` stand for all of its candidates.
CodeRange ConvertEnds(const Plan& plan, const Departures& departures, const Interval& t) {
  const DequantSwigluQuantAttributes& attributes = plan.attributes;
  if (!departures.single_rounding) return {Convert(attributes, t.low), Convert(attributes, t.high)};
  const Encoding direct{attributes.dst_type, attributes.round_mode, /*saturate=*/true};
  return {Encode(direct, t.low), Encode(direct, t.high)};
}

float FlushedIf(bool flush, float value) {
  return flush && std::abs(value) < std::numeric_limits<float>::min() ? 0 : value;
}

}  // namespace

void RowBounds::Compute(const Plan& plan, std::int64_t group, std::int64_t row,
                        const Departures& departures) {
  values_.resize(plan.y_columns);
  y_.resize(plan.y_columns);
  Activate(plan, group, row);
  if (plan.attributes.quant_mode == QuantMode::kStatic) {
    QuantizeStatic(plan, group, row, departures);
  } else {
    QuantizeDynamic(plan, group, row, departures);
  }
}

std::int64_t RowBounds::PeakColumn() const {
  // The bits of a magnitude are ordered as it is, with NaN at the top.
  const auto order = [](const Ends& u) { return BitsOf(std::abs(u.outer)); };
  return std::ranges::max_element(values_, {}, order) - values_.begin();
}

void RowBounds::Activate(const Plan& plan, std::int64_t group, std::int64_t row) {
  const SwigluOperands operands = plan.OperandsOf(row);
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    const auto [a, z] =
        GateArgumentsOf(plan.attributes, Dequantize(plan, group, operands.activated, k));
    double power = std::exp(static_cast<double>(z));
    if (power > std::numeric_limits<float>::max()) power = std::numeric_limits<double>::infinity();
    const double gate = a / (1 + power);
    const float b = Dequantize(plan, group, operands.linear, k);
    values_[k] = {Combine(plan.attributes, Lessened(gate, kGateError), b),
                  Combine(plan.attributes, Enlarged(gate, kGateError), b)};
  }
}

void RowBounds::QuantizeStatic(const Plan& plan, std::int64_t group, std::int64_t row,
                               const Departures& departures) {
  scale_ = {};
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    const float divisor = plan.quant_scale.present() ? ValueOf(plan.quant_scale, group, row, k) : 1;
    const float offset =
        plan.quant_offset.present() ? ValueOf(plan.quant_offset, group, row, k) : 0;
    Interval t;
    IncludeQuotient(values_[k].inner, divisor, offset, t);
    IncludeQuotient(values_[k].outer, divisor, offset, t);
    y_[k] = ConvertEnds(plan, departures, t);
  }
}

void RowBounds::QuantizeDynamic(const Plan& plan, std::int64_t group, std::int64_t row,
                                const Departures& departures) {
  Ends peak{0, 0};
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    Ends& u = values_[k];
    if (plan.quant_scale.present()) {
      const float factor = ValueOf(plan.quant_scale, group, row, k);
      u = {u.inner * factor, u.outer * factor};
    }
    peak = {MaxOrNaN(peak.inner, std::abs(u.inner)), MaxOrNaN(peak.outer, std::abs(u.outer))};
  }
  const double largest = LargestValue(plan.attributes.dst_type);
  const Ends scale{Lessened(peak.inner / largest, kDivisionError),
                   Enlarged(peak.outer / largest, kDivisionError)};
  const auto flushed = [&](Flush place, const Ends& ends) {
    const bool flush = departures.flush >= place;
    return Ends{FlushedIf(flush, ends.inner), FlushedIf(flush, ends.outer)};
  };
  const Ends stored = flushed(Flush::kStoredScale, scale);
  scale_ = {Encode({}, stored.inner), Encode({}, stored.outer)};
  const Ends divisor = flushed(Flush::kDivisor, scale);
  for (std::int64_t k = 0; k < plan.y_columns; ++k) {
    const Ends u = flushed(Flush::kDividend, values_[k]);
    Interval t;
    for (const float dividend : {u.inner, u.outer}) {
      IncludeQuotient(dividend, divisor.inner, 0, t);
      IncludeQuotient(dividend, divisor.outer, 0, t);
    }
    y_[k] = ConvertEnds(plan, departures, t);
  }
}

}  // namespace lowbit::internal::swiglu
