#include "support/hans_sample.h"

#include "core/elements.h"

namespace lowbit::testing {

HansSample MakeHansSample(Random& random, DType dtype, std::int64_t groups, int narrowest,
                          int widest) {
  HansSample sample = {*Tensor::Allocate({dtype, {groups, 64}}), {}};
  // Any odd stride visits all symbols; a stride of 1 keeps the common ones together.
  const std::int64_t stride = random.OneIn(2) ? 1 : 2 * random.Between(0, 127) + 1;
  const std::int64_t first = random.Between(0, 255);
  const auto symbol_of = [&](std::uint64_t rank) { return (first + stride * rank) % 256; };
  for (int rank = 0; rank < 256; ++rank) sample.pdf[symbol_of(rank)] = 255 - rank;

  const int mantissa_bits = BitWidth(dtype) - 8;
  for (std::int64_t group = 0; group < groups; ++group) {
    const std::uint64_t top_bit = 1U << (random.Between(narrowest, widest) - 1);
    const std::int64_t place = random.Between(0, 63);
    for (int j = 0; j < 64; ++j) {
      const std::uint64_t bits = random.Seed();
      const std::uint64_t rank = (bits & (top_bit - 1)) | (j == place ? top_bit : 0);
      internal::WriteCode(sample.x.data(), dtype, 64 * group + j,
                          symbol_of(rank) << mantissa_bits | bits >> (64 - mantissa_bits));
    }
  }
  return sample;
}

}  // namespace lowbit::testing
