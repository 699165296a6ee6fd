#include "embedding/samples.h"

#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

using enum DType;
using oracle::Values;

// No multiple of a vector, so that the tails run too.
constexpr std::int64_t kColumns = 200;

// Subnormals and ties are what a host's floating-point state would change.
constexpr oracle::GenerateOptions kEdges = {.seed = 1, .non_finite = true};
constexpr oracle::GenerateOptions kFiniteEdges = {.seed = 2};
constexpr oracle::GenerateOptions kWeights = {.seed = 3, .values = Values::kWeights};
constexpr oracle::GenerateOptions Scales(float magnitude) {
  return {.seed = 4, .values = Values::kScales, .magnitude = magnitude};
}

template <DType kFrom, DType kTo>
TestCall CastCall(std::int64_t rows) {
  TestCall call("cast");
  call.Input("x", {kFrom, {rows, kColumns}}, kEdges).Set("dst_type", kTo);
  return call;
}

template <DType kFrom, DType kTo, std::int64_t kAxis, ScaleAlg kAlg, std::int64_t kWidth = kColumns>
TestCall MxCall(std::int64_t rows) {
  TestCall call("dynamic_mx_quant");
  call.Input("x", {kFrom, {rows, kWidth}}, kEdges);
  call.Set("dst_type", kTo).Set("axis", kAxis).Set("scale_alg", kAlg);
  return call;
}

template <std::int64_t kAxis>
TestCall AntiMxCall(std::int64_t rows) {
  const TestCall forth = MxCall<kFloat32, kFloat8E4M3FN, kAxis, ScaleAlg::kExponent>(rows);
  auto mx =
      *DynamicMxQuant(forth.named().inputs.at("x"), {.axis = kAxis, .dst_type = kFloat8E4M3FN});
  TestCall call("anti_mx_quant");
  call.Input("x", std::move(mx.y)).Input("mxscale", std::move(mx.mxscale)).Set("axis", kAxis);
  return call;
}

TestCall AntiQuantizeGroupsCall(std::int64_t rows) {
  TestCall call("anti_quantize");
  call.Input("src", {kInt4, {rows, kColumns}}, kFiniteEdges);
  call.Input("scale", {kFloat32, {rows, 7}}, kFiniteEdges);
  call.Input("offset", {kFloat32, {rows, 7}}, kWeights);
  call.Set("policy", AntiQuantizePolicy::kPerGroup).Set("group_size", std::int64_t{32});
  call.Set("dst_type", kBFloat16);
  return call;
}

TestCall AntiQuantizeChannelsCall(std::int64_t rows) {
  TestCall call("anti_quantize");
  call.Input("src", {kInt8, {rows, kColumns}}, kFiniteEdges);
  call.Input("scale", {kFloat16, {1, kColumns}}, kFiniteEdges);
  call.Set("policy", AntiQuantizePolicy::kPerChannel);
  return call;
}

TestCall SwigluDynamicCall(std::int64_t rows) {
  TestCall call("dequant_swiglu_quant");
  call.Input("x", {kInt32, {rows, 2 * kColumns}}, {.values = Values::kWeights, .magnitude = 3000});
  call.Input("weight_scale", {kFloat32, {2 * kColumns}}, Scales(0.02F));
  call.Input("activation_scale", {kFloat32, {rows}}, Scales(0.05F));
  call.Input("quant_scale", {kFloat32, {kColumns}}, Scales(1));
  call.Set("quant_mode", QuantMode::kDynamic);
  return call;
}

TestCall SwigluStaticCall(std::int64_t rows) {
  TestCall call("dequant_swiglu_quant");
  call.Input("x", {kBFloat16, {rows, 2 * kColumns}}, kEdges);
  call.Input("quant_scale", {kFloat32, {1}}, Scales(0.1F));
  call.Set("swiglu_mode", SwigluMode::kInterleaved);
  return call;
}

template <DType kFrom, DType kTo, std::int64_t kM, std::int64_t kN>
TestCall FlatCall(std::int64_t rows) {
  TestCall call("flat_quant");
  call.Input("x", {kFrom, {rows / 32, kM, kN}}, {.values = Values::kActivations});
  call.Input("kronecker_p1", {kFrom, {kM, kM}}, kWeights);
  call.Input("kronecker_p2", {kFrom, {kN, kN}}, kWeights).Set("dst_dtype", kTo);
  return call;
}

