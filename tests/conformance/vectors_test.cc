// Every conformance vector on every path.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>
#include <tuple>

#include "conformance/compare.h"
#include "conformance/vector_files.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

namespace fs = std::filesystem;

std::string FolderOf(const fs::path& file) { return file.parent_path().filename(); }

void ExpectConforming(const std::vector<Tensor>& outputs, const cli::Case& vector,
                      const std::string& compare) {
  const cli::Json rules = *cli::ParseJsonObject("compare", compare.empty() ? "{}" : compare);
  ASSERT_FALSE(vector.outputs.empty());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string name(vector.op->outputs[i]);
    EXPECT_TRUE(Conforms(outputs[i], vector, name, rules["out." + name])) << "in out." << name;
  }
}

using VectorOnPath = std::tuple<fs::path, Isa>;
using Vector = ::testing::TestWithParam<VectorOnPath>;

TEST_P(Vector, Passes) {
  const auto& [path, isa] = GetParam();
  Result<cli::SafetensorsFile> file = cli::SafetensorsFile::Open(path);
  ASSERT_TRUE(file.ok()) << file.status().message();
  const Result<cli::Case> vector = ReadCase(file->contents);
  ASSERT_TRUE(vector.ok()) << vector.status().message();

  const auto outputs = vector->op->run(vector->call, {.max_isa = isa});
  auto& metadata = file->contents.metadata;
  if (metadata.contains("error")) {
    ASSERT_FALSE(outputs.ok()) << "it must be refused: " << metadata["error"];
    EXPECT_NE(outputs.status().code(), StatusCode::kOutOfMemory) << outputs.status().message();
    EXPECT_THAT(outputs.status().message(), ::testing::Not(::testing::HasSubstr("there is no ")))
        << "it was refused for a name that the operator should know";
  } else {
    ASSERT_TRUE(outputs.ok()) << outputs.status().message();
    ExpectConforming(*outputs, *vector, metadata["compare"]);
  }
}

std::string VectorName(const ::testing::TestParamInfo<VectorOnPath>& info) {
  const auto& [path, isa] = info.param;
  std::string name = internal::Format("{}_{}_{}", FolderOf(path), path.stem().string(), isa);
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Vector,
                         ::testing::Combine(::testing::ValuesIn(AllVectors()),
                                            ::testing::ValuesIn(AllPaths())),
                         VectorName);

TEST(Vectors, CoverEveryOperator) {
  std::set<std::string> folders;
  for (const fs::path& file : AllVectors()) folders.insert(FolderOf(file));
  for (const auto& op : internal::AllOperators()) EXPECT_THAT(folders, ::testing::Contains(op.key));
}

}  // namespace
}  // namespace lowbit::testing
