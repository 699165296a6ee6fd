#include "oracle/wrong_kernels.h"

#include <cmath>

#include "core/elements.h"
#include "oracle/judge.h"
#include "oracle/random_calls.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::Mistake;
using oracle::Values;
using Call = std::function<TestCall(std::uint64_t)>;

Call With(const Call& base, const std::string& name, const internal::AttributeValue& value) {
  return [=](std::uint64_t seed) { return std::move(base(seed).Set(name, value)); };
}

Call CastCall(DType dtype, Values values = Values::kEdgeCases) {
  return [=](std::uint64_t seed) {
    TestCall call("cast");
    call.Input("x", {kFloat32, {8232}}, {seed, values}).Set("dst_type", dtype);
    return call;
  };
}

// Three blocks along either axis, the last of them short.
const Shape kMxShape{70, 72};

Call MxCall(DType dtype, std::int64_t axis = -1) {
  return [=](std::uint64_t seed) {
    TestCall call("dynamic_mx_quant");
    call.Input("x", {kBFloat16, kMxShape}, {seed, Values::kActivations});
    call.Set("dst_type", dtype).Set("axis", axis);
    return call;
  };
}

Call AntiMxCall(std::int64_t axis, float scale = 1) {
  return [=](std::uint64_t seed) {
    TestCall call("anti_mx_quant");
    call.Input("x", {kFloat4E2M1, kMxShape}, {seed, Values::kWeights, 2}).Set("axis", axis);
    call.Input("mxscale", {kFloat8E8M0, axis == 0 ? Shape{2, 72, 2} : Shape{70, 2, 2}},
               {seed, Values::kScales, scale});
    return call;
  };
}

TestCall AntiQuantizeCall(std::uint64_t seed) {
  TestCall call("anti_quantize");
  call.Input("src", {kInt4, {16, 144}}, {seed, Values::kWeights, 3});
  call.Input("scale", {kFloat16, {16, 3}}, {seed + 1, Values::kScales, 0.02});
  call.Input("offset", {kFloat16, {16, 3}}, {seed + 2, Values::kWeights});
  call.Set("policy", AntiQuantizePolicy::kPerGroup).Set("group_size", std::int64_t{64});
  return call;
}

Call SwigluCall(QuantMode mode, float weight_scale = 1e-3F) {
  return [=](std::uint64_t seed) {
    TestCall call("dequant_swiglu_quant");
    call.Input("x", {kInt32, {32, 512}}, {seed, Values::kWeights, 3000});
    call.Input("weight_scale", {kFloat32, {3, 512}}, {seed + 1, Values::kScales, weight_scale});
    call.Input("activation_scale", {kFloat32, {32}}, {seed + 2, Values::kScales});
    call.Input("bias", {kFloat32, {3, 512}}, {seed + 3, Values::kWeights, 10 * weight_scale});
    call.Input("quant_scale", {kFloat32, {3, 256}}, {seed + 4, Values::kScales, 0.5});
    call.Input("quant_offset", {kFloat32, {3, 256}}, {seed + 5, Values::kWeights});
    call.Input("group_index", Int64s({6, 10, 16}, {3})).Set("quant_mode", mode);
    return call;
  };
}

Call FlatCall(DType dtype) {
  return [=](std::uint64_t seed) {
    TestCall call("flat_quant");
    call.Input("x", {kFloat16, {16, 32, 48}}, {seed, Values::kActivations});
    call.Input("kronecker_p1", {kFloat16, {32, 32}}, {seed + 1, Values::kWeights, 0.18});
    call.Input("kronecker_p2", {kFloat16, {48, 48}}, {seed + 2, Values::kWeights, 0.14});
    call.Set("dst_dtype", dtype);
    return call;
  };
}

TestCall HansCall(std::uint64_t seed) {
  TestCall call("hans_encode");
  call.Input("input_tensor", {kBFloat16, {65536}}, {seed, Values::kWeights, 0.02, true});
  call.Input("pdf", {kInt32, {256}}, {seed, Values::kScales, 100});
  call.Set("statistic", true).Set("reshuff", true).Set("max_cores", std::int64_t{40});
  call.Set("fixed_bytes", std::int64_t{100000}).Set("var_bytes", std::int64_t{0});
  return call;
}

TestCall HansDecodeCall(std::uint64_t seed) { return DecodingOf(HansCall(seed), kBFloat16); }

