// What the oracle takes from a HANS candidate.
#include "oracle/candidates.h"

namespace lowbit::testing {
namespace {

using oracle::CheckHansEncode;
using oracle::Outcome;
using oracle::Verdict;

Tensor Weights(std::int64_t count) {
  return *oracle::Generate({DType::kBFloat16, {count}}, {.values = oracle::Values::kWeights});
}

// As torch_npu holds the buffers.
TensorView InInputType(const Tensor& bytes) {
  return {bytes.data(), bytes.byte_size(), DType::kBFloat16, {bytes.byte_size() / 2}};
}

TensorView Front(const Tensor& bytes, std::size_t size) {
  return {bytes.data(), size, DType::kUint8, {size}};
}

TEST(HansVerdict, TakesTheCoreCountAndCapacitiesFromTheCandidate) {
  const Tensor x = Weights(57 * 32768);
  for (const std::int64_t cores : {1, 48, 56}) {
    const HansEncoded device =
        *HansEncode({x}, {true, cores == 48, cores, cores == 48 ? 4000000 : 900002, 2000000});
    const HansEncodeOutputs<TensorView> outputs{device.pdf, InInputType(device.mantissa),
                                                InInputType(device.fixed), InInputType(device.var)};
    LOWBIT_EXPECT_PASS(CheckHansEncode({x}, {true, cores == 48}, outputs));
    EXPECT_THAT(MistakesIn(CheckHansEncode({x}, {true, cores == 48, 40}, outputs)),
                ::testing::ElementsAre(oracle::Mistake::kCoreCount));
  }
}

TEST(HansVerdict, TakesACapacityThatSufficesOnlyForTheCandidatesCores) {
  const Tensor x = Weights(3 * 32768);
  const HansEncoded encoded = *HansEncode({x}, {true, true, 1});
  LOWBIT_EXPECT_PASS(
      CheckHansEncode({x}, {true, true, {}, encoded.fixed.byte_size()}, {.fixed = encoded.fixed}));
}

TEST(HansVerdict, TakesBuffersThatAreCutToTheBytesInUseButNoShorter) {
  const Tensor x = Weights(65536);
  const HansCompressed cut = *HansCompress(x);
  const auto check = [&](const TensorView& fixed, bool reshuff) {
    return CheckHansEncode({x}, {true, reshuff}, {cut.pdf, cut.mantissa, fixed, cut.var});
  };
  LOWBIT_EXPECT_PASS(check(cut.fixed, true));
  EXPECT_THAT(check(Front(cut.fixed, cut.fixed.byte_size() - 1), true).refusal,
              IsRefused("but must have"));
  EXPECT_THAT(check(Front(cut.fixed, 7), true).refusal, IsRefused("has 7 bytes"));
  EXPECT_THAT(MistakesIn(check(cut.fixed, false)),
              ::testing::ElementsAre(oracle::Mistake::kReshuff));
}

TEST(HansVerdict, JudgesTheSpillWithoutFixedOnlyIfItIsKnown) {
  const Tensor x = Weights(65536);
  const HansEncodeAttributes attributes{true, false, 2, 20000};
  const HansEncoded encoded = *HansEncode({x}, attributes);
  const Verdict known = CheckHansEncode({x}, attributes, {.var = encoded.var});
  LOWBIT_EXPECT_PASS(known);
  EXPECT_EQ(known.outputs[3].matched, encoded.keep.var_bytes);
  EXPECT_EQ(CheckHansEncode({x}, {true}, {.var = encoded.var}).outcome, Outcome::kNotJudged);
}

TEST(HansVerdict, SaysWhichStreamIsWrong) {
  const Tensor x = Weights(3 * 32768);
  HansEncoded encoded = *HansEncode({x}, {true, true});
  encoded.fixed.data()[encoded.keep.fixed_bytes - 1] ^= 1;
  const Verdict verdict = CheckHansEncode({x}, {true, true}, {.fixed = encoded.fixed});
  EXPECT_EQ(verdict.outputs.at(2).pattern, "only in the stream of core 2; only in its tail");
}

TEST(HansVerdict, TakesTheTypeAndShapeOfADecodedTensor) {
  const Tensor x = Weights(256);
  const HansCompressed stream = *HansCompress(x);
  const HansDecodeInputs inputs{stream.mantissa, stream.fixed, stream.var, stream.pdf};
  const TensorView matrix(x.data(), x.byte_size(), x.dtype(), {4, 64});
  LOWBIT_EXPECT_PASS(oracle::CheckHansDecode(inputs, {.reshuff = true}, matrix));
}

}  // namespace
}  // namespace lowbit::testing
