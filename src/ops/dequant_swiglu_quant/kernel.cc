#include "ops/dequant_swiglu_quant/kernel_inputs.h"
#include "simd/encode_other.h"
#include "simd/sigmoid.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

using Plan = DequantSwigluQuantPlan;

static_assert(kSwigluRowPadding % kChunk == 0);

// Some columns of a row of y. Interleaved operands both lie in `activated`.
struct Tile {
  Stretch activated;
  Stretch linear;
  Columns quant_scale;
  Columns quant_offset;
  std::int64_t count = 0;
};

// The stages of the activation, for the chunk at column `i` of a tile. Interleaved operands are
// loaded together, and the linear one waits in `parked`.
template <class Loader, SwigluMode kMode>
struct Swiglu {
  static constexpr bool kClampsFirst =
      kMode == SwigluMode::kInterleaved || kMode == SwigluMode::kClamped;

  HWY_INLINE Floats Activated(std::int64_t i, float* parked) const {
    if constexpr (kMode == SwigluMode::kInterleaved) {
      const Floats pairs[2] = {tile.activated.Dequantize<Loader>(2 * i),
                               tile.activated.Dequantize<Loader>(2 * i + kChunk)};
      const auto pick = [&](auto concat) {
        return MakeFloats([&](int part) {
          return concat(pairs[part / 2].v[part % 2 * 2 + 1], pairs[part / 2].v[part % 2 * 2]);
        });
      };
      StoreFloats(pick([](VF hi, VF lo) { return hn::ConcatOdd(df, hi, lo); }), parked + i);
      return AtMostLimit(pick([](VF hi, VF lo) { return hn::ConcatEven(df, hi, lo); }));
    }
    const Floats a = tile.activated.Dequantize<Loader>(i);
    return kClampsFirst ? AtMostLimit(a) : a;
  }

  HWY_INLINE Floats Gate(const Floats& a) const {
    return a / OnePlusExpOfMinus(kClampsFirst ? a * Splat(attributes.glu_alpha) : a);
  }

  HWY_INLINE Floats Result(const Floats& gate, std::int64_t i, const float* parked) const {
    const Floats b = kMode == SwigluMode::kInterleaved ? LoadFloats(parked + i)
                                                       : tile.linear.Dequantize<Loader>(i);
    if constexpr (kMode == SwigluMode::kPlain) return gate * b;
    const Floats clipped =
        Map([&](VF v) { return AtLeast(v, hn::Set(df, -attributes.clamp_limit)); }, AtMostLimit(b));
    return kClampsFirst ? gate * (clipped + Splat(attributes.glu_bias))
                        : AtMostLimit(gate) * clipped;
  }

  HWY_INLINE Floats AtMostLimit(const Floats& x) const {
    return Map([&](VF v) { return AtMost(v, hn::Set(df, attributes.clamp_limit)); }, x);
  }

  Tile tile;
  DequantSwigluQuantAttributes attributes;
};

// Stores `t` in static mode. In dynamic mode it stores `u`, and raises `peak` to its magnitudes.
template <class Loader, SwigluMode kMode>
HWY_FLATTEN void ActivateTile(const Plan& plan, const Tile& arguments, float* to, VU32& peak) {
  const Swiglu<Loader, kMode> swiglu{arguments, plan.attributes};  // a copy stays in registers
  const Tile& tile = swiglu.tile;
  VU32 largest = peak;
  const auto finish = [&](std::int64_t i, const Floats& gate) {
    Floats s = swiglu.Result(gate, i, to);
    if (swiglu.attributes.quant_mode == QuantMode::kDynamic) {
      if (tile.quant_scale) s = s * tile.quant_scale.At(i);
      if (i + kChunk > tile.count) s = KeepFirst(tile.count - i, s);
      largest = hn::Max(largest, hn::Max(hn::Max(MagnitudeBits(s.v[0]), MagnitudeBits(s.v[1])),
                                         hn::Max(MagnitudeBits(s.v[2]), MagnitudeBits(s.v[3]))));
    } else {
      if (tile.quant_scale) s = s / tile.quant_scale.At(i);
      if (tile.quant_offset) s = s + tile.quant_offset.At(i);
    }
    StoreFloats(s, to + i);
  };
  // From a load to its store is a longer chain than a core can look ahead, so each turn works on
  // three chunks, at three stages.
  Floats a = swiglu.Activated(0, to);
  Floats gate = a;
  for (std::int64_t i = 0; i < tile.count + kChunk; i += kChunk) {
    const Floats previous_gate = gate;
    if (i < tile.count) gate = swiglu.Gate(a);
    if (i + kChunk < tile.count) a = swiglu.Activated(i + kChunk, to);
    if (i > 0) finish(i - kChunk, previous_gate);
  }
  peak = largest;
}

