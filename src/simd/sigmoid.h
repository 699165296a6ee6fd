// The denominator of the logistic function.
#ifndef LOWBIT_SIMD_SIGMOID_H_
#define LOWBIT_SIMD_SIGMOID_H_

#include "simd/chunk.h"

namespace lowbit::internal::LOWBIT_TARGET {

HWY_INLINE Floats MulAdd(const Floats& a, const Floats& b, const Floats& c) {
  return Map([](VF x, VF y, VF z) { return hn::MulAdd(x, y, z); }, a, b, c);
}

// 1 + exp(-x), within 5e-7 and with the same bits on every target. It is exactly 1 from x = 17 up,
// +Inf just where exp(-x) overflows float32, and NaN for NaN.
HWY_INLINE Floats OnePlusExpOfMinus(const Floats& argument) {
  const Floats x = Map(
      [](VF v) { return AtLeast(AtMost(v, hn::Set(df, 32.0F)), hn::Set(df, -89.0F)); }, argument);
  // -x = n ln 2 - r. The sum rounds n to a whole number, and leaves n + 126 in its low bits.
  constexpr float kShifter = 0x1.8p23F + 126;
  const Floats shifted = MulAdd(x, Splat(-0x1.715476p0F), Splat(kShifter));
  const Floats r = MulAdd(shifted + Splat(-kShifter), Splat(0x1.62E430p-1F), x);
  // 2 exp(-r), a minimax fit for |r| <= ln 2 / 2 that is exact at 0. The 2 is taken out of 2^n,
  // which would overflow at n = 128 before exp(-x) does.
  Floats sum = MulAdd(Splat(-0.0165805779F), r, Splat(0.0837962255F));
  sum = MulAdd(sum, r, Splat(-0.333352745F));
  sum = MulAdd(sum, r, Splat(0.999982953F));
  sum = MulAdd(sum, r, Splat(-1.9999994F));
  sum = MulAdd(sum, r, Splat(2));
  const Floats half_power =
      Map([](VF v) { return hn::BitCast(df, hn::ShiftLeft<23>(hn::BitCast(du32, v))); }, shifted);
  return MulAdd(sum, half_power, Splat(1));
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_SIGMOID_H_
