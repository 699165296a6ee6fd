// HANS as a caller meets it: the one-call forms, its own buffers and its own threads.
#include "lowbit/hans.h"

#include "core/checks.h"
#include "lowbit/thread_pool.h"
#include "support/hans_sample.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;

Tensor Weights(DType dtype, const Shape& shape) {
  return *oracle::Generate({dtype, shape},
                           {.values = oracle::Values::kWeights, .magnitude = 0.02F});
}

LOWBIT_PATH_SUITE(HansTest);

TEST_P(HansTest, CompressKeepsTypeShapeAndBits) {
  for (const DType dtype : internal::kWideTypes) {
    for (const Shape& shape : {Shape{64}, Shape{3, 8, 8}, Shape{5, 320, 64}}) {
      const Tensor x = *oracle::Generate({dtype, shape}, {.non_finite = true});
      const Tensor back = *HansDecompress(*HansCompress(x, context()), context());
      EXPECT_EQ(back.spec(), x.spec());
      EXPECT_EQ(BytesOf(back), BytesOf(x));
    }
  }
}

TEST_P(HansTest, HistogramCountsEveryTopByte) {
  ThreadPool pool(3);
  ForEachSeed(30, [&](Random& random) {
    const DType dtype = random.Pick(internal::kWideTypes);
    const Tensor x = MakeHansSample(random, dtype, random.Length(10000), 1, random.Between(1, 8)).x;
    const int size = BitWidth(dtype) / 8;
    HansPdf expected = {};
    for (std::size_t i = size - 1; i < x.byte_size(); i += size) ++expected[x.data()[i]];
    const Context context = {random.OneIn(2) ? &pool : nullptr, GetParam()};
    return ::testing::AssertionResult(*HansHistogram(x, context) == expected);
  });
}

TEST(HansCompress, HoldsOnlyTheBytesWorthKeeping) {
  const Tensor x = Weights(kBFloat16, {1024, 1024});
  const HansCompressed compressed = *HansCompress(x);
  const HansEncoded encoded = *HansEncode({x}, {.statistic = true, .reshuff = true});
  EXPECT_EQ(BytesOf(compressed.fixed),
            std::vector(encoded.fixed.data(), encoded.fixed.data() + encoded.keep.fixed_bytes));
  EXPECT_EQ(compressed.var.byte_size(), 0);
  EXPECT_NEAR(1.0 * x.byte_size() / compressed.byte_size(), 1.3, 0.03);
}

TEST(HansCompress, PaysFromTheDocumentedSize) {
  EXPECT_GT(HansCompress(Weights(kBFloat16, {8192}))->byte_size(), 2 * 8192);
  EXPECT_LT(HansCompress(Weights(kBFloat16, {12288}))->byte_size(), 2 * 12288);
}

TEST(HansDecompress, RefusesASpecThatDisagrees) {
  HansCompressed compressed = *HansCompress(Weights(kFloat16, {2, 64}));
  compressed.spec.shape = {3, 64};
  EXPECT_THAT(HansDecompress(compressed), FailsWith(StatusCode::kDamagedData, "float16 [3, 64]"));
  EXPECT_THAT(HansDecompress({}), IsRefused("HansDecompress: mantissa is missing"));
}

TEST(HansSizesToKeep, KeepsAllSlotsOfSeveralCores) {
  const HansEncoded two = *HansEncode({Weights(kBFloat16, {65536})}, {.statistic = true});
  EXPECT_EQ(two.keep.fixed_bytes, two.fixed.byte_size());
  const HansEncoded one = *HansEncode({Weights(kBFloat16, {32768})}, {.statistic = true});
  EXPECT_LT(one.keep.fixed_bytes, one.fixed.byte_size());
  EXPECT_THAT(HansSizesToKeep(std::vector<std::uint8_t>(512), false),
              FailsWith(StatusCode::kDamagedData, "0 cores"));
  EXPECT_THAT(HansSizesToKeep({nullptr, 0, kUint8, {512}}, false),
              FailsWith(StatusCode::kBufferTooSmall, "fixed"));
}

// As torch_npu has them: one table for both directions, and buffers of the input's type.
TEST(HansEncodeInto, TakesTheTableInPlaceAndBuffersOfAnyType) {
  const Tensor x = Weights(kFloat32, {128, 256});
  HansPdf pdf;
  pdf.fill(-1);
  std::vector<float> mantissa(32768 * 3 / 4);
  std::vector<float> fixed(4000);
  std::vector<float> var(8192);
  const HansEncodeOutputs<MutableTensorView> outputs = {pdf, mantissa, fixed, var};
  ASSERT_TRUE(HansEncodeInto({x, pdf}, {.statistic = true}, outputs).ok());
  EXPECT_EQ(pdf, *HansHistogram(x));
  EXPECT_GT(HansSizesToKeep(fixed, false)->var_bytes, 0);

  Tensor back = *Tensor::Allocate(x.spec());
  ASSERT_TRUE(HansDecodeInto({mantissa, fixed, var, pdf}, {}, back).ok());
  EXPECT_EQ(BytesOf(back), BytesOf(x));
  EXPECT_THAT(HansDecodeInto({mantissa, fixed, var, pdf}, {kFloat32}, var),
              IsRefused("it must be float32 [32768]"));
  EXPECT_THAT(HansEncodeInto({x, pdf}, {}, {pdf, mantissa, fixed, mantissa}),
              IsRefused("var overlaps mantissa"));
}

// One of two threads that each run their own share of the tasks.
class Share final : public Executor {
 public:
  explicit Share(int part) : part_(part) {}

  int NumWorkers() const override { return 2; }
  void Run(int count, Task task) override {
    ++rounds_;
    if (part_ < count) task(part_);
  }

  int rounds() const { return rounds_; }

 private:
  int part_;
  int rounds_ = 0;
};

TEST(Hans, RefusesAnExecutorThatRunsOnlyItsShare) {
  const Tensor x = Weights(kBFloat16, {1 << 19});
  const HansCompressed compressed = *HansCompress(x);
  const auto refused = IsRefused("the executor ran 1 of 2 tasks");
  for (const int part : {0, 1}) {
    Share share(part);
    EXPECT_THAT(HansHistogram(x, {&share}), refused);
    EXPECT_THAT(HansCompress(x, {&share}), refused);
    EXPECT_THAT(HansEncode({x, compressed.pdf}, {}, {&share}), refused);
    EXPECT_THAT(HansDecompress(compressed, {&share}), refused);
  }
}

// Were there a barrier after each round, neither thread would wait at it alone.
TEST(Hans, TakesAsManyRoundsOnEachSharingThread) {
  const Tensor x = Weights(kBFloat16, {4096});
  Share first(0);
  Share second(1);
  EXPECT_EQ(BytesOf(HansCompress(x, {&first})->fixed), BytesOf(HansCompress(x)->fixed));
  EXPECT_THAT(HansCompress(x, {&second}), IsRefused("the executor ran 0 of 1 tasks"));
  EXPECT_EQ(first.rounds(), second.rounds());
}

}  // namespace
}  // namespace lowbit::testing
