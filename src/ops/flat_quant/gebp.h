// Eigen's matrix kernel, on operands that the caller has packed. All of lowbit's use of
// Eigen::internal is here; these entry points are the same in Eigen 3.4 and 5.
//
// Eigen's public product would pack both operands on every call, on the stack or on the heap, and
// could not round as it stores.
//
// Eigen is column-major, so it is given the transposed product: what it calls rows and the left
// side are the columns and the right operand here.
#ifndef LOWBIT_OPS_FLAT_QUANT_GEBP_H_
#define LOWBIT_OPS_FLAT_QUANT_GEBP_H_

#include "simd/target.h"
// After it, because GCC 12 warns inside the intrinsics unless that header brings them in.
#include <Eigen/Core>

namespace lowbit::internal::LOWBIT_TARGET {

// Operands are made of 32-bit words: one float32, or the bits of two bfloat16 that are neighbours
// in a sum.
using Word = float;

// Eigen keeps the sums of four rows in registers. With AVX-512 there is room for eight, which
// saves loads and hides the long latency of the bfloat16 dot product.
inline constexpr bool kTallTiles = kFloatLanes == 16;
inline constexpr std::int64_t kBandRows = kTallTiles ? 8 : 4;

// The left operand, in bands of kBandRows rows. A band holds the first word of each of its rows,
// then the second of each, and so on.
struct Bands {
  Word* words;
  std::int64_t count;
  std::int64_t stride;  // the words that each row has room for
};

// One to three vectors' worth of columns of the right operand, row after row.
struct Panel {
  static constexpr std::int64_t kMaxWidth = 3 * kFloatLanes;

  Word* words;
  std::int64_t width;
  std::int64_t depth;  // in words
};

// The sums of the same columns in two neighbouring rows.
struct TwoRows {
  TwoRows() = default;
  TwoRows(VF even_row, VF odd_row) : even(even_row), odd(odd_row) {}
  TwoRows(float value) : TwoRows(hn::Set(df, value), hn::Set(df, value)) {}  // Eigen's pset1

  friend TwoRows padd(const TwoRows& a, const TwoRows& b) {
    return {hn::Add(a.even, b.even), hn::Add(a.odd, b.odd)};
  }

  VF even;
  VF odd;
};

namespace gebp {

using Eigen::Index;
using Packet = Eigen::internal::packet_traits<float>::type;
static_assert(sizeof(Packet) == sizeof(VF), "Eigen must use this target's full width");

// Stands in for the result matrix: it reads as +0, and hands each `Sums` that is stored to `sink`.
// The kernel's paths for leftover rows need the rest to compile, but a panel has no leftovers.
template <class Sums, class Sink>
struct Result {
  struct LinearMapper {
    void prefetch(Index /*offset*/) const {}

    template <class Stored>
    HWY_INLINE Stored loadPacket(Index /*offset*/) const {
      return Eigen::internal::pset1<Stored>(0.0F);
    }

    template <class Stored>
    HWY_INLINE void storePacket(Index offset, const Stored& sums) const {
      if constexpr (sizeof(Stored) == sizeof(Sums)) return sink(j, i + offset, Sums{sums});
      __builtin_unreachable();
    }

    Sink sink;
    Index i;
    Index j;
  };

  HWY_INLINE LinearMapper getLinearMapper(Index i, Index j) const { return {sink, i, j}; }

  float& operator()(Index /*i*/, Index /*j*/) const { __builtin_unreachable(); }
  template <class Stored>
  Stored gatherPacket(Index /*i*/, Index /*j*/) const {
    __builtin_unreachable();
  }
  template <class Stored>
  void scatterPacket(Index /*i*/, Index /*j*/, const Stored& /*sums*/) const {
    __builtin_unreachable();
  }

