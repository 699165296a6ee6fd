// lowbit run: cases and raw dumps.
#include "cli/command.h"
#include "lowbit/generate.h"
#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Pair;

class RunCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    WriteCase("case", "dynamic_mx_quant", {{{"x", x_}}});
    WriteFile("x.bin", BytesIn(x_));
  }

  // Checks that the file is the case with its outputs.
  void ExpectComputed(const std::string& path) const {
    const cli::SafetensorsFile file = *cli::SafetensorsFile::Open(path);
    const cli::Case written = *ReadCase(file.contents);
    ASSERT_THAT(file.contents.tensors, ElementsAre(Key("in.x"), Key("out.mxscale"), Key("out.y")));
    EXPECT_EQ(BytesIn(written.call.inputs.at("x")), BytesIn(x_));
    EXPECT_EQ(written.outputs.at("y").spec(), mx_.y.spec());
    EXPECT_EQ(BytesIn(written.outputs.at("y")), BytesIn(mx_.y));
    EXPECT_EQ(BytesIn(written.outputs.at("mxscale")), BytesIn(mx_.mxscale));
  }

  const Tensor x_ = *oracle::Generate({DType::kBFloat16, {16, 256}});
  const DynamicMxQuantOutputs<Tensor> mx_ = *DynamicMxQuant(x_);
};

TEST_F(RunCommand, WritesTheCaseWithItsOutputsOnEveryPath) {
  EXPECT_THAT(Shell("lowbit run case -o a"), ::testing::FieldsAre(0, "", ""));
  EXPECT_THAT(Shell("lowbit run case -o b --reference && lowbit run --threads 3 case -o c"),
              Succeeds());
  for (const char* path : {"a", "b", "c"}) ExpectComputed(path);
}

TEST_F(RunCommand, ReplacesStaleOutputsAndDropsWhatOnlyVectorsHave) {
  cli::Safetensors stale =
      cli::StoreCall(**internal::FindOperator("dynamic_mx_quant"), {{{"x", x_}}});
  ASSERT_TRUE(StoreOutputs({{"y", mx_.mxscale}}, stale).ok());
  stale.tensors["lo.y"] = stale.tensors["hi.y"] = stale.tensors["out.y"];
  for (const char* key : {"source", "compare", "error", "note"}) stale.metadata[key] = "old";
  ASSERT_TRUE(WriteSafetensors(stale, "stale").ok());
  ASSERT_THAT(Shell("lowbit run stale -o fresh"), Succeeds());
  ExpectComputed("fresh");
  EXPECT_THAT(cli::SafetensorsFile::Open("fresh")->contents.metadata,
              ElementsAre(Key("attrs"), Key("dtypes"), Pair("note", "old"), Key("op")));
}