std::vector<WrongKernel> MakeWrongKernels() {
  const Call mx4 = MxCall(kFloat4E2M1);
  const Call mx8 = MxCall(kFloat8E4M3FN);
  const Call fixed = SwigluCall(QuantMode::kStatic);
  const Call dynamic = SwigluCall(QuantMode::kDynamic);
  const Call dynamic4 = With(dynamic, "dst_type", "float4_e2m1");
  const Call clamped = With(dynamic, "swiglu_mode", "clamped");
  const Call flat = FlatCall(kInt4);
  const Call flat4 = FlatCall(kFloat4E2M1);
  // clang-format off
  return {
      {"CastTiesAway", CastCall(kFloat8E4M3FN), Bug::kTiesAway, Mistake::kRoundMode, "is round, not rint"},
      {"CastTruncates", CastCall(kBFloat16), Bug::kTruncates, Mistake::kRoundMode, "is trunc"},
      {"CastSaturates", CastCall(kFloat8E5M2), Bug::kSaturates, Mistake::kSaturation, "saturates"},
      {"CastSwapsNibbles", CastCall(kInt4), Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of y"},
      {"CastFlushes", CastCall(kBFloat16), Bug::kFlushesSubnormals, {}, "is 0 (0x0000)"},
      {"CastRoundsTwice", CastCall(kFloat8E4M3FN, Values::kWeights), Bug::kRoundsTwice, {}, "one code away"},
      {"CastSkipsTail", CastCall(kFloat16), Bug::kSkipsTail, {}, "the last 40 elements"},

      {"MxSwapsNibbles", mx4, Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of y"},
      {"MxTiesAway", mx4, Bug::kTiesAway, Mistake::kRoundMode, "is round, not rint"},
      {"MxTruncates", mx8, Bug::kTruncates, Mistake::kRoundMode, "is trunc"},
      {"MxRoundsScaleUp", mx8, Bug::kScaleRoundedUp, Mistake::kScaleAlg, "scale_alg 1"},
      {"MxRoundsFloat4ScaleUp", mx4, Bug::kScaleRoundedUp, Mistake::kScaleAlg, "dst_type_max 6"},
      {"MxIgnoresScaleAlg", With(mx8, "scale_alg", "round_up"), Bug::kScaleRoundedDown, Mistake::kScaleAlg, "scale_alg 0"},
      {"MxScaleBias", mx4, Bug::kScaleBias, Mistake::kScalesOffByOne, "though the elements"},
      {"MxScaleExponent", mx4, Bug::kScaleExponent, Mistake::kScalesOffByOne, "elements follow"},
      {"MxUnpadded", mx4, Bug::kScalesUnpadded, Mistake::kScalesUnpadded, "has 210 bytes, but must have 280"},
      {"MxNotInterleaved", MxCall(kFloat4E2M1, 0), Bug::kScalesNotInterleaved, Mistake::kScalesNotInterleaved, "alternate"},
      {"MxPlainScales", MxCall(kFloat4E2M1, 0), Bug::kScalesUnpadded, Mistake::kScalesUnpadded, "and not interleaved"},
      {"MxPaddingUnwritten", mx4, Bug::kPaddingUnwritten, Mistake::kScalePaddingNotZero, "pads"},
      {"MxShortBlockReadsOn", mx4, Bug::kShortBlockReadsOn, {}, "the last block (columns 64 to 71)"},
      {"MxDropsNegativeZero", mx4, Bug::kDropsNegativeZero, {}, "the sign of a zero"},
      {"MxPeakWithoutAbs", mx4, Bug::kPeakWithoutAbs, {}, "the block's peak"},

      {"AntiMxScaleCodeZero", AntiMxCall(-1, 1e-38F), Bug::kScaleCodeZero, Mistake::kScaleCodeZero, "2^-127"},
      {"AntiMxSwapsNibbles", AntiMxCall(-1), Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of x"},
      {"AntiMxScaleBias", AntiMxCall(-1), Bug::kScaleBias, Mistake::kScalesOffByOne, "too low"},
      {"AntiMxUnpadded", AntiMxCall(-1), Bug::kScalesUnpadded, Mistake::kScalesUnpadded, "read as"},
      {"AntiMxNotInterleaved", AntiMxCall(0), Bug::kScalesNotInterleaved, Mistake::kScalesNotInterleaved, "read as"},

      {"AntiQuantizeSubtracts", AntiQuantizeCall, Bug::kOffsetSubtracted, Mistake::kOffsetSubtracted, "subtracted"},
      {"AntiQuantizeAddsLast", AntiQuantizeCall, Bug::kOffsetLast, Mistake::kOffsetAfterScale, "after"},
      {"AntiQuantizeInFloat16", AntiQuantizeCall, Bug::kHalfArithmetic, Mistake::kNarrowArithmetic, "float16"},
      {"AntiQuantizeSwapsNibbles", AntiQuantizeCall, Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of src"},
      {"AntiQuantizeTruncates", AntiQuantizeCall, Bug::kTruncates, Mistake::kRoundMode, "is trunc"},
      {"AntiQuantizeMergesShortGroup", AntiQuantizeCall, Bug::kShortGroupMerged, {}, "the last block (columns 128 to 143)"},

      {"SwigluOtherHalf", dynamic, Bug::kOtherHalf, Mistake::kActivateLeft, "the first half"},
      {"SwigluNoClamp", clamped, Bug::kNoClamp, Mistake::kClampIgnored, "clamp_limit"},
      {"SwigluPlainMode", clamped, Bug::kPlainMode, Mistake::kSwigluMode, "swiglu_mode 0"},
      {"SwigluRunningTotals", dynamic, Bug::kRunningTotals, Mistake::kRunningTotals, "running totals"},
      {"SwigluMultiplies", fixed, Bug::kMultiplies, Mistake::kQuantScaleMultiplied, "multiplied"},
      {"SwigluSubtracts", fixed, Bug::kOffsetSubtracted, Mistake::kOffsetSubtracted, "quant_offset"},
      {"SwigluFlushesScale", SwigluCall(QuantMode::kDynamic, 3e-23F), Bug::kFlushesSubnormals, Mistake::kSubnormalScaleFlushed, "flushed"},
      {"SwigluTruncates", dynamic, Bug::kTruncates, Mistake::kRoundMode, "is trunc"},
      {"SwigluRoundsOnce", dynamic4, Bug::kRoundsOnce, Mistake::kSingleRounding, "bfloat16"},
      {"SwigluSwapsNibbles", dynamic4, Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of y"},
      {"SwigluNoBias", dynamic, Bug::kNoBias, Mistake::kParameterIgnored, "bias is ignored"},
      {"SwigluHalfSigmoid", With(dynamic, "dst_type", "float8_e4m3fn"), Bug::kHalfSigmoid, {}, "activated"},
      {"SwigluStaleRowScale", dynamic, Bug::kStaleRowScale, {}, "one row in 8 (7, 15, 23, 31"},

      {"FlatLeftTransposed", flat, Bug::kLeftTransposed, Mistake::kFactorTransposed, "p1 is transposed"},
      {"FlatRightTransposed", flat4, Bug::kRightTransposed, Mistake::kFactorTransposed, "p2 is transposed"},
      {"FlatTruncates", flat, Bug::kTruncates, Mistake::kRoundMode, "is trunc"},
      {"FlatNoClip", With(flat, "clip_ratio", 0.95), Bug::kNoClip, Mistake::kClampIgnored, "clip_ratio"},
      {"FlatSwapsNibbles", flat, Bug::kNibblesSwapped, Mistake::kNibblesSwapped, "of out"},
      {"FlatWideIntermediate", flat4, Bug::kWideIntermediate, {}, "(P1 X P2)"},
      {"FlatScaleExponent", flat4, Bug::kScaleExponent, Mistake::kScalesOffByOne, "too high"},
      {"FlatIgnoresTypeMax", With(flat4, "dst_type_max", 6.0), Bug::kScaleRoundedDown, Mistake::kScaleAlg, "scale_alg 0"},

      {"HansNotCompacted", HansCall, Bug::kOtherReshuff, Mistake::kReshuff, "reshuff false"},
      {"HansCompacted", With(HansCall, "reshuff", false), Bug::kOtherReshuff, Mistake::kReshuff, "reshuff true"},
      {"HansNoStatistic", HansCall, Bug::kNoStatistic, Mistake::kStatistic, "statistic is ignored"},
      {"HansFewerCores", HansCall, Bug::kFewerCores, Mistake::kCoreCount, "is 1, not 2"},
      {"HansQuietsNaN", HansDecodeCall, Bug::kQuietsNaN, {}, "is nan (0x7FFF)"},
  };
  // clang-format on
}

double LooseValue(const Tensor& tensor, DType dtype, std::int64_t index) {
  const std::uint32_t code = internal::ReadCode(tensor.data(), dtype, index);
  return dtype == kFloat8E8M0 ? code : internal::ValueOfCode(dtype, code);
}

}  // namespace

const std::vector<WrongKernel>& WrongKernels() {
  static const std::vector<WrongKernel> kernels = MakeWrongKernels();
  return kernels;
}

bool PassesLooseTolerance(const WrongKernel& kernel) {
  const TestCall call = kernel.call(0);
  // The kernel without its bug is the reference, so that undefined bytes are alike.
  const Outputs right = RunForeign(call, {});
  const Outputs wrong = RunForeign(call, {.bug = kernel.bug});
  for (std::size_t n = 0; n < right.size(); ++n) {
    if (wrong[n].spec() != right[n].spec()) return false;
    for (std::int64_t i = 0; i < right[n].num_elements(); ++i) {
      const double got = LooseValue(wrong[n], right[n].dtype(), i);
      const double expected = LooseValue(right[n], right[n].dtype(), i);
      const bool close = std::isfinite(expected)
                             ? std::abs(got - expected) <= 1 + 0.1 * std::abs(expected)
                             : got == expected || (std::isnan(got) && std::isnan(expected));
      if (!close) return false;
    }
  }
  return true;
}

}  // namespace lowbit::testing