template <class Loader>
auto* ChooseActivation(SwigluMode mode) {
  switch (mode) {
    case SwigluMode::kPlain: return &ActivateTile<Loader, SwigluMode::kPlain>;
    case SwigluMode::kInterleaved: return &ActivateTile<Loader, SwigluMode::kInterleaved>;
    case SwigluMode::kClamped: return &ActivateTile<Loader, SwigluMode::kClamped>;
    default: return &ActivateTile<Loader, SwigluMode::kClampedGate>;
  }
}

auto* ChooseActivation(const Plan& plan) {
  SwigluMode mode = plan.attributes.swiglu_mode;
  // Along an inner axis it is rows that are interleaved, and OperandsOf sees to that.
  if (mode == SwigluMode::kInterleaved && plan.SplitsInnerAxis()) mode = SwigluMode::kClamped;
  if (plan.x.dtype == DType::kInt32) return ChooseActivation<Int32Loader>(mode);
  return plan.x.dtype == DType::kFloat16 ? ChooseActivation<Float16Loader>(mode)
                                         : ChooseActivation<BFloat16Loader>(mode);
}

class SwigluQuantizer {
 public:
  SwigluQuantizer(const Plan& plan, const SwigluRows& work, std::uint8_t* y)
      : plan_(plan),
        group_(work.group),
        bits_(BitWidth(plan.attributes.dst_type)),
        encoding_{plan.attributes.dst_type, plan.attributes.round_mode, true,
                  bits_ == 4 ? DType::kBFloat16 : DType::kFloat32},
        activate_(ChooseActivation(plan)),
        writer_(y + BytesOf(work.rows.begin * plan.y_columns, bits_),
                BytesOf((work.rows.end - work.rows.begin) * plan.y_columns, bits_),
                WorthStreaming(BytesOf(plan.x.count, BitWidth(plan.x.dtype) + bits_ / 2))),
        activated_(plan),
        linear_(plan),
        quant_scale_(plan.quant_scale),
        quant_offset_(plan.quant_offset) {}

  void StaticRow(std::int64_t row) {
    alignas(64) float t[kTileColumns];
    VU32 unused = hn::Zero(du32);
    ForEachTile(row, [&](const Tile& tile, std::int64_t /*column*/) {
      activate_(plan_, tile, t, unused);
      Write(t, 1, tile.count);
    });
  }

  // A short row is written only after the next one is activated, which hides the wait for its
  // scale.
  void DynamicRows(Range rows, float* buffer, std::uint8_t* scales) {
    const std::int64_t lag = plan_.y_columns <= kSwigluShortRow ? 1 : 0;
    float* const u[2] = {buffer, buffer + lag * RoundUp(plan_.y_columns, kSwigluRowPadding)};
    float scale[2] = {};
    for (std::int64_t row = rows.begin; row < rows.end + lag; ++row) {
      if (row < rows.end) {
        scale[row % 2] = ActivateRow(row, u[row % 2]);
        std::memcpy(scales + 4 * row, &scale[row % 2], 4);
      }
      if (row - lag >= rows.begin) WriteRow(u[(row - lag) % 2], scale[(row - lag) % 2]);
    }
  }

