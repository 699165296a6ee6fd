// What every subcommand does with a file that is not what it should be.
#include "cli/command.h"
#include "cli/json.h"

namespace lowbit::testing {
namespace {

using internal::Format;
using ::testing::ElementsAre;

std::string Entry(const std::string& name, const std::string& shape, const std::string& offsets,
                  const std::string& type = "F32") {
  return Format(R"("{}": {{"dtype": "{}", "shape": {}, "data_offsets": {}}})", name, type, shape,
                offsets);
}

// With 16 bytes of data.
std::string FileOf(const std::string& entries) {
  return SafetensorsWith("{" + entries + "}", std::string(16, '\0'));
}

std::string CastOf(const std::string& metadata, const std::string& entry) {
  return FileOf(R"("__metadata__": {"op": "cast")" + metadata + "}, " + entry);
}

using DamagedFiles = CommandTest;

TEST_F(DamagedFiles, AreRefusedWithTheCause) {
  const std::string good = Entry("a", "[2]", "[0, 8]");
  const std::pair<std::string, std::string> files[] = {
      {"", "it is empty"},
      {"abc", "only 3 bytes"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"},
      {"PK\3\4 and so on", "zip archive"},
      {"<!DOCTYPE html>", "web page"},
      {R"({"weight_map": {}})", "index"},
      {BytesIn(std::int64_t{1} << 40) + "{}", "header of 1099511627776 bytes"},
      {FileOf(good).substr(0, 30), "truncated: the header"},
      {FileOf(Entry("a", "[5]", "[0, 20]")), R"(truncated: the tensor "a" ends at byte 20)"},
      {SafetensorsWith("[]"), "must be a JSON object"},
      {FileOf(good + ","), "not valid JSON"},
      {FileOf("\"\xFF\": 1"), "not valid JSON"},
      {SafetensorsWith(std::string("{}\0{", 4)), "holds a NUL"},
      {FileOf(R"("a": )" + std::string(1'000'000, '[')), "nested deeper"},
      {FileOf(good + "," + good), R"(the key "a" twice)"},
      {FileOf(good + "," + Entry("b", "[2]", "[4, 12]")), R"("a" and "b" overlap)"},
      {FileOf(Entry("a", "[2]", "[8, 0]")), "a start and an end"},
      {FileOf(Entry("a", "[2]", "[0, 18446744073709551615]")), "a start and an end"},
      {FileOf(Entry("a", "[-2]", "[0, 8]")), "a list of sizes"},
      {FileOf(Entry("a", "[3]", "[0, 8]")), "take 12 bytes, but its offsets span 8"},
      {FileOf(Entry("a", "[1099511627776]", "[0, 8]")), "take 4398046511104 bytes"},
      {FileOf(Entry("a", "[4294967296, 4294967296]", "[0, 0]")), "overflows"},
      {FileOf(R"("a": 1)"), "has no dtype"},
      {FileOf(R"("__metadata__": {"op": 1})"), "must be a string"},
      {FileOf(Entry(R"(\u001b[2J\n层{})", "[3]", "[0, 8]")), R"("\x1b[2J\n层{}")"},
  };
  for (const auto& [bytes, cause] : files) {
    WriteFile("file", bytes);
    for (const char* line : {"lowbit run file -o out", "lowbit report file", "lowbit check file"}) {
      EXPECT_THAT(Shell(line), IsRefused(cause)) << line;
    }
  }
  EXPECT_THAT(FilesHere(), ElementsAre("file"));
}

TEST_F(DamagedFiles, ThatAreNoSoundCasesAreRefusedWithTheCause) {
  const std::string x = Entry("in.x", "[4]", "[0, 4]", "U8");
  const std::pair<std::string, std::string> files[] = {
      {FileOf(x), "not a case"},
      {CastOf(R"(, "attrs": "dst_type=int8")", x), "attrs is not valid JSON"},
      {CastOf(R"(, "attrs": "{\"saturate\": [1]}")", x), "must be a number, a name"},
      {CastOf(R"(, "attrs": "{\"a\": )" + std::string(100'000, '[') + "\"", x), "nested deeper"},
      {CastOf(R"(, "dtypes": "{\"in.x\": \"fp4\"}")", x), R"(no type "fp4")"},
      {CastOf(R"(, "dtypes": "{\"in.x\": \"float6_e2m3\"}")", x), "no whole rows"},
      {CastOf(R"(, "dtypes": "{\"in.x\": \"int4\"}")", Entry("in.x", "[1]", "[0, 4]")), "only U8"},
      {CastOf("", Entry("in.x", "[1]", "[0, 8]", "F64")), "which no operator takes"},
      {CastOf("", Entry("in.x", "[1,1,1,1,1,1,1,1,1]", "[0, 4]")), "rank 9"},
      {CastOf("", Entry("in.x", "[0, 1099511627776]", "[0, 0]")), "the limit is"},
  };
  for (const auto& [bytes, cause] : files) {
    WriteFile("file", bytes);
    EXPECT_THAT(Shell("lowbit run file -o out"), IsRefused(cause));
  }
}

TEST_F(DamagedFiles, ThatAreNoFilesAreRefused) {
  EXPECT_THAT(Shell("lowbit report missing"), IsRefused(R"("missing": cannot be read: No such)"));
  EXPECT_THAT(Shell("lowbit report ."), IsRefused("is a directory"));
  EXPECT_THAT(Shell("mkfifo pipe; lowbit report pipe"), IsRefused("is a pipe"));
}

TEST_F(DamagedFiles, WithUnalignedTensorsGiveTheRightResult) {
  const std::string header = R"({"__metadata__": {"op": "cast", "attrs": "{\"dst_type\": 2}"}, )" +
                             Entry("in.x", "[2]", "[1, 9]") + "}";
  for (const char* padding : {"", " ", "  ", "   "}) {
    WriteFile("file", SafetensorsWith(header + padding, "?" + BytesIn(3.0F) + BytesIn(100.0F)));
    ASSERT_THAT(Shell("lowbit run file out.y=y.bin"), Succeeds());
    EXPECT_EQ(ReadFile("y.bin"), std::string({3, 100}));
  }
}

TEST(Json, RefusesMoreValuesThanTheLimit) {
  std::string text = R"({"a": [0)";
  for (std::size_t i = 0; i < cli::kMaxJsonValues; ++i) text += ",0";
  EXPECT_THAT(cli::ParseJsonObject("it", text + "]}").status().message(),
              ::testing::HasSubstr("more than the limit"));
}

}  // namespace
}  // namespace lowbit::testing
