#include "simd/convert.h"

#include <algorithm>

#include "simd/encode_other.h"
#include "simd/encode_wide.h"
#include "simd/preround.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

// Calls use(encoder) for a format of at most 8 bits.
template <class Use>
HWY_INLINE void WithNarrowEncoder(const Encoding& encoding, Use use) {
  switch (encoding.dtype) {
    case DType::kInt4:
    case DType::kInt8: return use(IntegerEncoder{BitWidth(encoding.dtype)});
    case DType::kFloat8E8M0: return use(E8M0Encoder(encoding));
    case DType::kHiFloat8: return use(HiFloat8Encoder(encoding));
    default:
      if (IsNearest(encoding.mode)) return use(MinifloatEncoder<false>(encoding));
      return use(MinifloatEncoder<true>(encoding));
  }
}

template <class Loader, class Encoder>
HWY_INLINE void Transfer(Loader load, const Encoder& encode, const std::uint8_t* from,
                         std::int64_t count, std::uint8_t* to) {
  constexpr int kStep = BytesOf(kChunk, Loader::kBits);
  const std::int64_t step = BytesOf(kChunk, encode.bits);
  for (std::int64_t i = 0; i < count; i += kChunk, from += kStep, to += step) {
    Prefetch<kStep>(from, kPrefetchDistance);
    encode(load(from), to);
  }
}

struct FloatStorer {
  static constexpr int bits = 32;

  template <class Chunk>
  HWY_INLINE void operator()(const Chunk& chunk, std::uint8_t* to) const {
    StoreFloats(AsFloats(chunk), to);
  }
};

template <class Loader>
HWY_NOINLINE HWY_FLATTEN void ConvertFrom(Loader load, const Encoding& encoding,
                                          const std::uint8_t* from, std::int64_t count,
                                          std::uint8_t* to) {
  const auto transfer = [&](const auto& encode) { Transfer(load, encode, from, count, to); };
  if (BitWidth(encoding.dtype) > 8) return WithWideEncoder(encoding, transfer);
  WithNarrowEncoder(encoding, transfer);
}

struct ScalingLoader {
  static constexpr int kBits = 32;
  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    return LoadFloats(from) * Splat(gain);
  }

  float gain;
};

struct ScalingBFloat16Loader : ScalingLoader {
  HWY_INLINE Halves operator()(const std::uint8_t* from) const {
    return HalfEncoder<DType::kBFloat16>().Codes(ScalingLoader::operator()(from));
  }
};

const std::uint8_t* BytesAt(const float* values) {
  return reinterpret_cast<const std::uint8_t*>(values);
}

}  // namespace

HWY_FLATTEN void Widen(DType dtype, const std::uint8_t* from, std::int64_t count, float* to) {
  const auto transfer = [&](auto load) {
    Transfer(load, FloatStorer(), from, count, reinterpret_cast<std::uint8_t*>(to));
  };
  if (dtype == DType::kFloat8E8M0) return transfer(E8M0Loader());
  if (BitWidth(dtype) > 8) return WithWideLoader(dtype, transfer);
  WithNarrowLoader(dtype, transfer);
}

void WidenPart(const Elements& elements, std::int64_t first, std::int64_t count, float* to) {
  const int bits = BitWidth(elements.dtype);
  const std::uint8_t* from = elements.data + BytesOf(first, bits);
  const std::int64_t inside = (elements.count - first) & -kChunk;
  if (inside > 0) Widen(elements.dtype, from, std::min(count, inside), to);
  if (count <= inside) return;
  alignas(64) std::uint8_t last[4 * kChunk];
  const std::int64_t size = BytesOf(count - inside, bits);
  for (std::int64_t i = 0; i < BytesOf(kChunk, bits); i += kChunk) {
    StoreVector(LoadFirstBytes(from + BytesOf(inside, bits) + i, size - i), last + i);
  }
  Widen(elements.dtype, last, kChunk, to + inside);
}

void Convert(const Encoding& encoding, const std::uint8_t* from, std::int64_t count,
             std::uint8_t* to) {
  const int source_bits = BitWidth(encoding.source);
  const bool preround = NeedsPrerounding(encoding);
  if (source_bits > 8 && !preround) {
    return WithWideLoader(encoding.source,
                          [&](auto load) { ConvertFrom(load, encoding, from, count, to); });
  }
  alignas(64) float tile[kTile];
  for (std::int64_t i = 0; i < count; i += kTile) {
    const std::int64_t part = std::min(count - i, kTile);
    const std::uint8_t* source = from + BytesOf(i, source_bits);
    if (source_bits != 32) Widen(encoding.source, source, part, tile);
    if (preround) Preround(encoding, source_bits == 32 ? source : BytesAt(tile), part, tile);
    ConvertFrom(Float32Loader(), encoding, BytesAt(tile), part,
                to + BytesOf(i, BitWidth(encoding.dtype)));
  }
}

HWY_FLATTEN void Narrow(const Encoding& encoding, const float* from, float gain, std::int64_t count,
                        std::uint8_t* to) {
  const auto transfer = [&](auto load, const auto& encode) {
    Transfer(load, encode, BytesAt(from), count, to);
  };
  if (encoding.source != DType::kBFloat16) {
    WithNarrowEncoder(encoding, [&](const auto& encode) { transfer(ScalingLoader{gain}, encode); });
  } else if (IsNearest(encoding.mode)) {
    transfer(ScalingBFloat16Loader{{gain}}, MinifloatEncoder<false>(encoding));
  } else {
    transfer(ScalingBFloat16Loader{{gain}}, MinifloatEncoder<true>(encoding));
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET
