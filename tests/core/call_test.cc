// What all operators share: views, the three forms, and calls by name.
#include <array>
#include <vector>

#include "lowbit/lowbit.h"
#include "oracle/operator_table.h"
#include "support/harness.h"

namespace lowbit {
namespace {

using enum DType;
using ::testing::Each;
using ::testing::ElementsAre;
using testing::FailsWith;
using testing::IsRefused;

static_assert(std::is_assignable_v<TensorView&, Tensor&> &&
              !std::is_assignable_v<TensorView&, Tensor>);

TEST(TensorView, IsMadeFromContainersScalarsAndPointers) {
  const std::vector<BFloat16> values(6);
  const std::int32_t plain[] = {1, 2, 3};
  EXPECT_EQ(TensorView(values).spec(), (TensorSpec{kBFloat16, {6}}));
  EXPECT_EQ(TensorView(values, {std::size_t{2}, 3}).shape(), Shape(std::array{2, 3}));
  EXPECT_EQ(TensorView(plain).byte_size(), 12);
  EXPECT_EQ(TensorView(plain, 12, kFloat6E2M3, {16}).spec().byte_size(), 12);
  EXPECT_FALSE(TensorView().has_value());
  EXPECT_TRUE(TensorView(std::vector<float>()).has_value());
}

TEST(TensorView, KeepsAScalarThroughCopies) {
  TensorView copy;
  copy = TensorView(0.5F);
  EXPECT_EQ(copy.shape().rank(), 0);
  EXPECT_THAT(testing::ValuesOf(copy), ElementsAre(0.5F));
}

TEST(Tensor, GivesItsElementsOnlyAsTheirOwnType) {
  const Tensor tensor = *Cast(std::vector{1.5F}, {.dst_type = kFloat16});
  EXPECT_EQ(*tensor.data_as<Float16>(), Float16(1.5));
  EXPECT_EQ(tensor.data_as<BFloat16>(), nullptr);
}

TEST(Call, RefusesShapesPastTheLimits) {
  const auto specs = [](const Shape& shape) {
    return CastSpecs({nullptr, 0, kFloat32, shape}, {.dst_type = kInt8});
  };
  EXPECT_THAT(specs({2, -1}), IsRefused("Cast: x has shape [2, -1]; a dimension cannot be"));
  EXPECT_THAT(specs({1, 1, 1, 1, 1, 1, 1, 1, 1}), IsRefused("x has rank 9; the limit is 8"));
  EXPECT_THAT(specs({1LL << 32, 1LL << 32}), IsRefused("the limit is 274877906944 elements"));
  EXPECT_THAT(specs({0, 1LL << 62, 1LL << 62}), IsRefused("the limit is"));
  EXPECT_TRUE(specs({kMaxElements}).ok());
}

TEST(Call, ChecksBuffersBeforeItWrites) {
  std::vector<float> x(64, 1);
  std::vector<std::uint8_t> y(32, 0xAA);
  std::vector<Float8E8M0> scales(2);
  const MutableTensorView good_y{y.data(), 32, kFloat4E2M1, {64}};
  const auto into = [&](const TensorView& input, const MutableTensorView& mxscale) {
    return DynamicMxQuantInto(input, {}, {good_y, mxscale});
  };
  EXPECT_THAT(into({x, {64}}, {scales.data(), 1, kFloat8E8M0, {1, 2}}),
              FailsWith(StatusCode::kBufferTooSmall, "takes 2 bytes, but its buffer has 1"));
  EXPECT_THAT(into({x.data(), 255, kFloat32, {64}}, {scales, {1, 2}}),
              FailsWith(StatusCode::kBufferTooSmall, "x is float32 [64]"));
  EXPECT_THAT(into(x, scales),
              IsRefused("mxscale is float8_e8m0 [2]; it must be float8_e8m0 [1, 2]"));
  EXPECT_THAT(into(x, {}), IsRefused("the output mxscale is missing"));
  EXPECT_THAT(into({}, scales), IsRefused("x is missing"));
  EXPECT_THAT(into({nullptr, 256, kFloat32, {64}}, {scales, {1, 2}}), IsRefused("is null"));
  EXPECT_THAT(into(x, {&y[30], 2, kFloat8E8M0, {1, 2}}), IsRefused("mxscale overlaps y"));
  EXPECT_THAT(into(x, {&x[63], 2, kFloat8E8M0, {1, 2}}), IsRefused("mxscale overlaps x"));
  EXPECT_THAT(y, Each(0xAA));
  EXPECT_TRUE(into(x, {scales, {1, 2}}).ok());
  EXPECT_THAT(y, Each(0x66));
}

TEST(Call, RefusesNumbersThatAreNoEnumerators) {
  EXPECT_THAT(Cast({nullptr, 0, static_cast<DType>(7), {0}}, {.dst_type = kInt8}),
              IsRefused("unknown type code 7"));
  EXPECT_THAT(Cast(1.0F, {.dst_type = kInt8}, {.max_isa = static_cast<Isa>(9)}),
              IsRefused("max_isa is 9"));
}

TEST(NamedCall, ListsTheKnownNames) {
  const auto run = [](const internal::NamedCall& call) {
    return (*internal::FindOperator("cast"))->run(call, {});
  };
  EXPECT_THAT(internal::FindOperator("casts"), IsRefused("the operators are cast, "));
  EXPECT_THAT(run({{{"X\n", 1.0F}}}), IsRefused(R"(no input "X\n"; the inputs are x)"));
  EXPECT_THAT(run({{}, {{"mode", true}}}), IsRefused("are dst_type, round_mode, saturate"));
  EXPECT_THAT(run({{}, {{"round_mode", std::string("odd")}}}), IsRefused("names are rint, round"));
  EXPECT_THAT(run({{}, {{"saturate", 0.5}}}), IsRefused("it must be true or false"));
  EXPECT_EQ(run({{{"x", 1.0F}}, {{"dst_type", std::int64_t{27}}}})->at(0).dtype(), kBFloat16);
}

TEST(ResultDeathTest, SaysWhyThereIsNoValue) {
  EXPECT_DEATH(static_cast<void>(Cast(1.0F, {}).value()), "Cast: dst_type is missing");
}

}  // namespace
}  // namespace lowbit
