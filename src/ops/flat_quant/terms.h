// The two ways in which 16-bit elements become the words of a product, and its sums become 16-bit
// elements again. Each is a struct with the same members:
//   kPerWord    elements in a word
//   kNormal     whether a sum is never subnormal
//   MulAdd      adds the products of two vectors of words to a vector of sums
//   LoadAlong   words whose elements are neighbours in a row, for a left operand
//   LoadDown    words whose elements are neighbours in a column, for a right operand
//   StoreWords  rounds sums to the type of x, as part of a right operand
#ifndef LOWBIT_OPS_FLAT_QUANT_TERMS_H_
#define LOWBIT_OPS_FLAT_QUANT_TERMS_H_

#include "ops/flat_quant/gebp.h"
#include "simd/bfloat16_pairs.h"
#include "simd/half_vector.h"

namespace lowbit::internal::LOWBIT_TARGET {

// Stores sums as two rows of kTo. With kNormal the caller knows that none is subnormal.
template <DType kTo, bool kNormal>
HWY_INLINE void StoreRows(const TwoRows& sums, std::uint16_t* to, std::int64_t stride) {
#if LOWBIT_HAS_BFLOAT16_PAIRS
  if constexpr (kTo == DType::kBFloat16 && kNormal) {
    const VU16 both = NarrowTwoFlushing(sums.even, sums.odd);
    hn::Store(hn::LowerHalf(dh16, both), dh16, to);
    return hn::Store(hn::UpperHalf(dh16, both), dh16, to + stride);
  }
#endif
  hn::Store(NarrowVector<kTo>(sums.even), dh16, to);
  hn::Store(NarrowVector<kTo>(sums.odd), dh16, to + stride);
}

template <DType kTo, bool kNormal>
HWY_INLINE void StoreRows(VF sums, std::uint16_t* to, std::int64_t /*stride*/) {
  hn::Store(NarrowVector<kTo>(sums), dh16, to);
}

// Each word is one element of type kType, widened to float32.
template <DType kType>
struct FloatTerms {
  static constexpr std::int64_t kPerWord = 1;
  static constexpr bool kNormal = kType == DType::kFloat16;  // its sums are multiples of 2^-48

  static HWY_INLINE VF MulAdd(VF a, VF b, VF sums) { return hn::MulAdd(a, b, sums); }

  static HWY_INLINE VF LoadAlong(const std::uint8_t* from) {
    return WidenVector<kType>(LoadVector(dh16, from));
  }
  static HWY_INLINE VF LoadDown(const std::uint8_t* from, std::int64_t /*row_bytes*/) {
    return LoadAlong(from);
  }

  static HWY_INLINE void StoreWords(VF sums, Word* to, std::int64_t /*stride*/) {
    hn::Store(RoundVector<kType>(sums), df, to);
  }
  static HWY_INLINE void StoreWords(const TwoRows& sums, Word* to, std::int64_t stride) {
    StoreWords(sums.even, to, stride);
    StoreWords(sums.odd, to + stride, stride);
  }
};

#if LOWBIT_HAS_BFLOAT16_PAIRS

// Each word is two bfloat16 elements, which doubles the rate. Only for operands that lead to no
// subnormal, and for sums with an even number of terms.
struct PairTerms {
  static constexpr std::int64_t kPerWord = 2;
  static constexpr bool kNormal = true;

  static HWY_INLINE VF MulAdd(VF a, VF b, VF sums) { return AddPairProducts(a, b, sums); }

  static HWY_INLINE VF LoadAlong(const std::uint8_t* from) { return LoadVector(df, from); }
  static HWY_INLINE VF LoadDown(const std::uint8_t* from, std::int64_t row_bytes) {
    return PairHalves(
        hn::Combine(du16, LoadVector(dh16, from + row_bytes), LoadVector(dh16, from)));
  }

  static HWY_INLINE void StoreWords(const TwoRows& sums, Word* to, std::int64_t /*stride*/) {
    hn::Store(PairHalves(NarrowTwoFlushing(sums.even, sums.odd)), df, to);
  }
};

#endif  // LOWBIT_HAS_BFLOAT16_PAIRS

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_FLAT_QUANT_TERMS_H_
