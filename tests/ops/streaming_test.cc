// Calls so large that their outputs are streamed past the caches.
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;

constexpr std::int64_t kColumns = 4300;
constexpr std::int64_t kSliceRows = 64;

// A slice is small enough for ordinary stores. The large call repeats it, and so must its outputs.
void ExpectRepeatedOutputs(const TestCall& slice, std::int64_t repeats) {
  const auto repeat = [&](const TensorView& part) {
    TensorSpec spec = part.spec();
    if (spec.shape.rank() > 1) spec.shape[0] *= repeats;
    Tensor whole = *Tensor::Allocate(spec);
    for (std::size_t at = 0; at < whole.byte_size(); at += part.byte_size()) {
      std::copy_n(part.data(), part.byte_size(), whole.data() + at);
    }
    return whole;
  };
  TestCall call(slice.op());
  for (const auto& [name, view] : slice.named().inputs) call.Input(name, repeat(view));
  for (const auto& [name, value] : slice.named().attributes) call.Set(name, value);
  for (const Isa isa : AllPaths()) {
    if (isa == Isa::kReference) continue;
    std::vector<Tensor> part;
    std::vector<Tensor> whole;
    ASSERT_TRUE(RunsAlike(slice, isa, part));
    ASSERT_TRUE(RunsAlike(call, isa, whole)) << Name(isa);
    EXPECT_TRUE(BytesOf(whole[0]) == BytesOf(repeat(part[0]))) << Name(isa);
  }
}

TEST(Streaming, Cast) {
  TestCall call("cast");
  call.Input("x", {kFloat32, {kSliceRows, kColumns}}, {}).Set("dst_type", kFloat6E2M3);
  ExpectRepeatedOutputs(call, 40);
}

TEST(Streaming, DynamicMxQuant) {
  for (const std::int64_t axis : {0, 1}) {
    TestCall call("dynamic_mx_quant");
    call.Input("x", {kFloat32, {kSliceRows, kColumns}}, {}).Set("axis", axis);
    ExpectRepeatedOutputs(call, 40);
  }
}

TEST(Streaming, DynamicMxQuantOfFewColumns) {
  TestCall call("dynamic_mx_quant");
  call.Input("x", {kFloat32, {10, kColumns, 6}}, {}).Set("axis", std::int64_t{1});
  ExpectRepeatedOutputs(call, 40);
}

TEST(Streaming, AntiMxQuant) {
  for (const DType dtype : {kFloat4E2M1, kFloat8E4M3FN}) {
    TestCall call("anti_mx_quant");
    call.Input("x", {dtype, {kSliceRows, kColumns}}, {})
        .Input("mxscale", {kFloat8E8M0, {kSliceRows, internal::DivideUp(kColumns, 64), 2}},
               {.values = oracle::Values::kScales});
    ExpectRepeatedOutputs(call, 50);
  }
}

TEST(Streaming, AntiQuantize) {
  TestCall call("anti_quantize");
  call.Input("src", {kInt4, {kSliceRows, kColumns}}, {})
      .Input("scale", {kFloat32, {kColumns}}, {})
      .Set("policy", std::string("per_channel"));
  ExpectRepeatedOutputs(call, 40);
}

TEST(Streaming, DequantSwigluQuant) {
  TestCall call("dequant_swiglu_quant");
  call.Input("x", {kInt32, {kSliceRows, kColumns}},
             {.values = oracle::Values::kWeights, .magnitude = 100})
      .Input("weight_scale", {kFloat32, {kColumns}},
             {.values = oracle::Values::kScales, .magnitude = 0.01F})
      .Set("quant_mode", std::string("dynamic"));
  ExpectRepeatedOutputs(call, 40);
}

}  // namespace
}  // namespace lowbit::testing
