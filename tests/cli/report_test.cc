// lowbit report
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <list>
#include <sstream>

#include "cli/command.h"
#include "lowbit/generate.h"
#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

using internal::Format;
using ::testing::HasSubstr;
using ::testing::Not;

struct Cells {
  std::string bits, ratio, snr, worst, encode, decode, covers;
};

// The numbers on the line that names this operator and format.
Cells RowOf(const Outcome& report, const std::string& name, const std::string& format) {
  const std::string start = Format("\n{:<19} {} ", name, format);
  const std::size_t found = report.out.find(start);
  EXPECT_NE(found, std::string::npos) << start << " in " << report;
  Cells cells;
  std::istringstream(
      report.out.substr(std::min(found, report.out.size() - start.size()) + start.size())) >>
      cells.bits >> cells.ratio >> cells.snr >> cells.worst >> cells.encode >> cells.decode >>
      cells.covers;
  return cells;
}

Cells Mx4(const Outcome& report) { return RowOf(report, "DynamicMxQuant", "MX float4_e2m1"); }

class ReportCommand : public CommandTest {
 protected:
  Tensor& AddWeights(const std::string& name, const Shape& shape, DType dtype = DType::kFloat32) {
    Tensor& tensor = tensors_.emplace_back(*oracle::Generate(
        {dtype, shape}, {.seed = tensors_.size(), .values = oracle::Values::kWeights}));
    checkpoint_.tensors[name] = {std::string(cli::StoredTypeOf(dtype)),
                                 {shape.begin(), shape.end()},
                                 {tensor.data(), tensor.byte_size()}};
    return tensor;
  }

  // Writes the tensors that were added since the last time.
  void Save(const std::string& path) {
    ASSERT_EQ(WriteSafetensors(std::exchange(checkpoint_, {}), path).message(), "");
  }

 private:
  std::list<Tensor> tensors_;
  cli::Safetensors checkpoint_;
};

TEST_F(ReportCommand, RunsEveryOperatorOnTheBuiltInSample) {
  const Outcome report = Shell("lowbit report");
  ASSERT_THAT(report, Succeeds());  // so no progress either, away from a terminal
  EXPECT_THAT(report.out, HasSubstr(Format("{}, 1 thread\n", *ActiveIsa())));
  // Each bit is worth 6 dB, less what a format's range costs on bell-shaped values.
  const std::tuple<std::string, std::string, std::string, double> rows[] = {
      {"DynamicMxQuant", "MX float8_e4m3fn", "8.25", 30.5},
      {"DynamicMxQuant", "MX float6_e2m3", "6.25", 31},
      {"DynamicMxQuant", "MX float4_e2m1", "4.25", 19},
      {"AntiQuantize", "int8, groups of 128", "8.25", 44.5},
      {"AntiQuantize", "int4, groups of 128", "4.25", 20},
      {"FlatQuant", "int4", "4.02", 17},
      {"FlatQuant", "float4_e2m1", "4.25", 19},
      {"DequantSwigluQuant", "int32 to int8", "8.05", 35.5},
  };
  for (const auto& [name, format, bits, snr] : rows) {
    const Cells cells = RowOf(report, name, format);
    EXPECT_EQ(cells.bits, bits) << format;
    EXPECT_NEAR(std::stod(cells.snr), snr, 1.5) << format;
    EXPECT_EQ(cells.covers, "100%") << format;
  }
  EXPECT_NEAR(std::stod(RowOf(report, "HANS", "lossless").ratio), 1.3, 0.1);
  EXPECT_THAT(report.out, HasSubstr("round trip verified"));
  EXPECT_THAT(report.out, Not(HasSubstr("Left out")));
}

TEST_F(ReportCommand, PrintsTheErrorOfTheRoundTripWhateverThePathAndThreads) {
  const Tensor& x = AddWeights("w", {48, 320});
  Save("model");
  const auto mx = *DynamicMxQuant(x);
  const Tensor back = *AntiMxQuant({mx.y, mx.mxscale}, {.dst_type = DType::kFloat32});
  double signal = 0;
  double noise = 0;
  for (std::int64_t i = 0; i < x.num_elements(); ++i) {
    signal += std::pow(x.data_as<float>()[i], 2);
    noise += std::pow(x.data_as<float>()[i] - back.data_as<float>()[i], 2);
  }
  const std::string expected = Format("{:.1f}", 10 * std::log10(signal / noise));
  EXPECT_EQ(Mx4(Shell("lowbit report model")).snr, expected);
  const Outcome plain = Shell("lowbit report model --reference --threads 3");
  EXPECT_EQ(Mx4(plain).snr, expected);
  EXPECT_THAT(plain.out, HasSubstr("reference, 3 threads"));
}

