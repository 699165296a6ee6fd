#include <limits>

#include "core/checks.h"
#include "core/elements.h"
#include "lowbit/hans.h"
#include "oracle/operator_table.h"
#include "support/hans_sample.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using enum DType;
using internal::ReadAs;
using ::testing::Each;
using ::testing::ElementsAre;

Tensor CopyOf(const TensorView& view) {
  Tensor copy = *Tensor::Allocate(view.spec());
  std::copy_n(view.data(), copy.byte_size(), copy.data());
  return copy;
}

template <class T>
std::vector<T> Words(const Tensor& bytes, std::int64_t offset, std::int64_t count) {
  std::vector<T> words(count);
  for (std::int64_t i = 0; i < count; ++i) words[i] = ReadAs<T>(bytes.data() + offset, i);
  return words;
}

std::uint32_t Crc32(const Tensor& bytes) {
  std::uint32_t table[256];
  for (std::uint32_t i = 0; i < 256; ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xEDB88320;
  }
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : BytesOf(bytes)) crc = crc >> 8 ^ table[(crc ^ byte) & 0xFF];
  return ~crc;
}

// With an all-zero pdf, every group has width 8.
std::vector<BFloat16> Incompressible(std::int64_t count) {
  std::vector<BFloat16> x(count, BFloat16(-2.0F));
  return x;
}

