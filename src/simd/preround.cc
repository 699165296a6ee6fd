#include "simd/preround.h"

#include "simd/chunk.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

template <RoundMode kMode>
HWY_INLINE VF RoundToWhole(VF v) {
  if constexpr (kMode == RoundMode::kFloor) return hn::Floor(v);
  if constexpr (kMode == RoundMode::kCeil) return hn::Ceil(v);
  if constexpr (kMode == RoundMode::kTrunc) return hn::Trunc(v);
  if constexpr (kMode == RoundMode::kRint) return hn::Round(v);
  // The float32 just below one half: a tie still goes up, and 0.49999997 does not.
  return hn::Trunc(v + hn::CopySignToAbs(hn::Set(df, 0x1.FFFFFEp-2F), v));
}

// The low `bits` of a whole number, as a signed value. Inf stays, to be clamped.
HWY_INLINE VF Wrap(VF whole, int bits) {
  const auto small = hn::Abs(whole) < hn::Set(df, 0x1p31F);  // any other has 8 low bits of 0
  const VI32 half = hn::Set(di32, 1 << (bits - 1));
  const VI32 low = RoundToInt32(hn::IfThenElseZero(small, whole)) & hn::Set(di32, (1 << bits) - 1);
  const VF wrapped = hn::ConvertTo(df, (low ^ half) - half);
  return hn::IfThenElse(hn::IsFinite(whole), wrapped, whole);
}

template <RoundMode kMode>
HWY_INLINE VF RoundToFloat16Step(VF v) {
  const VU32 exponent = hn::BitCast(du32, v) & hn::Set(du32, 0x7F800000);
  const VU32 step = hn::Max(exponent, hn::Set(du32, (127 - 14) << 23)) - hn::Set(du32, 10 << 23);
  const VU32 inverse = hn::Set(du32, 254 << 23) - step;
  return RoundToWhole<kMode>(v * hn::BitCast(df, inverse)) * hn::BitCast(df, step);
}

template <RoundMode kMode>
HWY_INLINE VF RoundToBFloat16Step(VF v) {
  const VU32 bits = hn::BitCast(du32, v);
  const VU32 negative = hn::BitCast(du32, hn::BroadcastSignBit(hn::BitCast(di32, v)));
  VU32 bias = hn::Set(du32, kMode == RoundMode::kRound ? 0x8000 : 0);
  if constexpr (kMode == RoundMode::kFloor) bias = hn::ShiftRight<16>(negative);
  if constexpr (kMode == RoundMode::kCeil) bias = hn::ShiftRight<16>(hn::Not(negative));
  return hn::IfThenElse(hn::IsNaN(v), v,
                        hn::BitCast(df, (bits + bias) & hn::Set(du32, 0xFFFF0000)));
}

// Values from 2^-3 to 2^4 round as in kRound, and so are left to the encoder.
HWY_INLINE VF RoundHybrid(VF v, bool from_float16) {
  const VU32 magnitude = MagnitudeBits(v);
  const VI32 exponent = hn::BitCast(di32, hn::ShiftRight<23>(magnitude)) - hn::Set(di32, 127);
  const VI32 distance = hn::Abs(exponent);
  const auto above = [](VI32 value, int limit) {
    return hn::RebindMask(du32, value > hn::Set(di32, limit));
  };
  // A mask of all ones is -1. In the least binade even the leading one lies below the step.
  const auto least = hn::RebindMask(du32, exponent == hn::Set(di32, -23));
  const VU32 dropped = hn::Set(du32, 21) - hn::VecFromMask(du32, above(distance, 7)) -
                       hn::VecFromMask(du32, above(distance, 15)) - hn::VecFromMask(du32, least);
  const VU32 step = hn::Set(du32, 1) << dropped;
  const VU32 rest = (magnitude | hn::Set(du32, 0x800000)) & (step - hn::Set(du32, 1));
  // Both tests on a scale of 2^14: for float16 the threshold is a quarter or three quarters.
  const VU32 threshold = from_float16
                             ? hn::OrAnd(hn::Set(du32, 0x1000), magnitude, hn::Set(du32, 0x2000))
                             : magnitude & hn::Set(du32, 0x3FFF);
  const auto down =
      hn::BitCast(di32, threshold) > hn::BitCast(di32, rest >> (dropped - hn::Set(du32, 14)));
  const auto stays = hn::RebindMask(du32, down);
  // The least binade goes down to 0, and the encoder takes what is left of it up.
  const VU32 rounded = hn::IfThenElse(least, hn::IfThenZeroElse(stays, magnitude),
                                      magnitude - rest + hn::IfThenZeroElse(stays, step));
  const auto applies =
      hn::AndNot(above(exponent, 15), hn::And(above(distance, 3), above(exponent, -24)));
  return hn::CopySignToAbs(hn::BitCast(df, hn::IfThenElse(applies, rounded, magnitude)), v);
}

template <class Round>
HWY_FLATTEN void Apply(const void* from, std::int64_t count, float* to, Round round) {
  for (std::int64_t i = 0; i < count; i += kChunk) {
    const std::uint8_t* chunk = static_cast<const std::uint8_t*>(from) + 4 * i;
    Prefetch<4 * kChunk>(chunk, kPrefetchDistance);
    StoreFloats(Map(round, LoadFloats(chunk)), to + i);
  }
}

template <RoundMode kMode>
void PreroundAs(const Encoding& encoding, const void* from, std::int64_t count, float* to) {
  if (encoding.dtype == DType::kFloat16) {
    Apply(from, count, to, [](VF v) { return RoundToFloat16Step<kMode>(v); });
  } else if (encoding.dtype == DType::kBFloat16) {
    Apply(from, count, to, [](VF v) { return RoundToBFloat16Step<kMode>(v); });
  } else if (encoding.saturate) {
    Apply(from, count, to, [](VF v) { return RoundToWhole<kMode>(v); });
  } else {
    const int bits = BitWidth(encoding.dtype);
    Apply(from, count, to, [bits](VF v) { return Wrap(RoundToWhole<kMode>(v), bits); });
  }
}

}  // namespace

void Preround(const Encoding& encoding, const void* from, std::int64_t count, float* to) {
  switch (encoding.mode) {
    case RoundMode::kRint: return PreroundAs<RoundMode::kRint>(encoding, from, count, to);
    case RoundMode::kRound: return PreroundAs<RoundMode::kRound>(encoding, from, count, to);
    case RoundMode::kFloor: return PreroundAs<RoundMode::kFloor>(encoding, from, count, to);
    case RoundMode::kCeil: return PreroundAs<RoundMode::kCeil>(encoding, from, count, to);
    case RoundMode::kTrunc: return PreroundAs<RoundMode::kTrunc>(encoding, from, count, to);
    case RoundMode::kHybrid:
      const bool from_float16 = encoding.source == DType::kFloat16;
      return Apply(from, count, to, [from_float16](VF v) { return RoundHybrid(v, from_float16); });
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET
