// lowbit check
#include "cli/command.h"
#include "cli/json.h"
#include "lowbit/generate.h"
#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class CheckCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    const Tensor x =
        *oracle::Generate({DType::kFloat16, {4, 64}}, {.values = oracle::Values::kWeights});
    auto mx = *DynamicMxQuant(x);
    const auto write = [&](const std::string& path, const internal::NamedTensors& outputs) {
      WriteCase(path, "dynamic_mx_quant", {{{"x", x}}}, outputs);
    };
    WriteFile("x.bin", BytesIn(x));
    WriteFile("y.bin", BytesIn(mx.y));
    write("good", {{"y", mx.y}, {"mxscale", mx.mxscale}});
    write("bare", {});
    mx.y.data()[35] ^= 0x20;  // element [1, 7]
    WriteFile("flipped.bin", BytesIn(mx.y));
    write("flipped", {{"y", mx.y}, {"mxscale", mx.mxscale}});
    const auto floored = *DynamicMxQuant(x, {.round_mode = RoundMode::kFloor});
    write("floored", {{"y", floored.y}, {"mxscale", floored.mxscale}});
  }
};

TEST_F(CheckCommand, PassesRightOutputsAndLocatesAWrongOne) {
  EXPECT_THAT(Shell("lowbit check good"), Succeeds());
  EXPECT_THAT(Shell("lowbit check flipped"), FieldsAre(1, HasSubstr("[1, 7]"), ""));
  EXPECT_THAT(Shell("lowbit check floored"), FieldsAre(1, HasSubstr("floor"), ""));
}

TEST_F(CheckCommand, ReportsEveryCaseAfterARefusal) {
  EXPECT_THAT(Shell("lowbit check missing flipped good"),
              FieldsAre(2,
                        AllOf(HasSubstr(R"("flipped": )"), HasSubstr(R"("good": )"),
                              HasSubstr("3 cases: 1 passed, 1 failed, 0 not judged, 1 refused")),
                        HasSubstr(R"("missing": cannot be read)")));
  EXPECT_EQ(Shell("lowbit check flipped good").status, 1);
}

TEST_F(CheckCommand, DoesNotPassWhatItDidNotJudge) {
  EXPECT_THAT(Shell("lowbit check bare"), IsRefused("at least one of out.y, out.mxscale"));
  // A device leaves the scale of the static mode undefined.
  const std::vector<Float16> x(8);
  const std::vector<float> scale(1);
  WriteCase("undefined", "dequant_swiglu_quant", {{{"x", {x, {1, 8}}}}}, {{"scale", scale}});
  EXPECT_THAT(Shell("lowbit check undefined good"), FieldsAre(1, HasSubstr("1 not judged"), ""));
}

TEST_F(CheckCommand, IgnoresWhatAVectorSaysAboutItself) {
  cli::SafetensorsFile file = *cli::SafetensorsFile::Open("flipped");
  file.contents.tensors["lo.y"] = file.contents.tensors["hi.y"] = file.contents.tensors["out.y"];
  file.contents.metadata["compare"] = R"({"out.y": {"rule": "between"}})";
  ASSERT_TRUE(WriteSafetensors(file.contents, "excused").ok());
  EXPECT_EQ(Shell("lowbit check excused").status, 1);
}

TEST_F(CheckCommand, PrintsOneJsonArray) {
  const Outcome outcome =
      Shell("lowbit check --json good flipped floored \"$(printf 'a\\377\\n\\\"')\"");
  EXPECT_EQ(outcome.status, 2);
  const Result<cli::Json> parsed = cli::ParseJsonObject("it", R"({"all": )" + outcome.out + "}");
  ASSERT_TRUE(parsed.ok()) << outcome;
  const auto at = [](const cli::Json& array, int index) {
    return std::get<cli::Json::Array>(array.value).at(index);
  };
  const cli::Json& all = (*parsed)["all"];
  EXPECT_EQ(Dump(at(all, 0)["outcome"]), R"("pass")");
  const cli::Json y = at(at(all, 1)["outputs"], 0);
  EXPECT_EQ(Dump(y["matched"]), "255");
  EXPECT_EQ(Dump(at(y["first_mismatches"], 0)["index"]), "[1, 7]");
  EXPECT_EQ(Dump(at(at(all, 2)["causes"], 0)["mistake"]), R"("round_mode")");
  EXPECT_EQ(Dump(at(all, 3)["outcome"]), R"("refused")");
}

TEST_F(CheckCommand, JudgesRawDumps) {
  const std::string line = "lowbit check dynamic_mx_quant in.x=x.bin:float16:4x64 ";
  EXPECT_THAT(Shell(line + "out.y=y.bin"), Succeeds());
  EXPECT_THAT(Shell(line + "out.y=y.bin:uint8:4x32"), Succeeds());
  EXPECT_THAT(Shell(line + "out.y=y.bin:uint8"), Succeeds());
  EXPECT_THAT(Shell(line + "out.y=y.bin:int32"), Succeeds());
  EXPECT_THAT(Shell(line + "out.y=x.bin:uint8"), IsRefused("has 512 bytes, but must have 128"));
  EXPECT_THAT(Shell(line + "out.y=flipped.bin"), FieldsAre(1, HasSubstr("[1, 7]"), ""));
  EXPECT_THAT(Shell(line + "out.y=x.bin"), IsRefused(R"(takes 128 bytes, but "x.bin" has 512)"));
  EXPECT_THAT(Shell(line + "out.y=y.bin blocksize=48"), IsRefused("blocksize is 48"));
}

TEST_F(CheckCommand, TakesHansCapacitiesFromTheDumps) {
  const std::string call =
      " hans_encode statistic=true in.input_tensor=x.bin:float16 "
      "out.pdf=p out.mantissa=m out.fixed=f out.var=v";
  EXPECT_THAT(
      Shell("lowbit run" + call + " fixed_bytes=20000 var_bytes=300 && lowbit check" + call),
      Succeeds());
}

TEST_F(CheckCommand, FindsNothingWrongWithWhatRunMakesOfEachOperatorsVectors) {
  const std::string each = "for f in '" LOWBIT_CARRIED_VECTORS "'/*/*.safetensors; do ";
  const Outcome outcome =
      Shell(each + "lowbit run \"$f\" -o $((n += 1)).out 2>>refusals; done; lowbit check *.out");
  EXPECT_THAT(outcome.out,
              ::testing::ContainsRegex("[0-9]{3} passed, 0 failed, [0-9] not judged, 0 refused"));
}

}  // namespace
}  // namespace lowbit::testing