TEST_F(ReportCommand, TakesConvolutionsOddWidthsAndLongRowsWhole) {
  AddWeights("stem", {8, 3, 7, 7}, DType::kFloat16);
  AddWeights("experts", {2, 4, 96}, DType::kBFloat16);
  Save("first");
  AddWeights("odd", {9, 1001});
  AddWeights("flat", {(1 << 21) + 77}, DType::kBFloat16);
  AddWeights("positions", {16}, DType::kInt64);
  Save("second");
  const Outcome report = Shell("lowbit report first second");
  ASSERT_THAT(report, Succeeds());
  EXPECT_THAT(report.out,
              HasSubstr("1 float32, 1 float16, 2 bfloat16, with 2108182 elements; 1 of"));
  EXPECT_EQ(Mx4(report).covers, "100%");
  EXPECT_NEAR(std::stod(Mx4(report).worst), 19, 1);
  EXPECT_THAT(report.out, HasSubstr("Left out of FlatQuant int4: 2097152 elements"));
  EXPECT_THAT(report.out, HasSubstr("Left out of HANS: 86 elements"));
}

TEST_F(ReportCommand, KeepsWhatIsNotWeightsOutOfTheError) {
  AddWeights("w", {64, 64});
  Save("weights");
  AddWeights("norm", {64});
  AddWeights("scalar", {});
  AddWeights("none", {4, 0});
  AddWeights("diverged", {64, 64}).data_as<float>()[4095] = NAN;
  std::fill_n(AddWeights("zeros", {64, 64}).data_as<float>(), 4096, 0.0F);
  float* mask = AddWeights("mask", {1, 1, 64, 64}).data_as<float>();
  for (int i = 0; i < 4096; ++i) mask[i] = i % 64 > i / 64 ? -INFINITY : 0;
  Save("others");
  const Outcome report = Shell("lowbit report weights others");
  ASSERT_THAT(report, Succeeds());
  EXPECT_EQ(Mx4(report).snr, Mx4(Shell("lowbit report weights")).snr);
  EXPECT_EQ(Mx4(report).covers, "24.9%");
  for (const char* note : {"vectors and scalars: 2 tensors", "masks and constants: 2 tensors",
                           "NaN or Inf: 1 tensor,", "empty: 1 tensor,", "round trip verified"}) {
    EXPECT_THAT(report.out, HasSubstr(note));
  }
  EXPECT_EQ(Mx4(Shell("lowbit report others")).snr, "-");
}

TEST_F(ReportCommand, CountsATensorThatOverflowsAFormat) {
  AddWeights("w", {4, 64}).data_as<float>()[0] = 1e30F;
  Save("model");
  const Outcome report = Shell("lowbit report model");
  EXPECT_THAT(report.out, HasSubstr("Left out of FlatQuant int4: 256 elements"));
  EXPECT_THAT(report.out, Not(HasSubstr("nan")));
}

TEST_F(ReportCommand, ShowsProgressOnATerminal) {
  AddWeights("w", {4, 64});
  Save("model");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  const Outcome report = Shell(Format("lowbit report model 2>{}", ptsname(terminal)));
  std::string shown(256, '\0');
  EXPECT_GT(read(terminal, shown.data(), shown.size()), 0);
  close(terminal);
  EXPECT_THAT(shown, HasSubstr("measuring"));
  EXPECT_THAT(report.out, AllOf(HasSubstr("HANS"), Not(HasSubstr("measuring"))));
}

TEST_F(ReportCommand, RefusesACheckpointWithNothingToMeasure) {
  AddWeights("positions", {16}, DType::kInt64);
  Save("model");
  EXPECT_THAT(Shell("lowbit report model"), IsRefused("nothing to measure"));
}

TEST_F(ReportCommand, FailsIfItsTableCannotBeWritten) {
  AddWeights("w", {4, 64});
  Save("model");
  EXPECT_THAT(Shell("ulimit -f 1; lowbit report model >table"), IsRefused("standard output"));
}

}  // namespace
}  // namespace lowbit::testing
