// Sizes that cannot be true are refused before anything is read or allocated. CTest runs these
// once more in an address space of 1 GB.
#include <cstring>

#include "embedding/samples.h"
#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

using ::testing::AnyOf;

constexpr std::int64_t kTera = std::int64_t{1} << 40;

TEST(Claims, OfImpossibleShapesAreRefusedForEveryInput) {
  constexpr std::int64_t k32 = std::int64_t{1} << 32;
  constexpr Shape kShapes[] = {{-1},           {-2, -64},          {0, -1},
                               {INT64_MIN, 2}, {INT64_MAX},        {k32, k32},
                               {k32, k32, 64}, {0, k32, k32},      {UINT64_MAX, 2},
                               {kTera, 64},    {kMaxElements + 64}};
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    for (const auto& [name, view] : job.call().inputs) {
      for (const Shape& shape : kShapes) {
        SCOPED_TRACE(internal::Format("{}: {} {}", sample.name, name, shape));
        internal::NamedCall call = job.call();
        call.inputs[name] = {view.data(), SIZE_MAX, view.dtype(), shape};
        EXPECT_THAT(job.op().specs(call), IsRefused(name));
        EXPECT_THAT(job.op().run(call, {}), IsRefused(name));
        EXPECT_THAT(job.op().run_into(call, job.outputs(), {}), IsRefused(name));
        EXPECT_THAT(job.op().check(call, {}, {}).refusal, IsRefused(name));
      }
    }
  }
}

TEST(Claims, OfMoreRowsThanTheBuffersHoldAreRefused) {
  for (const Sample& sample : AllSamples()) {
    if (sample.is_hans()) continue;  // its limit is lower
    const Job job(sample);
    internal::NamedCall call = job.call();
    for (const std::string& name : InputsWithRows(sample)) {
      TensorView& view = call.inputs[name];
      Shape shape = view.shape();
      shape[0] <<= 21;
      view = {view.data(), view.byte_size(), view.dtype(), shape};
    }
    EXPECT_TRUE(job.op().specs(call).ok()) << sample.name;
    EXPECT_THAT(job.op().run(call, {}), FailsWith(StatusCode::kBufferTooSmall, "")) << sample.name;
  }
}

TEST(Claims, OfHansPastItsLimitsAreRefused) {
  const Tensor x = *oracle::Generate({DType::kBFloat16, {32768}});
  for (const std::int64_t bytes : {kTera, INT64_MAX, std::int64_t{-1}, INT64_MIN}) {
    EXPECT_THAT(HansEncode({x}, {.statistic = true, .fixed_bytes = bytes}),
                IsRefused("fixed_bytes"));
    EXPECT_THAT(HansEncode({x}, {.statistic = true, .var_bytes = bytes}), IsRefused("var_bytes"));
  }
  const TensorView too_long(x.data(), SIZE_MAX, x.dtype(), {kHansMaxElements + 64});
  EXPECT_THAT(HansCompress(too_long), IsRefused("input_tensor"));
  EXPECT_THAT(HansHistogram(too_long), IsRefused("input_tensor"));

  HansCompressed compressed = *HansCompress(x);
  for (const std::int64_t count : {kHansMaxElements, kMaxElements, kTera}) {
    compressed.spec.shape = {count};
    EXPECT_THAT(HansDecompress(compressed).status().code(),
                AnyOf(StatusCode::kInvalidArgument, StatusCode::kDamagedData));
  }
}

TEST(Claims, InAHansHeaderAreDamage) {
  HansCompressed compressed = *HansCompress(*oracle::Generate({DType::kBFloat16, {32768}}));
  // The magic number, the cores, the three counts of groups, and the first core's two sizes.
  for (const int word : {0, 1, 2, 3, 4, 8, 64}) {
    std::uint8_t* field = compressed.fixed.data() + 4 * word;
    for (std::int32_t claim : {INT32_MAX, INT32_MIN, -1}) {
      std::swap_ranges(field, field + 4, reinterpret_cast<std::uint8_t*>(&claim));
      EXPECT_THAT(HansDecompress(compressed), FailsWith(StatusCode::kDamagedData, "")) << word;
      std::memcpy(field, &claim, 4);
    }
  }
}

}  // namespace
}  // namespace lowbit::testing