 private:
  // Fills `u`, and returns the scale.
  float ActivateRow(std::int64_t row, float* u) {
    VU32 peak = hn::Zero(du32);
    ForEachTile(row, [&](const Tile& tile, std::int64_t column) {
      activate_(plan_, tile, u + column, peak);
    });
    const std::uint32_t peak_bits = hn::GetLane(hn::MaxOfLanes(du32, peak));
    return FloatFromBits(peak_bits > 0x7F800000 ? 0x7FFFFFFF : peak_bits) / plan_.largest_value;
  }

  void WriteRow(float* u, float scale) {
    // A multiplication is as good as the division if the reciprocal is a normal number.
    const bool ordinary = scale >= 0x1p-126F && scale <= 0x1p126F;
    for (std::int64_t i = 0; i < plan_.y_columns && !ordinary; i += kChunk) {
      StoreFloats(LoadFloats(u + i) / Splat(scale), u + i);
    }
    for (std::int64_t i = 0; i < plan_.y_columns; i += kTileColumns) {
      const std::int64_t count = std::min(plan_.y_columns - i, kTileColumns);
      if (ordinary && encoding_.dtype == DType::kInt8) {
        WriteInt8(u + i, 1 / scale, count);
      } else {
        Write(u + i, ordinary ? 1 / scale : 1, count);
      }
    }
  }

  template <class Visit>
  HWY_INLINE void ForEachTile(std::int64_t row, Visit visit) {
    const auto [a, b] = plan_.OperandsOf(row);
    const std::int64_t longest = a.step == 1 ? kTileColumns : kTileColumns / 2;
    Tile tile;
    for (std::int64_t k = 0; k < plan_.y_columns; k += longest) {
      tile.count = std::min(plan_.y_columns - k, longest);
      if (a.step == 1) {
        activated_.Find(group_, a.row, a.column + k, tile.count, tile.activated);
        linear_.Find(group_, b.row, b.column + k, tile.count, tile.linear);
      } else {  // each chunk of y reads two whole chunks of x
        activated_.Find(group_, a.row, 2 * k, 2 * RoundUp(tile.count, kChunk), tile.activated);
      }
      tile.quant_scale = quant_scale_.At(group_, row, k, tile.count);
      tile.quant_offset = quant_offset_.At(group_, row, k, tile.count);
      visit(tile, k);
    }
  }

  HWY_INLINE void Write(const float* values, float gain, std::int64_t count) {
    Narrow(encoding_, values, gain, count, writer_.Reserve(TouchedBytes(count, bits_)));
    writer_.Commit(BytesOf(count, bits_));
  }

  // Write, for products that can neither be NaN nor overflow.
  HWY_INLINE void WriteInt8(const float* values, float gain, std::int64_t count) {
    std::uint8_t* to = writer_.Reserve(TouchedBytes(count, 8));
    for (std::int64_t i = 0; i < count; i += kChunk) {
      StoreVector(RoundToInt8(LoadFloats(values + i) * Splat(gain)), to + i);
    }
    writer_.Commit(count);
  }

  const Plan& plan_;
  std::int64_t group_;
  int bits_;
  Encoding encoding_;
  void (*activate_)(const Plan&, const Tile&, float*, VU32&);
  Writer writer_;
  StretchSource activated_;
  StretchSource linear_;
  ColumnSource quant_scale_;
  ColumnSource quant_offset_;
};

}  // namespace
}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal {

template <Isa>
void DequantSwigluQuantKernel(const DequantSwigluQuantPlan& plan, const SwigluRows& work,
                              float* row_buffer, std::uint8_t* y, std::uint8_t* scale) {
  target::SwigluQuantizer quantizer(plan, work, y);
  if (plan.attributes.quant_mode == QuantMode::kDynamic) {
    return quantizer.DynamicRows(work.rows, row_buffer, scale);
  }
  for (std::int64_t row = work.rows.begin; row < work.rows.end; ++row) quantizer.StaticRow(row);
  std::memset(scale + 4 * work.rows.begin, 0, 4 * (work.rows.end - work.rows.begin));
}

template decltype(DequantSwigluQuantReference) DequantSwigluQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