  Sink sink;
};

template <class Lhs, class Rhs, class Sums, class Sink>
void Run(const Bands& left, const Panel& right, const Sink& sink) {
  constexpr int kBandScalars = 4;
  using Mapper = Result<Sums, Sink>;
  Eigen::internal::gebp_kernel<Lhs, Rhs, Index, Mapper, Panel::kMaxWidth, kBandScalars, false,
                               false>
      kernel;
  kernel(Mapper{sink}, reinterpret_cast<const Lhs*>(right.words),
         reinterpret_cast<const Rhs*>(left.words), right.width, right.depth,
         left.count * kBandScalars, /*alpha=*/1.0F, /*strideA=*/right.depth,
         /*strideB=*/left.stride);
}

// The scalar types of a tall tile. The kernel takes four of the second kind at a time, and so eight
// rows. Terms::MulAdd multiplies their words.
template <class Terms>
struct OneWord {
  Word word;
};
struct WordOfTwoRows {
  Word even;
  Word odd;
};

// The operations that Eigen builds its kernel of.
template <class Terms>
struct TallTraits {
  using ResScalar = float;
  using LhsPacket = Packet;
  // Broadcasting waits until `madd`: eight more vectors would not fit in the registers.
  using RhsPacket = const WordOfTwoRows*;
  using RhsPacketx4 = RhsPacket;
  using AccPacket = TwoRows;
  using ResPacket = TwoRows;
  enum {
    Vectorizable = 1,
    LhsProgress = kFloatLanes,
    RhsProgress = 1,
    ResPacketSize = kFloatLanes
  };

  static HWY_INLINE void initAcc(TwoRows& sums) { sums = 0.0F; }
  static HWY_INLINE void loadLhs(const OneWord<Terms>* from, Packet& to) {
    to = hn::Load(df, &from->word).raw;
  }
  static HWY_INLINE void loadLhsUnaligned(const OneWord<Terms>* from, Packet& to) {
    loadLhs(from, to);
  }
  static HWY_INLINE void loadRhs(RhsPacket from, RhsPacket& to) { to = from; }
  static HWY_INLINE void updateRhs(RhsPacket /*from*/, RhsPacket& /*to*/) {}
  static HWY_INLINE void madd(const Packet& lhs, RhsPacket rhs, TwoRows& sums, RhsPacket& /*spare*/,
                              int lane) {
    sums.even = Terms::MulAdd(VF{lhs}, hn::Set(df, rhs[lane].even), sums.even);
    sums.odd = Terms::MulAdd(VF{lhs}, hn::Set(df, rhs[lane].odd), sums.odd);
  }
  static HWY_INLINE void acc(const TwoRows& sums, const TwoRows& /*alpha*/, TwoRows& result) {
    result = sums;
  }
};

// With the two sides swapped, for the paths that never run.
struct LeftoverTraits
    : Eigen::internal::gebp_traits<float, float, false, false, Eigen::Architecture::Generic> {
  static void loadLhsUnaligned(const void* /*from*/, auto& /*to*/) { __builtin_unreachable(); }
  static void loadRhs(const void* /*from*/, auto& /*to*/) { __builtin_unreachable(); }
  static void loadRhsQuad(const void* /*from*/, auto& /*to*/) { __builtin_unreachable(); }
};

}  // namespace gebp

// Calls sink(row, column, sums) for each part of left * right. `sums` is a TwoRows that starts at
// `row` where tiles are tall. Elsewhere it is one VF, and the words must be float32.
template <class Terms, class Sink>
void Multiply(const Bands& left, const Panel& right, const Sink& sink) {
  if constexpr (kTallTiles) {
    gebp::Run<gebp::OneWord<Terms>, gebp::WordOfTwoRows, TwoRows>(
        left, right, [sink](std::int64_t pair, std::int64_t column, const auto& sums) {
          sink(2 * pair, column, sums);
        });
  } else {
    gebp::Run<float, float, VF>(left, right, sink);
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET

namespace Eigen::internal {

namespace gebp = lowbit::internal::target::gebp;

template <class Terms, int kArch, int kSize>
class gebp_traits<gebp::OneWord<Terms>, gebp::WordOfTwoRows, false, false, kArch, kSize>
    : public gebp::TallTraits<Terms> {};

template <class Terms, int kArch, int kSize>
class gebp_traits<gebp::WordOfTwoRows, gebp::OneWord<Terms>, false, false, kArch, kSize>
    : public gebp::LeftoverTraits {};

template <class Terms>
struct conj_helper<gebp::OneWord<Terms>, gebp::WordOfTwoRows, false, false> {
  static float pmadd(auto... /*operands*/) { __builtin_unreachable(); }
};

}  // namespace Eigen::internal

#endif  // LOWBIT_OPS_FLAT_QUANT_GEBP_H_