// Enough for several cores.
Tensor HansInput(DType dtype, std::int64_t rows) {
  return *oracle::Generate({dtype, {rows, 2048}}, kWeights);
}

TestCall HansEncodeCall(std::int64_t rows) {
  TestCall call("hans_encode");
  call.Input("input_tensor", HansInput(kBFloat16, rows));
  call.Set("statistic", true).Set("reshuff", true);
  return call;
}

TestCall HansDecodeCall(std::int64_t rows) {
  HansEncoded encoded = *HansEncode({HansInput(kFloat32, rows)}, {.statistic = true});
  TestCall call("hans_decode");
  call.Input("mantissa", std::move(encoded.mantissa)).Input("fixed", std::move(encoded.fixed));
  call.Input("var", std::move(encoded.var)).Input("pdf", std::move(encoded.pdf));
  call.Set("dtype", kFloat32);
  return call;
}

constexpr Sample kSamples[] = {
    {"cast_to_float16", CastCall<kFloat32, kFloat16>},
    {"cast_to_hifloat8", CastCall<kBFloat16, kHiFloat8>},
    {"cast_to_int4", CastCall<kFloat16, kInt4>},
    {"cast_from_float8", CastCall<kFloat8E5M2, kBFloat16>},
    {"mx_rows", MxCall<kBFloat16, kFloat8E4M3FN, 1, ScaleAlg::kRoundUp>},
    {"mx_rows_adjustable", MxCall<kFloat16, kFloat4E2M1, 1, ScaleAlg::kAdjustable>},
    {"mx_columns", MxCall<kFloat32, kFloat6E2M3, 0, ScaleAlg::kExponent>},
    {"mx_few_columns", MxCall<kBFloat16, kFloat4E2M1, 0, ScaleAlg::kExponent, 22>},
    {"anti_mx_rows", AntiMxCall<1>},
    {"anti_mx_columns", AntiMxCall<0>},
    {"anti_quantize_groups", AntiQuantizeGroupsCall},
    {"anti_quantize_channels", AntiQuantizeChannelsCall},
    {"swiglu_dynamic", SwigluDynamicCall},
    {"swiglu_static", SwigluStaticCall},
    {"flat_int4", FlatCall<kFloat16, kInt4, 144, 224>},  // more than Eigen can pack on a stack
    {"flat_float4", FlatCall<kBFloat16, kFloat4E2M1, 20, 36>},
    {"hans_encode", HansEncodeCall},
    {"hans_decode", HansDecodeCall},
};

}  // namespace

std::span<const Sample> AllSamples() { return kSamples; }

std::vector<std::string> InputsWithRows(const Sample& sample) {
  const TestCall small = sample.make(kSampleRows);
  const TestCall large = sample.make(2 * kSampleRows);
  std::vector<std::string> names;
  for (const auto& [name, view] : small.named().inputs) {
    if (view.shape() != large.named().inputs.at(name).shape()) names.push_back(name);
  }
  return names;
}

Job::Job(const Sample& sample, std::int64_t rows)
    : call_(sample.make(rows)), op_(*internal::FindOperator(call_.op())) {
  for (const TensorSpec& spec : *op_->specs(call())) {
    views_.emplace_back(tensors_.emplace_back(*Tensor::Allocate(spec)));
  }
}

void Job::Spoil() const {
  for (const MutableTensorView& view : views_) std::fill_n(view.data(), view.byte_size(), 0xA5);
}

// 64-bit FNV-1a.
std::uint64_t Job::Digest() const {
  std::uint64_t digest = 0xCBF29CE484222325;
  for (const MutableTensorView& view : views_) {
    for (const std::uint8_t byte : std::span(view.data(), view.byte_size())) {
      digest = (digest ^ byte) * 0x100000001B3;
    }
  }
  return digest;
}

std::uint64_t Job::DigestOn(const Context& context) const {
  Spoil();
  const Status status = Run(context);
  return *(status.ok() ? Result<std::uint64_t>(Digest()) : status);
}

}  // namespace lowbit::testing
