// The mistakes around power-of-two scales.
#include <algorithm>
#include <vector>

#include "core/elements.h"
#include "core/message.h"
#include "oracle/mistakes.h"

namespace lowbit::internal {
namespace {

using Kind = MxScaleRule::Kind;
using Narrowing = MxScaleRule::Narrowing;

std::int64_t Blocks(const MxLayout& layout) { return DivideUp(layout.length, layout.blocksize); }

// Scales stored plainly as [outer, blocks, inner], as other libraries do.
struct PlainLayout {
  std::int64_t blocks;
  oracle::Cause cause;
};

// Those that differ from the device's layout. With one index before the axis, padding moves no
// scale, so the first that fits is the one to name.
std::vector<PlainLayout> PlainLayouts(const MxLayout& layout, std::string_view verb) {
  const bool padded = Blocks(layout) % 2 != 0;
  const bool interleaved = layout.inner > 1;
  std::vector<PlainLayout> layouts;
  if (interleaved) {
    layouts.push_back({2 * layout.pairs,
                       {Mistake::kScalesNotInterleaved,
                        Format("the scales are {} not interleaved; those of each two blocks must "
                               "alternate",
                               verb)}});
  }
  if (padded) {
    layouts.push_back({Blocks(layout),
                       {Mistake::kScalesUnpadded,
                        Format("the scales are {} unpadded{}; an odd number of blocks is padded to "
                               "an even one",
                               verb, interleaved ? " and not interleaved" : "")}});
  }
  return layouts;
}

// From a plain layout into the device's, with zeros where the plain one has no block.
std::vector<std::uint8_t> Rearranged(const std::uint8_t* plain, const MxLayout& layout,
                                     std::int64_t blocks) {
  std::vector<std::uint8_t> scales(layout.outer * layout.pairs * layout.inner * 2);
  for (std::int64_t o = 0; o < layout.outer; ++o) {
    for (std::int64_t block = 0; block < blocks; ++block) {
      for (std::int64_t i = 0; i < layout.inner; ++i) {
        scales[layout.ScaleIndex(o, block, i)] = *plain++;
      }
    }
  }
  return scales;
}

std::vector<std::uint8_t> Copy(const Output& output) {
  return {output.given.data(), output.given.data() + output.given_bytes()};
}

void TryScaleLayouts(Diagnosis& diagnosis, std::size_t output, const MxLayout& layout) {
  const Output& scales = diagnosis.output(output);
  if (scales.readable() && Blocks(layout) % 2 != 0) {
    std::vector<std::uint8_t> cleared = Copy(scales);
    for (std::int64_t line = 0; line < layout.outer * layout.inner; ++line) {
      cleared[layout.ScaleIndex(line / layout.inner, Blocks(layout), line % layout.inner)] = 0;
    }
    const oracle::Cause cause{Mistake::kScalePaddingNotZero,
                              "the scale that pads an odd number of blocks is not written as 0"};
    if (diagnosis.TryOutput(output, cleared, cause)) return;
  }
  for (const auto& [blocks, cause] : PlainLayouts(layout, "written")) {
    // A kernel may also fill the front of a buffer of the right size.
    const bool sized = scales.given_bytes() == layout.outer * blocks * layout.inner;
    if (!sized && !scales.readable()) continue;
    if (diagnosis.TryOutput(output, Rearranged(scales.given.data(), layout, blocks), cause)) return;
  }
}

std::string Direction(int shift) { return shift > 0 ? "high" : "low"; }

// The elements are right, and only the stored codes are shifted.
void TryShiftedCodes(Diagnosis& diagnosis, std::size_t output, int shift) {
  std::vector<std::uint8_t> codes = Copy(diagnosis.output(output));
  for (std::int64_t i = 0; i < std::ssize(codes); ++i) {
    // At the ends of the range, one kernel wraps and another stays.
    const bool at_end = codes[i] == 0 || codes[i] >= kMxNaNScale - 1;
    if (!at_end || diagnosis.mismatches(output).Has(i)) codes[i] -= shift;
  }
  diagnosis.TryOutput(output, codes,
                      {Mistake::kScalesOffByOne,
                       Format("the scales are off by one: their codes are too {}, though the "
                              "elements fit the right ones",
                              Direction(shift))});
}

// The elements follow the shifted codes.
void TryShiftedRule(Diagnosis& diagnosis, std::size_t output, MxScaleRule& rule, int shift) {
  const oracle::Cause cause{Mistake::kScalesOffByOne,
                            Format("the scales are off by one: their codes are too {}, and the "
                                   "elements follow them",
                                   Direction(shift))};
  MxScaleRule shifted = rule;
  shifted.emax -= shift;
  shifted.reciprocal *= shift > 0 ? 2.0F : 0.5F;
  if (diagnosis.Try(rule, shifted, cause) || shift < 0 || !diagnosis.output(output).readable()) {
    return;
  }
  // No rule raises the code of a block of zeros, but a kernel that adds one afterwards does.
  std::vector<std::uint8_t> codes = Copy(diagnosis.output(output));
  std::ranges::replace(codes, 1, 0);
  const Substitution<MxScaleRule> meanwhile(rule, shifted);
  diagnosis.TryOutput(output, codes, cause);
}

void TryScaleAlgorithms(Diagnosis& diagnosis, MxQuantization& quantization) {
  const MxScaleRule right = quantization.rule;
  const auto attempt = [&](MxScaleRule rule, std::string_view name) {
    rule.flush_only_subnormal = right.flush_only_subnormal;
    return diagnosis.Try(quantization.rule, rule,
                         {Mistake::kScaleAlg, Format("the scale algorithm is {}", name)});
  };
  if (right.kind != Kind::kExponent) {
    attempt(ExponentRule(quantization.dtype), "scale_alg 0, the exponent of the maximum");
  }
  bool adjustable = false;
  for (const float type_max : {6.0F, 7.0F}) {
    if (quantization.dtype != DType::kFloat4E2M1) break;
    const bool asked_for = right.threshold == AdjustableRule(type_max, {}).threshold;
    const std::string name =
        asked_for ? "scale_alg 2 as asked, but it narrows the maximum to bfloat16 in another way"
                  : Format("scale_alg 2 with dst_type_max {}", type_max);
    for (const Narrowing narrowing : {Narrowing::kNone, Narrowing::kTruncate, Narrowing::kRound}) {
      adjustable = attempt(AdjustableRule(type_max, narrowing), name) || adjustable;
    }
  }
  // For float4_e2m1 this one is all but the same as that with dst_type_max 6.
  if (right.kind != Kind::kRoundUp && !adjustable) {
    attempt(RoundUpRule(quantization.dtype, 0), "scale_alg 1, which rounds up");
  }
  if (right.low_bound > 0) {
    diagnosis.Try(quantization.rule.low_bound, 0,
                  {Mistake::kParameterIgnored, "max_low_bound is ignored"});
  }
}

}  // namespace

void TryMisreadScaleCodes(Diagnosis& diagnosis, Elements& scales) {
  if (scales.dtype != DType::kFloat8E8M0) return;
  TryValues(diagnosis, scales,
            [&](std::int64_t i) { return scales.data[i] == 0 ? 0 : ReadFloat(scales, i); },
            {Mistake::kScaleCodeZero,
             "scale code 0 is read as zero and not as 2^-127, which loses those blocks; the "
             "device's own conversion does this"});
  for (const int shift : {1, -1}) {
    TryValues(diagnosis, scales,
              [&](std::int64_t i) { return ReadFloat(scales, i) * (shift > 0 ? 2.0F : 0.5F); },
              {Mistake::kScalesOffByOne,
               Format("the scales are off by one: their codes are read too {}", Direction(shift))});
  }
}

void TryMisreadScaleLayouts(Diagnosis& diagnosis, const MxLayout& layout, Elements& scales) {
  for (const auto& [blocks, cause] : PlainLayouts(layout, "read as")) {
    const std::vector<std::uint8_t> misread = Rearranged(scales.data, layout, blocks);
    if (diagnosis.Try(scales.data, misread.data(), cause)) return;
  }
}

void TryMxScaleMistakes(Diagnosis& diagnosis, std::size_t output, const MxLayout& layout,
                        MxQuantization& quantization) {
  const bool codes_wrong = diagnosis.mismatches(output).count() > 0;
  if (codes_wrong || diagnosis.output(output).misfits()) TryScaleLayouts(diagnosis, output, layout);
  TryScaleAlgorithms(diagnosis, quantization);
  for (const int shift : {1, -1}) {
    if (codes_wrong) TryShiftedCodes(diagnosis, output, shift);
    TryShiftedRule(diagnosis, output, quantization.rule, shift);
  }
}

}  // namespace lowbit::internal
