// FlatQuant's paths against the reference and the oracle, on seeded inputs.
#include <cmath>
#include <limits>

#include "lowbit/gtest.h"
#include "support/executors.h"
#include "support/harness.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using ::testing::AssertionResult;

constexpr DType kTypes[] = {DType::kFloat16, DType::kBFloat16};

struct Dimensions {
  std::int64_t k;
  std::int64_t m;
  std::int64_t n;
};

// The powers of two that the inputs are multiples of. Each slice of x takes one of two.
struct Exponents {
  int x[2] = {0, 0};
  int p2 = 0;
  int p1 = 0;
};

// Small integers times a power of two. Their sums are order-free, so one output is correct.
class OrderFreeInputs {
 public:
  OrderFreeInputs(Random& random, DType dtype, Dimensions size, const Exponents& exponents = {})
      : random_(random), dtype_(dtype), size_(size) {
    for (std::int64_t k = 0; k < size.k; ++k) Append(x_, size.m * size.n, random.Pick(exponents.x));
    Append(p1_, size.m * size.m, exponents.p1);
    Append(p2_, size.n * size.n, exponents.p2);
  }

  // Without `zeros` in the inputs, an Inf need not turn into NaN.
  void Plant(float special, bool zeros) {
    for (std::vector<float>* values : {&x_, &p1_, &p2_}) {
      for (float& value : *values) value = zeros ? value : std::abs(value) + 1;
    }
    std::vector<float>& values = *random_.Pick({&x_, &x_, &p1_, &p2_});
    values[random_.OneIn(3) ? values.size() - 1 : random_.Between(0, std::ssize(values) - 1)] =
        special;
  }

  // With an output type and attributes of chance.
  TestCall Call() const {
    const auto [k, m, n] = size_;
    const bool float4 = random_.OneIn(2);
    TestCall call("flat_quant");
    call.Input("x", TensorOf(dtype_, {k, m, n}, x_));
    call.Input("kronecker_p1", TensorOf(dtype_, {m, m}, p1_));
    if (!float4 || !random_.OneIn(3)) call.Input("kronecker_p2", TensorOf(dtype_, {n, n}, p2_));
    call.Set("clip_ratio", random_.Pick({1.0, 1.0, 0.9, 0.37}));
    call.Set("dst_type_max", random_.Pick({0.0, 6.0, 7.0, 9.25}));
    if (float4) call.Set("dst_dtype", DType::kFloat4E2M1);
    if (!float4 && n % 8 == 0 && random_.OneIn(2)) call.Set("dst_dtype", DType::kInt32);
    if (!float4 && random_.OneIn(4)) {
      Tensor list = *Tensor::Allocate({DType::kInt64, {1}});
      *list.data_as<std::int64_t>() = random_.Between(0, k);
      call.Input("group_list", std::move(list));
    }
    return call;
  }

 private:
  void Append(std::vector<float>& values, std::int64_t count, int exponent) {
    const float unit = std::ldexp(1.0F, exponent);
    while (count-- > 0) values.push_back(static_cast<float>(random_.Between(-3, 3)) * unit);
  }

  Random& random_;
  DType dtype_;
  Dimensions size_;
  std::vector<float> x_;
  std::vector<float> p1_;
  std::vector<float> p2_;
};

Dimensions SmallSize(Random& random) {
  return {random.Between(1, 9), random.Length(40), random.Length(70, 2)};
}

LOWBIT_PATH_SUITE(FlatQuantProperty);

AssertionResult GivesReferenceBytes(const OrderFreeInputs& inputs, Isa isa) {
  return GivesBytesOf(Isa::kReference, inputs.Call(), isa);
}

TEST_P(FlatQuantProperty, EveryHeightAndWidthUpToSeveralPanels) {
  Random random(0);
  for (const DType dtype : kTypes) {
    for (std::int64_t m = 1; m <= 66; ++m) {
      const Dimensions size = {random.Between(1, 3), m, random.Length(20, 2)};
      ASSERT_TRUE(GivesReferenceBytes({random, dtype, size}, GetParam()));
    }
    for (std::int64_t n = 2; n <= 162; n += 2) {
      const Dimensions size = {random.Between(1, 3), random.Between(1, 10), n};
      ASSERT_TRUE(GivesReferenceBytes({random, dtype, size}, GetParam()));
    }
  }
}

TEST_P(FlatQuantProperty, ShapesAroundBoundaries) {
  ForEachSeed(120, [](Random& random) {
    const Dimensions size = random.OneIn(8)
                                ? Dimensions{2, random.Length(300), random.Length(300, 2)}
                                : SmallSize(random);
    return GivesReferenceBytes({random, random.Pick(kTypes), size}, GetParam());
  });
}

TEST_P(FlatQuantProperty, SidesBeyondThoseOfTheChips) {
  Random random(0);
  for (const Dimensions size : {Dimensions{2, 258, 262}, {2, 515, 6}, {2, 2, 1030}}) {
    for (const DType dtype : kTypes) {
      EXPECT_TRUE(GivesReferenceBytes({random, dtype, size}, GetParam()));
    }
  }
}

TEST_P(FlatQuantProperty, SpecialValuesAnywhere) {
  constexpr float kInf = std::numeric_limits<float>::infinity();
  ForEachSeed(150, [=](Random& random) {
    const DType dtype = random.Pick(kTypes);
    OrderFreeInputs inputs(random, dtype, SmallSize(random), {.x = {-8, -8}});
    inputs.Plant(random.Pick({kInf, -kInf, NAN, -0.0F}), random.OneIn(2));
    return GivesReferenceBytes(inputs, GetParam());
  });
}

