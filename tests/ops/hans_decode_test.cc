// Each of the decoder's refusals, as one change to a sound stream.
#include "core/elements.h"
#include "lowbit/hans.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

// One core with three tiles of width 8, the last of two groups, and zeros after the stream.
constexpr std::int64_t kCount = 2 * 4096 + 128;
constexpr std::int64_t kFirstWidths = 512;
constexpr std::int64_t kLastWidths = kFirstWidths + 4 * 128;
constexpr std::int64_t kStates = kLastWidths + 128;
constexpr std::int64_t kCounts = kStates + 8192;
constexpr std::int32_t kLength = kCounts + 256 - 512;

class Stream {
 public:
  explicit Stream(const Context& context) : context_(context) {
    const std::vector<BFloat16> x(kCount, BFloat16(-2.0F));
    const HansEncoded encoded = *HansEncode({x, pdf_});
    mantissa_ = BytesOf(encoded.mantissa);
    fixed_ = BytesOf(encoded.fixed);
  }

  template <class T>
  Stream& Set(std::int64_t offset, std::int64_t index, T value) {
    internal::WriteAs(fixed_.data() + offset, index, value);
    return *this;
  }
  Stream& Word(int index, std::int32_t value) { return Set(0, index, value); }
  Stream& Width(std::int64_t row, int g, std::uint16_t value) { return Set(row, g, value); }
  Stream& Count(int g, std::int32_t value) { return Set(kCounts, g, value); }
  Stream& Spill(std::int32_t groups) {
    return Word(3, kCount / 64 - groups).Word(4, groups).Word(64, 64 * groups);
  }

  // Adds bytes at the start of the stream, or takes them off.
  Stream& Grow(int bytes) {
    const auto start = fixed_.begin() + 512;
    bytes > 0 ? fixed_.insert(start, bytes, 0) : fixed_.erase(start, start - bytes);
    return Word(8, kLength + bytes);
  }

  Stream& Sizes(std::size_t mantissa, std::size_t fixed, std::size_t var) {
    mantissa_.resize(mantissa);
    fixed_.resize(fixed);
    var_.resize(var);
    return *this;
  }

  Result<Tensor> Decode(bool reshuff = false, DType dtype = DType::kBFloat16) const {
    return HansDecode({mantissa_, fixed_, var_, pdf_}, {dtype, reshuff}, context_);
  }

 private:
  Context context_;
  HansPdf pdf_ = {};
  std::vector<std::uint8_t> mantissa_;
  std::vector<std::uint8_t> fixed_;
  std::vector<std::uint8_t> var_ = std::vector<std::uint8_t>(kCount);
};

void ExpectDamaged(const Stream& stream, const std::string& text) {
  for (const bool reshuff : {false, true}) {
    EXPECT_THAT(stream.Decode(reshuff), FailsWith(StatusCode::kDamagedData, text));
  }
}

LOWBIT_PATH_SUITE(HansDecodeTest);

TEST(HansDecode, RefusesDamagedHeaders) {
  const Stream sound({});
  ExpectDamaged(Stream(sound).Word(1, 0), "counts 0 cores");
  ExpectDamaged(Stream(sound).Word(0, 57 * 12138).Word(1, 57), "counts 57 cores");
  ExpectDamaged(Stream(sound).Word(0, 12139), "starts with 12139");
  ExpectDamaged(Stream(sound).Word(2, 0), "counts 0 groups");
  ExpectDamaged(Stream(sound).Word(2, 0x7FFFFFFF), "counts 2147483647 groups");
  ExpectDamaged(Stream(sound).Word(3, 0x7FFFFFFF).Word(4, 0x7FFFFFFF), "must add up to 130");
  ExpectDamaged(Stream(sound).Word(64, 64), "its cores spill 64 elements");
  for (const int word : {5, 7, 9, 63, 65, 127}) {
    ExpectDamaged(Stream(sound).Word(word, 1), internal::Format("word {} of the header", word));
  }
  for (const int groups : {-62, 1, 194}) {
    ExpectDamaged(Stream(sound).Spill(groups), "a spill must start at one of its tiles");
  }
  ExpectDamaged(Stream(sound).Word(8, 0), "has no stream");
  for (const int length : {-128, 8320, kLength + 64}) {
    ExpectDamaged(Stream(sound).Word(8, length), "a multiple of 128, at least 8448");
  }
  ExpectDamaged(Stream(sound).Word(8, 0x7FFFFF80), "leaves it");
}