TEST_F(RunCommand, TakesTheFormatsOwnNarrowTypesAndCannsCodes) {
  const std::string cast = R"("__metadata__": {"op": "cast", "attrs": "{\"dst_type\": 2}")";
  const auto expect = [&](const std::string& rest, const std::string& data, const std::string& y) {
    WriteFile("narrow", SafetensorsWith("{" + cast + rest + R"(, "data_offsets": [0, 1]}})", data));
    ASSERT_THAT(Shell("lowbit run narrow out.y=y.bin:int8"), Succeeds());
    EXPECT_EQ(ReadFile("y.bin"), y);
  };
  expect(R"(}, "in.x": {"dtype": "F8_E4M3", "shape": [1])", {0x44}, {3});
  expect(R"(}, "in.x": {"dtype": "F8_E5M2", "shape": [1])", {0x44}, {4});
  expect(R"(}, "in.x": {"dtype": "F8_E8M0", "shape": [])", "\x80", {2});
  expect(R"(}, "in.x": {"dtype": "F4", "shape": [2])", {0x72}, {1, 6});
  expect(R"(, "dtypes": "{\"in.x\": 29}"}, "in.x": {"dtype": "U8", "shape": [1])", {0x72}, {2, 7});
}

TEST_F(RunCommand, RefusesUnknownNamesAndListsTheKnownOnes) {
  WriteCase("tensor", "cast", {{{"input", x_}}});
  EXPECT_THAT(Shell("lowbit run tensor -o out"),
              IsRefused(R"(no tensor "in.input"; its tensors are in.x, out.y)"));
  WriteCase("attribute", "cast", {{{"x", x_}}, {{"to", true}}});
  EXPECT_THAT(Shell("lowbit run attribute -o out"),
              IsRefused(R"(no attribute "to"; the attributes are dst_type, round_mode)"));
  WriteFile("types",
            SafetensorsWith(R"({"__metadata__": {"op": "cast", "dtypes": "{\"x\": 29}"}})"));
  EXPECT_THAT(Shell("lowbit run types -o out"),
              IsRefused(R"(no tensor "x"; its tensors are in.x)"));
  WriteFile("operator", SafetensorsWith(R"({"__metadata__": {"op": "Cast"}})"));
  EXPECT_THAT(Shell("lowbit run operator -o out"), IsRefused("the operators are cast, "));
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(RunCommand, RefusesAWrongCall) {
  EXPECT_THAT(Shell("lowbit"), IsRefused("name a subcommand"));
  EXPECT_THAT(Shell("lowbit walk"), IsRefused("walk"));
  EXPECT_THAT(Shell("lowbit run"), IsRefused("CASE is required"));
  EXPECT_THAT(Shell("lowbit run case"), IsRefused("give -o OUT"));
  EXPECT_THAT(Shell("lowbit run case other -o out"), IsRefused("only out.NAME=FILE may follow"));
  EXPECT_THAT(Shell("lowbit run case -o out --threads 0"), IsRefused("--threads"));
  EXPECT_THAT(Shell("LOWBIT_ISA=sse lowbit run case -o out"), IsRefused("LOWBIT_ISA"));
  EXPECT_THAT(Shell("lowbit run --help").out, HasSubstr("kronecker_p1"));
  EXPECT_THAT(Shell("lowbit --version"), Succeeds());
}

TEST_F(RunCommand, TakesAnyFileName) {
  for (const std::string name :
       {"[a,b].safetensors", "two words", "a=b:c", "cast", "模型", "check"}) {
    fs::copy_file("case", name);
    ASSERT_THAT(Shell(internal::Format("lowbit run '{0}' -o '{0}'", name)), Succeeds());
    ExpectComputed(name);
  }
}

TEST_F(RunCommand, KeepsTheOldOutputWhenTheCallIsRefusedOrTheDiskIsFull) {
  WriteFile("out", "precious");
  WriteCase("bad", "dynamic_mx_quant", {{{"x", x_}}, {{"blocksize", std::int64_t{48}}}});
  const auto before = FilesHere();
  EXPECT_THAT(Shell("lowbit run bad -o out"), IsRefused("blocksize is 48"));
  // The dump fits and the case does not, so neither may appear.
  EXPECT_THAT(Shell("ulimit -f 4; lowbit run case out.mxscale=s.bin -o out"),
              IsRefused(R"(cannot write "out")"));
  EXPECT_THAT(Shell("lowbit run case -o nowhere/out"), IsRefused("No such file or directory"));
  EXPECT_THAT(Shell("lowbit run case -o ."), IsRefused("Is a directory"));
  EXPECT_EQ(ReadFile("out"), "precious");
  EXPECT_EQ(FilesHere(), before);
}

TEST_F(RunCommand, FollowsLinksAndKeepsPermissions) {
  ASSERT_THAT(Shell("mkdir d; echo old >d/real; chmod 640 d/real; ln -s real d/link; "
                    "ln -s later d/dangling; umask 022; "
                    "lowbit run case -o d/link && lowbit run case -o d/dangling"),
              Succeeds());
  EXPECT_TRUE(fs::is_symlink("d/link") && fs::is_symlink("d/dangling"));
  ExpectComputed("d/real");
  ExpectComputed("d/later");
  EXPECT_EQ(fs::status("d/real").permissions(), fs::perms{0640});
  EXPECT_EQ(fs::status("d/later").permissions(), fs::perms{0644});
  EXPECT_THAT(Shell("ln -s loop loop; lowbit run case -o loop"), IsRefused("symbolic links"));
}

TEST_F(RunCommand, WritesIntoAPipeWithoutReplacingIt) {
  ASSERT_THAT(Shell("mkfifo pipe; cat pipe >copy & lowbit run case -o pipe && wait"), Succeeds());
  EXPECT_TRUE(fs::is_fifo("pipe"));
  ExpectComputed("copy");
}

TEST_F(RunCommand, GoesFromRawDumpsToRawDumpsAndToACase) {
  ASSERT_THAT(Shell("lowbit run dynamic_mx_quant axis=-1 dst_type=float4_e2m1 dst_type_max=0.0 "
                    "in.x=x.bin:bfloat16:16x256 out.y=y.bin out.mxscale=s.bin -o out"),
              Succeeds());
  EXPECT_EQ(ReadFile("y.bin"), BytesIn(mx_.y));
  EXPECT_EQ(ReadFile("s.bin"), BytesIn(mx_.mxscale));
  ExpectComputed("out");
  EXPECT_THAT(Shell("lowbit run out -o again && cmp out again"), Succeeds());
}

TEST_F(RunCommand, RoundTripsHansThroughDumpsWithoutShapes) {
  EXPECT_THAT(Shell("lowbit run hans_encode statistic=true in.input_tensor=x.bin:bfloat16 "
                    "out.pdf=p out.mantissa=m out.fixed=f out.var=v && "
                    "lowbit run hans_decode dtype=27 in.pdf=p:int32 in.mantissa=m:uint8 "
                    "in.fixed=f:uint8 in.var=v:uint8 out.output=back && cmp x.bin back"),
              Succeeds());
}

TEST_F(RunCommand, RefusesAWrongRawCall) {
  const std::pair<std::string, std::string> calls[] = {
      {"in.x=x.bin:float32:16x256 -o out", R"(takes 16384 bytes, but "x.bin" has 8192 bytes)"},
      {"in.x=x.bin:float16:16x128 -o out", R"(takes 4096 bytes, but "x.bin" has 8192 bytes)"},
      {"in.x=x.bin -o out", "in.x has no type"},
      {"x=x.bin:float16 -o out", "write in.x"},
      {"in.x=x.bin:half:4096 -o out", "the types are float32, "},
      {"in.x=x.bin:float16:16x -o out", "write it as in 4x64"},
      {"in.x=x.bin:float16:-1x256 -o out", "cannot be negative"},
      {"in.x=x.bin:float16:4294967296x4294967296 -o out", "the limit is"},
      {"in.x=x.bin:float16 axis=0 axis=0 -o out", "given twice"},
      {"in.x=x.bin:float16 axis -o out", "NAME=VALUE"},
      {"in.x=x.bin:float16 out.z=out", "its tensors are"},
      {"in.x=x.bin:float16 out.y=out:int4", "out.y is float4_e2m1 [4096], not int4 [4096]"},
      {"in.x=x.bin:float16 out.y=./x.bin", "also an input"},
      {"in.x=x.bin:float16 -o x.bin", "also an input"},
      {"in.x=x.bin:float16 out.y=out out.mxscale=./out", "another output"},
  };
  for (const auto& [words, reason] : calls) {
    EXPECT_THAT(Shell("lowbit run dynamic_mx_quant " + words), IsRefused(reason)) << words;
  }
  EXPECT_THAT(Shell("lowbit run mx in.x=x.bin:float16 -o out"), IsRefused("the operators are"));
  EXPECT_THAT(Shell("lowbit run case out.y=case"), IsRefused("also an input"));
  EXPECT_THAT(FilesHere(), ElementsAre("case", "x.bin"));
  EXPECT_EQ(ReadFile("x.bin"), BytesIn(x_));
}

}  // namespace
}  // namespace lowbit::testing
