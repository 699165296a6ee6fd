#include "engine.h"

#include <lowbit/generate.h>
#include <lowbit/lowbit.h>
#include <lowbit/oracle.h>

#include <cstdio>
#include <cstring>
#include <vector>

namespace {

using lowbit::DType;
using lowbit::Tensor;
namespace oracle = lowbit::oracle;

bool Holds(bool condition, const char* what) {
  if (!condition) std::fprintf(stderr, "wrong: %s\n", what);
  return condition;
}

bool Accepted(const oracle::Verdict& verdict) {
  return Holds(verdict.passed(), verdict.ToString().c_str());
}

template <class T>
bool Equals(const Tensor& tensor, const std::vector<T>& expected) {
  return tensor.byte_size() == expected.size() * sizeof(T) &&
         std::memcmp(tensor.data(), expected.data(), tensor.byte_size()) == 0;
}

// Answers that flush-to-zero, fused arithmetic or a compiler that assumes finite values would
// spoil.
bool GivesKnownAnswers(const lowbit::Context& context) {
  const std::vector<std::int8_t> codes = {3, -1};
  lowbit::AntiQuantizeAttributes per_tensor;
  per_tensor.policy = lowbit::AntiQuantizePolicy::kPerTensor;
  const Tensor subnormals = *AntiQuantize({codes, lowbit::FloatFromBits(1)}, per_tensor, context);

  std::vector<lowbit::BFloat16> blocks(64, lowbit::BFloat16(6.0F));
  blocks[40] = lowbit::BFloat16::FromBits(0x7FC0);
  const auto mx = *DynamicMxQuant(blocks, {}, context);

  lowbit::FlatQuantAttributes nan_ratio;
  nan_ratio.clip_ratio = lowbit::FloatFromBits(0x7FC00000);
  const lowbit::TensorView matrix(blocks, {8, 8});
  const auto refused = FlatQuant({{blocks, {1, 8, 8}}, matrix, matrix}, nan_ratio, context);

  return Holds(Equals<std::uint32_t>(subnormals, {3, 0x80000001}), "subnormal products") &&
         Holds(Equals<std::uint8_t>(mx.mxscale, {127, 255}), "the scale of a block with NaN") &&
         Holds(refused.status().message().find("clip_ratio is nan") != std::string::npos,
               "the refusal of a NaN");
}

bool RunsEveryOperator(const lowbit::Context& context) {
  const Tensor x = *oracle::Generate({DType::kBFloat16, {64, 32, 32}}, {1});
  const Tensor weights = *oracle::Generate(x.spec(), {2, oracle::Values::kWeights});
  const Tensor factor = *oracle::Generate({x.dtype(), {32, 32}}, {3, oracle::Values::kWeights});
  const Tensor int4 = *oracle::Generate({DType::kInt4, {64, 64}}, {4});
  lowbit::AntiQuantizeAttributes per_tensor;
  per_tensor.policy = lowbit::AntiQuantizePolicy::kPerTensor;

  const auto mx = *DynamicMxQuant(x, {}, context);
  const auto swiglu = *DequantSwigluQuant({x}, {}, context);
  const auto flat = *FlatQuant({weights, factor, factor}, {}, context);
  const Tensor wide = *AntiQuantize({int4, 0.1F}, per_tensor, context);
  const Tensor back = *HansDecompress(*HansCompress(x, context), context);

  return Accepted(oracle::CheckDynamicMxQuant(x, {}, {mx.y, mx.mxscale})) &&
         Accepted(oracle::CheckDequantSwigluQuant({x}, {}, {swiglu.y, swiglu.scale})) &&
         Accepted(
             oracle::CheckFlatQuant({weights, factor, factor}, {}, {flat.out, flat.quant_scale})) &&
         Accepted(oracle::CheckAntiQuantize({int4, 0.1F}, per_tensor, wide)) &&
         Holds(std::memcmp(back.data(), x.data(), x.byte_size()) == 0, "the HANS round trip");
}

}  // namespace

bool EngineWorks() {
  lowbit::ThreadPool pool(2);
  for (const auto& [isa, name] : lowbit::Names<lowbit::Isa>::kAll) {
    if (!IsSupported(isa)) continue;
    if (!GivesKnownAnswers({&pool, isa}) || !RunsEveryOperator({&pool, isa})) return false;
    std::printf("all five operators work on %s\n", name.data());
  }
  return true;
}