// Both operators give the reference's bytes under the harness's conditions, and undo each other.
::testing::AssertionResult RoundTrips(const TestCall& encode, bool reshuff, Isa isa) {
  if (auto same = GivesBytesOf(Isa::kReference, encode, isa); !same) return same;
  std::vector<Tensor> encoded = *(*internal::FindOperator("hans_encode"))->run(encode.named(), {});
  const HansSizes keep = *HansSizesToKeep(encoded[2], reshuff);
  const TensorView& x = encode.named().inputs.at("input_tensor");
  TestCall decode("hans_decode");
  decode.Input("pdf", std::move(encoded[0]))
      .Input("mantissa", std::move(encoded[1]))
      .Input("fixed", CopyOf({encoded[2].data(), keep.fixed_bytes, kUint8, {keep.fixed_bytes}}))
      .Input("var", CopyOf({encoded[3].data(), keep.var_bytes, kUint8, {keep.var_bytes}}))
      .Set("dtype", x.dtype())
      .Set("reshuff", reshuff);
  std::vector<Tensor> decoded;
  if (auto alike = RunsAlike(decode, isa, decoded); !alike) return alike;
  if (BytesOf(decoded[0]) == BytesOf(x)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "other bytes came back from " << encode.Describe();
}

LOWBIT_PATH_SUITE(HansEncodeTest);

TEST_P(HansEncodeTest, RoundTripsWithTheReferenceBytes) {
  ForEachSeed(120, [&](Random& random) {
    const std::int64_t cores = random.OneIn(3) ? random.Between(2, 9) : 1;
    const std::int64_t groups = (cores > 1 ? 512 * cores : 0) + random.Length(700);
    const int widest = random.Between(1, 8);
    HansSample sample = MakeHansSample(random, random.Pick(internal::kWideTypes), groups,
                                       random.Between(1, widest), widest);
    const bool reshuff = random.OneIn(2);
    TestCall call("hans_encode");
    call.Input("input_tensor", std::move(sample.x))
        .Input("pdf", CopyOf(sample.pdf))
        .Set("statistic", random.OneIn(2))
        .Set("reshuff", reshuff)
        .Set("max_cores", random.OneIn(4) ? random.Between(1, 4) : 56);
    if (!reshuff && random.OneIn(2)) {  // odd slots, and spills
      call.Set("fixed_bytes", 512 + random.Between(0, 9000 * cores + 8 * widest * groups));
    }
    return RoundTrips(call, reshuff, GetParam());
  });
}

TEST_P(HansEncodeTest, RoundTripsSpecialValues) {
  for (const DType dtype : internal::kWideTypes) {
    TestCall call("hans_encode");
    call.Input("input_tensor", {dtype, {1100, 64}}, {.non_finite = true}).Set("statistic", true);
    EXPECT_TRUE(RoundTrips(call, /*reshuff=*/false, GetParam()));
  }
}

TEST_P(HansEncodeTest, RoundTripsOutputsThatAreStreamedPastTheCaches) {
  Random random(1);
  for (const bool reshuff : {true, false}) {
    const DType dtype = reshuff ? kBFloat16 : kFloat32;
    TestCall call("hans_encode");
    call.Input("input_tensor", MakeHansSample(random, dtype, 2'200'017 / BitWidth(dtype), 2, 6).x);
    call.Set("statistic", true).Set("reshuff", reshuff);
    if (!reshuff) call.Set("fixed_bytes", std::int64_t{2'000'001});
    EXPECT_TRUE(RoundTrips(call, reshuff, GetParam()));
  }
}

TEST_P(HansEncodeTest, WritesTheDocumentedExample) {
  std::vector<BFloat16> x;
  for (const int bits : {0xC000, 0xA100, 0x0500}) x.insert(x.end(), 4096, BFloat16::FromBits(bits));
  const HansEncoded encoded = *HansEncode({x, HansPdf{}}, {.reshuff = true}, context());
  const Tensor& fixed = encoded.fixed;
  EXPECT_THAT(Words<std::int32_t>(fixed, 0, 9), ElementsAre(12138, 1, 192, 192, 0, 0, 0, 0, 17024));
  EXPECT_THAT(Words<std::uint16_t>(fixed, 512, 128), Each(8));
  EXPECT_THAT(Words<std::uint16_t>(fixed, 768, 4096), Each(0x050D));
  EXPECT_THAT(Words<std::uint16_t>(fixed, 8960, 64), Each(3));
  EXPECT_THAT(Words<std::uint16_t>(fixed, 9088, 4096), Each(6));
  EXPECT_THAT(Words<std::int32_t>(fixed, 17280, 64), Each(3));
  EXPECT_EQ(encoded.keep.fixed_bytes, 512 + 17024);
  EXPECT_EQ(encoded.keep.var_bytes, 0);
}

TEST_P(HansEncodeTest, GivesTheDocumentedChecksums) {
  std::vector<BFloat16> x;
  for (std::uint32_t i = 0; i < 2'000'000; ++i) {
    std::uint32_t h = i * 2654435761U;
    h = (h ^ h >> 15) * 2246822519U;
    x.push_back(BFloat16::FromBits(h >> (16 + i / 64 % 9)));
  }
  const auto checksums = [&](const HansEncodeAttributes& attributes) {
    const HansEncoded encoded = *HansEncode({x}, attributes, context());
    return std::array{Crc32(encoded.mantissa), Crc32(encoded.fixed), Crc32(encoded.var)};
  };
  EXPECT_THAT(checksums({true, true, {}, 2'600'000, 0}), ElementsAre(0x51469B68, 0xDA57A522, 0));
  EXPECT_THAT(checksums({true, true, 48, 2'600'000, 0}), ElementsAre(0x51469B68, 0xDE8B828B, 0));
  EXPECT_THAT(checksums({true, false, {}, 1'000'000, 2'000'000}),
              ElementsAre(0x51469B68, 0xAE47D1A2, 0xDBED4E3F));
  EXPECT_THAT(checksums({true, false, 56, 1'000'000, 2'000'000}),
              ElementsAre(0x51469B68, 0x7AAA9F5F, 0x56B72023));
}

TEST(HansEncode, PicksCapacitiesThatSuitTheWorstData) {
  const std::vector<BFloat16> worst = Incompressible(1 << 21);
  for (const std::int64_t count : {64, 192, 256, 4160, 32768, 65600, 257984, 1 << 20, 1 << 21}) {
    const HansPdf zeros = {};
    const HansEncodeInputs inputs = {{worst, {count}}, zeros};
    for (const std::int64_t cores : {1, 3, 56}) {
      SCOPED_TRACE(internal::Format("{} elements, {} cores", count, cores));
      EXPECT_EQ(HansEncode(inputs, {.max_cores = cores})->keep.var_bytes, 0);
      EXPECT_TRUE(HansEncode(inputs, {.max_cores = cores, .var_bytes = 0}).ok());
      EXPECT_TRUE(HansEncode(inputs, {.max_cores = cores, .fixed_bytes = 512 + count}).ok());
      const HansEncoded compact = *HansEncode(inputs, {.reshuff = true, .max_cores = cores});
      EXPECT_LE(compact.var.byte_size(), compact.keep.var_bytes + 2 * 4096 * cores);
    }
  }
}

TEST(HansEncode, OrdersEntriesAsTheDeviceDoes) {
  HansPdf pdf = {};
  pdf[7] = pdf[9] = 2139095040;
  pdf[3] = 2139095039;
  pdf[0] = -8388608;
  pdf[1] = -2147483647;
  const auto rank_of = [&](int symbol) {
    const std::vector<Float16> x(64, Float16::FromBits(symbol << 8));
    return ReadAs<std::uint16_t>(HansEncode({x, pdf})->fixed.data() + 512 + 128, 0);
  };
  EXPECT_THAT((std::array{rank_of(7), rank_of(9), rank_of(3), rank_of(2), rank_of(255), rank_of(1),
                          rank_of(0)}),
              ElementsAre(0, 1, 2, 3, 253, 254, 255));
}

TEST(HansEncode, RefusesEntriesWithoutAnOrderUnlessItCounts) {
  const std::vector<BFloat16> x(64);
  for (const std::int32_t entry :
       {-1, -8388607, 2139095041, std::numeric_limits<std::int32_t>::min()}) {
    HansPdf pdf = {};
    pdf[200] = entry;
    EXPECT_THAT(HansEncode({x, pdf}), IsRefused(internal::Format("pdf[200] is {}", entry)));
    EXPECT_TRUE(HansEncode({x, pdf}, {.statistic = true}).ok());
  }
}

TEST(HansEncode, RefusesBadArguments) {
  const auto specs = [](DType dtype, std::int64_t count, const HansEncodeAttributes& attributes) {
    return HansEncodeSpecs({{nullptr, 0, dtype, {count}}, {nullptr, 0, kInt32, {256}}}, attributes);
  };
  EXPECT_TRUE(specs(kFloat32, kHansMaxElements, {}).ok());
  EXPECT_THAT(specs(kInt32, 64, {}), IsRefused("the type of input_tensor is int32"));
  for (const std::int64_t count : {std::int64_t{0}, std::int64_t{100}, kHansMaxElements + 64}) {
    EXPECT_THAT(specs(kFloat16, count, {}), IsRefused("a positive multiple of 64"));
  }
  EXPECT_THAT(specs(kFloat16, 64, {.max_cores = 0}), IsRefused("max_cores is 0"));
  EXPECT_THAT(specs(kFloat16, 64, {.max_cores = 57}), IsRefused("max_cores is 57"));
  EXPECT_THAT(specs(kFloat16, 64, {.var_bytes = -1}), IsRefused("var_bytes is -1"));
  for (const std::int64_t huge : {kHansMaxCapacity + 1, std::numeric_limits<std::int64_t>::max()}) {
    EXPECT_THAT(specs(kFloat16, 64, {.fixed_bytes = huge}), IsRefused("fixed_bytes is"));
    EXPECT_THAT(specs(kFloat16, 64, {.var_bytes = huge}), IsRefused("var_bytes is"));
  }
  const std::vector<BFloat16> x(64);
  EXPECT_THAT(HansEncode({x}), IsRefused("pdf is missing"));
  EXPECT_THAT(HansEncode({x, std::vector<float>(256)}), IsRefused("pdf is float32 [256]"));
  EXPECT_THAT(HansEncode({x, std::vector<std::int32_t>(255)}), IsRefused("pdf is int32 [255]"));
}

TEST(HansEncode, RefusesCapacitiesThatAreTooSmall) {
  const std::vector<BFloat16> x = Incompressible(32768);
  const auto encode = [&](bool reshuff, std::int64_t fixed, std::int64_t var) {
    return HansEncode({x, HansPdf{}}, {.reshuff = reshuff, .fixed_bytes = fixed, .var_bytes = var});
  };
  const auto too_small = [](const std::string& text) {
    return FailsWith(StatusCode::kBufferTooSmall, text);
  };
  EXPECT_THAT(encode(false, 511, 50000), too_small("at least 512"));
  EXPECT_THAT(encode(true, 42239, 50000), too_small("at least 42240"));
  EXPECT_THAT(encode(false, 34496, 7743), too_small("together they must be at least 42240"));
  EXPECT_THAT(encode(false, 34496, 8191), too_small("8192 symbols find no room"));
  EXPECT_TRUE(encode(false, 34496, 8192).ok());
}

}  // namespace
}  // namespace lowbit::testing
