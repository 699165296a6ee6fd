// Loaders: a chunk of any format, from memory to lanes, exactly.
//
// loader(from) gives a chunk that AsFloats takes, and for the wide types AsHalves too. A NaN stays
// a NaN, with any sign and payload.
#ifndef LOWBIT_SIMD_LOAD_H_
#define LOWBIT_SIMD_LOAD_H_

#include "lowbit/codec.h"
#include "simd/codes.h"
#include "simd/lookup.h"

namespace lowbit::internal::LOWBIT_TARGET {

// For as many lanes of T as a vector has of float32.
template <class T>
inline constexpr hn::Rebind<T, hn::ScalableTag<float>> kPerFloat;

struct Float32Loader {
  static constexpr int kBits = 32;
  HWY_INLINE Floats operator()(const std::uint8_t* from) const { return LoadFloats(from); }
};

struct Float16Loader {
  static constexpr int kBits = 16;
  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    return MakeFloats([&](int part) {
      return hn::PromoteTo(df, LoadVector(kPerFloat<hwy::float16_t>, from + part * kChunk / 2));
    });
  }
};

// Not loaded yet, because the two lane widths want different loads.
struct BFloat16Chunk {
  const std::uint8_t* from;
};

HWY_INLINE Halves AsHalves(BFloat16Chunk x) { return LoadHalves(x.from); }

HWY_INLINE Floats AsFloats(BFloat16Chunk x) {
  return MakeFloats([&](int part) {
    const auto bits = LoadVector(kPerFloat<std::uint16_t>, x.from + part * kChunk / 2);
    return hn::BitCast(df, hn::ShiftLeft<16>(hn::PromoteTo(du32, bits)));
  });
}

struct BFloat16Loader {
  static constexpr int kBits = 16;
  HWY_INLINE BFloat16Chunk operator()(const std::uint8_t* from) const { return {from}; }
};

struct Int8Loader {
  static constexpr int kBits = 8;
  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    return MakeFloats([&](int part) {
      const auto values = LoadVector(kPerFloat<std::int8_t>, from + part * kFloatLanes);
      return hn::ConvertTo(df, hn::PromoteTo(di32, values));
    });
  }
};

HWY_INLINE VF DecodeE8M0(VU32 codes) {
  // Code 0 is the subnormal 00400000, and the same mantissa bit turns code FF into a NaN.
  const auto at_an_end = ((codes + hn::Set(du32, 1)) & hn::Set(du32, 0xFE)) == hn::Zero(du32);
  return hn::BitCast(
      df, hn::ShiftLeft<23>(codes) | hn::IfThenElseZero(at_an_end, hn::Set(du32, 0x400000)));
}

struct E8M0Loader {
  static constexpr int kBits = 8;
  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    return MakeFloats([&](int part) {
      return DecodeE8M0(
          hn::PromoteTo(du32, LoadVector(kPerFloat<std::uint8_t>, from + part * kFloatLanes)));
    });
  }
};

// Every value of a narrow format is a bfloat16 value. These are its two bytes, by code; an 8-bit
// format lists only the codes without the sign bit.
struct ValueTable {
  alignas(64) std::uint8_t upper[128];
  alignas(64) std::uint8_t lower[128];
  alignas(64) float first_values[16];  // whole, for a 4-bit format
  bool negative_zero_is_nan;
};

const ValueTable& ValueTableOf(DType dtype);

