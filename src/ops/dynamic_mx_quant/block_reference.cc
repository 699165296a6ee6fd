#include "ops/dynamic_mx_quant/block_reference.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"

namespace lowbit::internal {
namespace {

using Kind = MxScaleRule::Kind;
using Narrowing = MxScaleRule::Narrowing;

int ExponentField(float magnitude) { return static_cast<int>(BitsOf(magnitude) >> 23); }
std::uint32_t FractionField(float magnitude) { return BitsOf(magnitude) & 0x7FFFFF; }

float Narrowed(Narrowing narrowing, float peak) {
  if (narrowing == Narrowing::kNone) return peak;
  // Not a mask on the bits of `peak`, which GCC 12.2 drops at -O1.
  const RoundMode mode = narrowing == Narrowing::kTruncate ? RoundMode::kTrunc : RoundMode::kRint;
  return Decode(DType::kBFloat16, Encode({DType::kBFloat16, mode}, peak));
}

}  // namespace

std::uint32_t MxScaleCode(const MxScaleRule& rule, float peak) {
  if (!std::isfinite(peak)) return kMxNaNScale;
  if (peak == 0) return 0;
  if (rule.kind == Kind::kExponent) return std::max(ExponentField(peak) - rule.emax, 0);
  if (rule.kind == Kind::kThreshold) {
    const float narrowed = Narrowed(rule.narrowing, peak);
    const int above = FractionField(narrowed) > rule.threshold ? 1 : 0;
    return std::max(ExponentField(narrowed) + above - rule.emax, 0);
  }
  const float wanted = std::max(peak, rule.low_bound) * rule.reciprocal;
  if (rule.kind == Kind::kReciprocal && ExponentField(wanted) == 0) return 0;
  return Encode({DType::kFloat8E8M0, RoundMode::kCeil}, wanted);
}

float MxMultiplier(const MxScaleRule& rule, std::uint32_t scale, float peak) {
  const bool rule_flushes = rule.kind == Kind::kExponent || rule.kind == Kind::kThreshold;
  const bool spared = rule.flush_only_subnormal && ExponentField(peak) > 0;
  if (scale == 0 && rule_flushes && !spared) return 0;
  return Decode(DType::kFloat8E8M0, 254 - scale);
}

std::uint32_t MxElementCode(const MxQuantization& quantization, DType source, float value,
                            float multiplier) {
  float product = value * multiplier;
  if (source == DType::kBFloat16) product = RoundedTo(DType::kBFloat16, product);
  return Encode({.dtype = quantization.dtype, .mode = quantization.mode, .saturate = true},
                product);
}

std::uint8_t QuantizeMxBlock(const MxQuantization& quantization, const Elements& x,
                             std::int64_t first, std::int64_t stride, std::int64_t count,
                             std::uint8_t* y) {
  float peak = 0;
  for (std::int64_t j = 0; j < count; ++j) {
    peak = MaxOrNaN(peak, std::abs(ReadFloat(x, first + j * stride)));
  }
  const std::uint32_t scale = MxScaleCode(quantization.rule, peak);
  const float multiplier = MxMultiplier(quantization.rule, scale, peak);
  for (std::int64_t j = 0; j < count; ++j) {
    const std::int64_t index = first + j * stride;
    const std::uint32_t code =
        scale == kMxNaNScale
            ? 0
            : MxElementCode(quantization, x.dtype, ReadFloat(x, index), multiplier);
    WriteCode(y, quantization.dtype, index, code);
  }
  return static_cast<std::uint8_t>(scale);
}

}  // namespace lowbit::internal