TEST_P(FlatQuantProperty, Float16AtBothEndsOfItsRange) {
  constexpr Exponents kCases[] = {
      {{-24, 0}, 0, 0}, {{-12, -24}, -14, 10}, {{10, 0}, -24, 0}, {{8, 0}, 2, -24}, {{6, 0}, 0, 3}};
  ForEachSeed(40, [&](Random& random) {
    const Exponents exponents = random.Pick(kCases);
    return GivesReferenceBytes({random, DType::kFloat16, SmallSize(random), exponents}, GetParam());
  });
}

// The bfloat16 dot product would flush these, in some slices of a call or in all.
TEST_P(FlatQuantProperty, BFloat16SubnormalsSurvive) {
  constexpr Exponents kCases[] = {
      {{-133, -90}, 90, 30},  // in x
      {{100, 90}, -133, 30},  // in p2
      {{60, 90}, 10, -133},   // in p1
      {{-70, 0}, -64, 90},    // in t
      {{-60, 0}, -60, -14},   // in y
  };
  ForEachSeed(100, [&](Random& random) {
    const Exponents exponents = random.Pick(kCases);
    return GivesReferenceBytes({random, DType::kBFloat16, SmallSize(random), exponents},
                               GetParam());
  });
}

TEST_P(FlatQuantProperty, BFloat16SubnormalsFromCancellationSurvive) {
  for (int exponent = -126; exponent <= -80; ++exponent) {
    // Normal values, of which only the last bit is left in t.
    const float x = std::ldexp(1.0F, exponent);
    const std::vector<float> values = {x * (1 + 0x1p-7F), -x, 0, 0};
    TestCall call("flat_quant");
    call.Input("x", TensorOf(DType::kBFloat16, {1, 2, 2}, values));
    call.Input("kronecker_p1", TensorOf(DType::kBFloat16, {2, 2}, {0x1p60F, 0, 0, 0x1p60F}));
    call.Input("kronecker_p2", TensorOf(DType::kBFloat16, {2, 2}, {1, 1, 1, 1}));
    call.Set("dst_dtype", DType::kFloat4E2M1);
    ASSERT_TRUE(GivesBytesOf(Isa::kReference, call, GetParam())) << exponent;
  }
}

// Inputs like a model's, whose sums depend on their order.
struct RealisticInputs {
  RealisticInputs(Random& random, DType dtype, Dimensions size)
      : x(*oracle::Generate({dtype, {size.k, size.m, size.n}},
                            {random.Seed(), oracle::Values::kActivations})),
        p1(Factor(random, dtype, size.m)),
        p2(Factor(random, dtype, size.n)) {}

  static Tensor Factor(Random& random, DType dtype, std::int64_t side) {
    const float deviation = 1 / std::sqrt(static_cast<float>(side));
    return *oracle::Generate({dtype, {side, side}},
                             {random.Seed(), oracle::Values::kWeights, deviation});
  }

  Tensor x;
  Tensor p1;
  Tensor p2;
};

TEST_P(FlatQuantProperty, RealisticDataIsAdmissible) {
  Random random(0);
  for (const Dimensions size :
       {Dimensions{5, 7, 6}, {4, 32, 48}, {3, 64, 64}, {2, 86, 128}, {1, 128, 148}}) {
    for (const DType dtype : kTypes) {
      const RealisticInputs data(random, dtype, size);
      const FlatQuantInputs inputs = {data.x, data.p1, data.p2};
      for (const DType dst_dtype : {DType::kInt4, DType::kFloat4E2M1}) {
        const FlatQuantAttributes attributes = {.clip_ratio = 0.9F, .dst_dtype = dst_dtype};
        const auto result = FlatQuant(inputs, attributes, context());
        LOWBIT_EXPECT_PASS(
            oracle::CheckFlatQuant(inputs, attributes, {result->out, result->quant_scale}));
      }
    }
  }
}

TEST_P(FlatQuantProperty, ASliceHasTheSameBytesInAnyBatch) {
  ForEachSeed(20, [](Random& random) -> AssertionResult {
    const Dimensions size = SmallSize(random);
    const DType dtype = random.Pick(kTypes);
    RealisticInputs data(random, dtype, size);
    const std::int64_t bytes = 2 * size.m * size.n;
    // A subnormal at the start of a slice must not change how its neighbours are computed.
    std::uint8_t* planted = data.x.data() + random.Between(0, size.k - 1) * bytes;
    planted[0] = 1;
    planted[1] = 0;
    const auto batch = FlatQuant({data.x, data.p1, data.p2}, {}, context());
    for (std::int64_t k = 0; k < size.k; ++k) {
      const TensorView slice(data.x.data() + k * bytes, bytes, dtype, {1, size.m, size.n});
      const auto alone = FlatQuant({slice, data.p1, data.p2}, {}, context());
      if (std::memcmp(alone->out.data(), batch->out.data() + k * bytes / 4, bytes / 4) != 0 ||
          *alone->quant_scale.data_as<float>() != batch->quant_scale.data_as<float>()[k]) {
        return ::testing::AssertionFailure() << "slice " << k << " differs";
      }
    }
    return ::testing::AssertionSuccess();
  });
}

TEST_P(FlatQuantProperty, FitsASmallStack) {
  Random random(0);
  const RealisticInputs data(random, DType::kBFloat16, {1, 256, 256});
  const auto quantize = [&] {
    return BytesOf(
        FlatQuant({data.x, data.p1, data.p2}, {.dst_dtype = DType::kFloat4E2M1}, context())->out);
  };
  std::vector<std::uint8_t> bytes;
  OnSmallThreads(1, [&](int /*thread*/) { bytes = quantize(); });
  EXPECT_EQ(bytes, quantize());
}

}  // namespace
}  // namespace lowbit::testing