// int4, the 4-bit, 6-bit and signed 8-bit floats, and hifloat8.
template <int kWidth>
struct TableLoader {
  static constexpr int kBits = kWidth;
  static constexpr int kEntries = kBits == 8 ? 128 : 1 << kBits;

  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    if (Floats values; kBits == 4 && TryLookupNibbles(from, table->first_values, values))
      return values;
    const VU8 codes = Deal<4>(LoadCodes(kBits, from));
    const VU8 sign_bit = hn::Set(du8, 0x80);
    const VU8 indices = kBits == 8 ? hn::AndNot(sign_bit, codes) : codes;
    VU8 upper = LookupBytes<kEntries>(table->upper, indices);
    VU8 lower = LookupBytes<kEntries>(table->lower, indices);
    if constexpr (kBits == 8) {
      upper = hn::OrAnd(upper, codes, sign_bit);
      if (table->negative_zero_is_nan) {
        const VU8 nan = hn::VecFromMask(du8, codes == sign_bit);
        upper = upper | nan;
        lower = lower | nan;
      }
    }
    const VU16 first = hn::BitCast(du16, hn::InterleaveLower(du8, lower, upper));
    const VU16 second = hn::BitCast(du16, hn::InterleaveUpper(du8, lower, upper));
    const VU16 zero = hn::Zero(du16);
    return {hn::BitCast(df, hn::InterleaveLower(du16, zero, first)),
            hn::BitCast(df, hn::InterleaveUpper(du16, zero, first)),
            hn::BitCast(df, hn::InterleaveLower(du16, zero, second)),
            hn::BitCast(df, hn::InterleaveUpper(du16, zero, second))};
  }

  const ValueTable* table;
};

// e4m3fn and e5m2 where wide lookups are slow. Shifted to the top of a float16's mantissa, a code
// is its value times a power of two, subnormals included.
template <DType kType>
struct Float8Loader {
  static constexpr int kBits = 8;
  static constexpr FloatFormat kFormat = FormatOf(kType);

  HWY_INLINE static VU16 AsFloat16(const std::uint8_t* from) {
    const VI16 codes = hn::PromoteTo(
        di16, LoadVector(hn::Rebind<std::int8_t, hn::ScalableTag<std::int16_t>>(), from));
    const VU16 shifted = hn::ShiftLeft<10 - kFormat.mantissa_bits>(hn::BitCast(du16, codes));
    if constexpr (kType == DType::kFloat8E5M2) return shifted;
    // The top exponent bit is 0, except that code 7F carries into it, which makes a NaN.
    const VU16 top = hn::Set(du16, 0x4000);
    const VU16 finite = hn::AndNot(top, shifted);
    return hn::OrAnd(finite, finite + hn::Set(du16, 0x80), top);
  }

  HWY_INLINE Floats operator()(const std::uint8_t* from) const {
    const Halves halves{AsFloat16(from), AsFloat16(from + kChunk / 2)};
    const Floats x = MakeFloats([&](int part) {
      const VU16 both = halves.v[part / 2];
      const auto half = part % 2 == 0 ? hn::LowerHalf(kPerFloat<std::uint16_t>, both)
                                      : hn::UpperHalf(kPerFloat<std::uint16_t>, both);
      return hn::PromoteTo(df, hn::BitCast(kPerFloat<hwy::float16_t>, half));
    });
    return kFormat.bias == 15 ? x : x * Splat(1 << (15 - kFormat.bias));
  }
};

// Each of these returns use(loader), with the loader of `dtype`.
template <class Use>
HWY_INLINE auto WithWideLoader(DType dtype, Use use) {
  if (dtype == DType::kBFloat16) return use(BFloat16Loader());
  return dtype == DType::kFloat16 ? use(Float16Loader()) : use(Float32Loader());
}

// Any format of at most 8 bits but e8m0.
template <class Use>
HWY_INLINE auto WithNarrowLoader(DType dtype, Use use) {
  if (dtype == DType::kInt8) return use(Int8Loader());
  if constexpr (!kHasWideLookup) {
    if (dtype == DType::kFloat8E4M3FN) return use(Float8Loader<DType::kFloat8E4M3FN>());
    if (dtype == DType::kFloat8E5M2) return use(Float8Loader<DType::kFloat8E5M2>());
  }
  const ValueTable* table = &ValueTableOf(dtype);
  if (BitWidth(dtype) == 4) return use(TableLoader<4>{table});
  return BitWidth(dtype) == 6 ? use(TableLoader<6>{table}) : use(TableLoader<8>{table});
}

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_LOAD_H_
