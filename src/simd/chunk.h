// A chunk of elements in registers, and the moves between its lane widths.
#ifndef LOWBIT_SIMD_CHUNK_H_
#define LOWBIT_SIMD_CHUNK_H_

#include <array>
#include <cstdint>
#include <cstring>

#include "simd/instructions.h"

namespace lowbit::internal::LOWBIT_TARGET {

// A chunk as float32.
struct Floats {
  VF v[4];
};

// A chunk in 16-bit lanes. As the input of an encoder these are bfloat16 values.
struct Halves {
  VU16 v[2];
};

// function(part) for each of the four vectors. Writing a computation as a series of these
// interleaves four dependency chains.
template <class Function>
HWY_INLINE Floats MakeFloats(Function function) {
  return {function(0), function(1), function(2), function(3)};
}

template <class Function, class... More>
HWY_INLINE Floats Map(Function function, const Floats& x, const More&... more) {
  return MakeFloats([&](int part) { return function(x.v[part], more.v[part]...); });
}

HWY_INLINE Floats Splat(float value) {
  return MakeFloats([&](int /*part*/) { return hn::Set(df, value); });
}

HWY_INLINE Floats operator+(const Floats& a, const Floats& b) {
  return Map([](VF x, VF y) { return x + y; }, a, b);
}
HWY_INLINE Floats operator*(const Floats& a, const Floats& b) {
  return Map([](VF x, VF y) { return x * y; }, a, b);
}
HWY_INLINE Floats operator/(const Floats& a, const Floats& b) {
  return Map([](VF x, VF y) { return x / y; }, a, b);
}

// Loads and stores go through bytes, since a tensor need not be aligned even to its elements.
template <class D>
HWY_INLINE hn::Vec<D> LoadVector(D d, const void* from) {
  return hn::BitCast(
      d, hn::LoadU(hn::Repartition<std::uint8_t, D>(), static_cast<const std::uint8_t*>(from)));
}

template <class V>
HWY_INLINE void StoreVector(V v, void* to) {
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, v), bytes, static_cast<std::uint8_t*>(to));
}

HWY_INLINE VF BroadcastFrom(const void* from) {
  float value;
  std::memcpy(&value, from, sizeof(value));
  return hn::Set(df, value);
}

HWY_INLINE Floats LoadFloats(const void* from) {
  const auto* bytes = static_cast<const std::uint8_t*>(from);
  return MakeFloats([&](int part) { return LoadVector(df, bytes + part * kChunk); });
}

HWY_INLINE void StoreFloats(const Floats& x, void* to) {
  auto* bytes = static_cast<std::uint8_t*>(to);
  HWY_UNROLL(4)
  for (int part = 0; part < 4; ++part) StoreVector(x.v[part], bytes + part * kChunk);
}

HWY_INLINE Halves LoadHalves(const void* from) {
  return {LoadVector(du16, from),
          LoadVector(du16, static_cast<const std::uint8_t*>(from) + kChunk)};
}

HWY_INLINE void StoreHalves(const Halves& x, void* to) {
  StoreVector(x.v[0], to);
  StoreVector(x.v[1], static_cast<std::uint8_t*>(to) + kChunk);
}

// The first `count` elements of the chunk, and +0 after them.
HWY_INLINE Floats KeepFirst(std::int64_t count, const Floats& x) {
  return MakeFloats([&](int part) {
    const VI32 position = hn::Iota(di32, static_cast<std::int32_t>(part * kFloatLanes));
    const auto kept = position < hn::Set(di32, static_cast<std::int32_t>(count));
    return hn::IfThenElseZero(hn::RebindMask(df, kept), x.v[part]);
  });
}

// Magnitudes compare as integers, and then every NaN lies above Inf.
HWY_INLINE VU32 MagnitudeBits(VF v) { return hn::BitCast(du32, v) & hn::Set(du32, 0x7FFFFFFF); }
HWY_INLINE VU16 MagnitudeBits(VU16 v) { return v & hn::Set(du16, 0x7FFF); }

HWY_INLINE bool AnyAbove(const Halves& magnitudes, std::int16_t limit) {
  const VU16 peak = hn::Max(magnitudes.v[0], magnitudes.v[1]);
  return !hn::AllFalse(di16, hn::BitCast(di16, peak) > hn::Set(di16, limit));
}

// Reorders the 32-bit lanes: lane i takes lane kSource(i).
template <auto kSource>
HWY_INLINE VU8 PermuteWords(VU8 v) {
  if constexpr (kChunk == 16 && kSource(0) == 0 && kSource(1) == 1 && kSource(2) == 2 &&
                kSource(3) == 3)
    return v;
  alignas(64) static constexpr auto kIndices = [] {
    std::array<std::int32_t, kFloatLanes> indices{};
    for (int i = 0; i < kFloatLanes; ++i) indices[i] = kSource(i);
    return indices;
  }();
  const auto indices = hn::IndicesFromVec(du32, LoadVector(di32, &kIndices));
  return hn::BitCast(du8, hn::TableLookupLanes(hn::BitCast(du32, v), indices));
}

// x86 interleaves and narrows within 128-bit blocks. Bytes that are about to be widened to kWays
// vectors are first dealt out to the blocks, and bytes narrowed from kWays vectors are collected.
constexpr int SwapDigits(int word, int run, int rows, int columns) {
  return (word / run % columns * rows + word / run / columns) * run + word % run;
}
template <int kWays>
constexpr int DealtFrom(int word) {
  return SwapDigits(word, 4 / kWays, kChunk / 16, kWays);
}
template <int kWays>
constexpr int CollectedFrom(int word) {
  return SwapDigits(word, 4 / kWays, kWays, kChunk / 16);
}

template <int kWays>
HWY_INLINE VU8 Deal(VU8 bytes) {
  return PermuteWords<DealtFrom<kWays>>(bytes);
}
template <int kWays>
HWY_INLINE VU8 Collect(VU8 bytes) {
  return PermuteWords<CollectedFrom<kWays>>(bytes);
}

// To bfloat16 toward zero, with the last bit set if anything was lost. Rounding that to at most 5
// mantissa bits, in any mode, equals rounding the float32 once; and it has twice the lanes.
HWY_INLINE Halves AsHalves(const Floats& x) {
  const auto narrow = [](VF a, VF b) {
    const SplitFloats split = Split(a, b);
    return InOrder(split.upper | hn::Min(split.lower, hn::Set(du16, 1)));
  };
  return {narrow(x.v[0], x.v[1]), narrow(x.v[2], x.v[3])};
}

HWY_INLINE Halves AsHalves(const Halves& x) { return x; }
HWY_INLINE Floats AsFloats(const Floats& x) { return x; }

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_CHUNK_H_