TEST(HansDecode, RefusesBuffersOfTheWrongSize) {
  const Stream sound({});
  const std::size_t fixed = 512 + kLength;
  EXPECT_TRUE(Stream(sound).Sizes(kCount, fixed, 0).Decode().ok());
  ExpectDamaged(Stream(sound).Sizes(kCount, 511, 0), "fixed has 511 bytes");
  ExpectDamaged(Stream(sound).Sizes(kCount, fixed - 1, 0), "leaves it");
  ExpectDamaged(Stream(sound).Sizes(0, fixed, 0), "mantissa has 0 bytes");
  ExpectDamaged(Stream(sound).Sizes(kCount - 1, fixed, 0), "mantissa has 8319 bytes");
  ExpectDamaged(Stream(sound).Sizes(kCount + 64, fixed, 0), "it must have 8320");
  ExpectDamaged(Stream(sound).Spill(2).Sizes(kCount, fixed, 127), "var has 127 bytes");
  // Nothing is allocated for what the header claims.
  ExpectDamaged(Stream(sound).Word(2, 31457280).Word(3, 31457280), "it must have 2013265920");
  EXPECT_THAT(sound.Decode(false, DType::kFloat32), FailsWith(StatusCode::kDamagedData, "float32"));
}

TEST(HansDecode, RefusesBadArguments) {
  EXPECT_THAT(Stream({}).Decode(false, DType::kInt32), IsRefused("dtype is int32"));
  const std::vector<std::uint8_t> bytes(512);
  HansPdf pdf = {};
  EXPECT_THAT(HansDecode({bytes, bytes, bytes, pdf}, {}), IsRefused("dtype is missing"));
  EXPECT_THAT(HansDecode({bytes, bytes, bytes, bytes}, {DType::kFloat16}), IsRefused("pdf is"));
  pdf[1] = -5;
  EXPECT_THAT(HansDecode({bytes, bytes, bytes, pdf}, {DType::kFloat16}), IsRefused("pdf[1] is -5"));
}

TEST_P(HansDecodeTest, RefusesDamageInEveryGroup) {
  const Stream sound(context());
  ASSERT_TRUE(sound.Decode().ok());
  for (int g = 0; g < 64; ++g) {
    for (const int count : {0, 17, -1, 0x10008}) {
      ExpectDamaged(Stream(sound).Count(g, count),
                    internal::Format("{} bits for group {};", count, g));
    }
    ExpectDamaged(Stream(sound).Count(g, 7), internal::Format("in group {}, which is wider", g));
    ExpectDamaged(Stream(sound).Set(kStates + 128, g, std::uint16_t{256}), "the state 256");
    for (const int width : {0, 9, 0x108, 0x8008}) {
      ExpectDamaged(Stream(sound).Width(kFirstWidths + 128, g, width),
                    internal::Format("group {} of tile 1 has width {};", g, width));
    }
    if (g >= 2) ExpectDamaged(Stream(sound).Width(kLastWidths, g, 1), "tile 2 has no group");
    ExpectDamaged(Stream(sound).Width(kFirstWidths, g, 7), "8 bits left for the first tile");
  }
}

TEST_P(HansDecodeTest, RefusesStreamsOfTheWrongLength) {
  const Stream sound(context());
  ExpectDamaged(Stream(sound).Grow(128), "128 bytes are left before its first tile");
  ExpectDamaged(Stream(sound).Grow(-128), "too few bytes for tile 0");
  ExpectDamaged(Stream(sound).Grow(-3 * 128), "too few bytes for tile 2");  // for its words
  ExpectDamaged(Stream(sound).Grow(-5 * 128), "too few bytes for tile 2");  // for its widths
  ExpectDamaged(Stream(sound).Spill(kCount / 64), "bits for group 0");
}

TEST_P(HansDecodeTest, IgnoresTheUnusedBytes) {
  const Stream sound(context());
  EXPECT_EQ(BytesOf(*Stream(sound).Set(512 + kLength, 0, -1).Decode()), BytesOf(*sound.Decode()));
}

}  // namespace
}  // namespace lowbit::testing
