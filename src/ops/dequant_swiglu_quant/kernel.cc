#include "ops/dequant_swiglu_quant/plan.h"
#include "simd/load.h"
#include "simd/sigmoid.h"
#include "simd/stream.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

using Plan = DequantSwigluQuantPlan;

static_assert(kSwigluRowPadding % kChunk == 0);

// The columns of x that one operand of a tile spans.
constexpr std::int64_t kTileColumns = 1024;

// A parameter along a tile: a value for each column, one for all of them, or none.
struct Columns {
  explicit operator bool() const { return values != nullptr; }
  HWY_INLINE Floats At(std::int64_t i) const { return LoadFloats(values + (i & mask)); }

  const float* values = nullptr;
  std::int64_t mask = -1;
};

class ColumnSource {
 public:
  explicit ColumnSource(const SwigluParameter& parameter)
      : parameter_(parameter), window_(parameter.values) {}

  HWY_INLINE Columns At(std::int64_t group, std::int64_t row, std::int64_t column,
                        std::int64_t count) {
    if (!parameter_.present()) return {};
    const std::int64_t first = parameter_.IndexOf(group, row, column);
    if (parameter_.column_stride != 0) return {window_.At(first, count)};
    StoreFloats(Splat(*window_.At(first, 1)), repeated_);
    return {repeated_, 0};
  }

 private:
  const SwigluParameter& parameter_;
  Window<kTileColumns> window_;
  alignas(64) float repeated_[kChunk];
};

struct Int32Loader {
  static constexpr int kBits = 32;
};

// A stretch of a row of x, with all that dequantizes it.
struct Stretch {
  template <class Loader>
  HWY_INLINE Floats Dequantize(std::int64_t i, std::int64_t prefetch_distance) const {
    const std::uint8_t* from = x + i * (Loader::kBits / 8);
    Prefetch<BytesOf(kChunk, Loader::kBits)>(from, prefetch_distance);
    if constexpr (std::is_same_v<Loader, Int32Loader>) {
      const auto as_integers = [](VF v) { return hn::BitCast(di32, v); };
      Floats bits = LoadFloats(from);
      if (integer_bias != nullptr) {
        bits = Map([&](VF a, VF b) { return hn::BitCast(df, as_integers(a) + as_integers(b)); },
                   bits, LoadFloats(integer_bias + i));
      }
      const Floats v = Map([&](VF a) { return hn::ConvertTo(df, as_integers(a)); }, bits) *
                       LoadFloats(weight_scale + i) * Splat(activation_scale);
      return float_bias != nullptr ? v + LoadFloats(float_bias + i) : v;
    } else {
      return AsFloats(Loader()(from));
    }
  }

  const std::uint8_t* x = nullptr;
  const float* weight_scale = nullptr;
  const float* integer_bias = nullptr;  // int32 bits
  const float* float_bias = nullptr;
  float activation_scale = 1;
};

class StretchSource {
 public:
  explicit StretchSource(const Plan& plan)
      : plan_(plan), x_(plan.x), weight_scale_(plan.weight_scale), bias_(plan.bias) {}

  HWY_INLINE Stretch At(std::int64_t group, std::int64_t row, std::int64_t column,
                        std::int64_t count) {
    const int bits = plan_.x.dtype == DType::kInt32 ? 32 : 16;
    Stretch stretch{x_.At(BytesOf(row * plan_.x_columns + column, bits), TouchedBytes(count, bits)),
                    weight_scale_.At(group, row, column, count).values};
    (plan_.bias.values.dtype == DType::kInt32 ? stretch.integer_bias : stretch.float_bias) =
        bias_.At(group, row, column, count).values;
    if (plan_.activation_scale.present()) {
      std::memcpy(&stretch.activation_scale, plan_.activation_scale.values.data + 4 * row, 4);
    }
    return stretch;
  }

 private:
  const Plan& plan_;
  Reader<4 * kTileColumns> x_;
  ColumnSource weight_scale_;
  ColumnSource bias_;
};

// Some columns of a row of y. Interleaved operands both lie in `activated`.
struct Tile {
  Stretch activated;
  Stretch linear;
  Columns quant_scale;
  Columns quant_offset;
  std::int64_t count = 0;
};

template <SwigluMode kMode>
HWY_INLINE Floats Swiglu(const DequantSwigluQuantAttributes& attributes, Floats a,
                         const Floats& b) {
  const VF limit = hn::Set(df, attributes.clamp_limit);
  const auto at_most_limit = [&](VF v) { return AtMost(v, limit); };
  const auto clip = [&](VF v) { return AtLeast(AtMost(v, limit), hn::Neg(limit)); };
  if constexpr (kMode == SwigluMode::kPlain || kMode == SwigluMode::kClampedGate) {
    const Floats gate = a / OnePlusExpOfMinus(a);
    return kMode == SwigluMode::kPlain ? gate * b : Map(at_most_limit, gate) * Map(clip, b);
  } else {
    a = Map(at_most_limit, a);
    const Floats gate = a / OnePlusExpOfMinus(a * Splat(attributes.glu_alpha));
    return gate * (Map(clip, b) + Splat(attributes.glu_bias));
  }
}

// Stores `t` in static mode. In dynamic mode it stores `u`, and raises `peak` to its magnitudes.
template <class Loader, SwigluMode kMode>
HWY_FLATTEN void ActivateTile(const Plan& plan, const Tile& arguments, float* to, VU32& peak) {
  const Tile tile = arguments;
  const DequantSwigluQuantAttributes attributes = plan.attributes;
  const std::int64_t ahead = BytesOf(plan.x_columns, Loader::kBits);
  VU32 largest = peak;
  for (std::int64_t i = 0; i < tile.count; i += kChunk) {
    Floats s;
    if constexpr (kMode == SwigluMode::kInterleaved) {
      const Floats first = tile.activated.Dequantize<Loader>(2 * i, ahead);
      const Floats second = tile.activated.Dequantize<Loader>(2 * i + kChunk, ahead);
      const auto pick = [&](auto concat) {
        return Floats{concat(first.v[1], first.v[0]), concat(first.v[3], first.v[2]),
                      concat(second.v[1], second.v[0]), concat(second.v[3], second.v[2])};
      };
      s = Swiglu<kMode>(attributes, pick([](VF hi, VF lo) { return hn::ConcatEven(df, hi, lo); }),
                        pick([](VF hi, VF lo) { return hn::ConcatOdd(df, hi, lo); }));
    } else {
      s = Swiglu<kMode>(attributes, tile.activated.Dequantize<Loader>(i, ahead),
                        tile.linear.Dequantize<Loader>(i, ahead));
    }
    if (attributes.quant_mode == QuantMode::kDynamic) {
      if (tile.quant_scale) s = s * tile.quant_scale.At(i);
      if (i + kChunk > tile.count) s = KeepFirst(tile.count - i, s);
      largest = hn::Max(largest, hn::Max(hn::Max(MagnitudeBits(s.v[0]), MagnitudeBits(s.v[1])),
                                         hn::Max(MagnitudeBits(s.v[2]), MagnitudeBits(s.v[3]))));
    } else {
      if (tile.quant_scale) s = s / tile.quant_scale.At(i);
      if (tile.quant_offset) s = s + tile.quant_offset.At(i);
    }
    StoreFloats(s, to + i);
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
  if (mode == SwigluMode::kInterleaved && plan.x_columns == plan.y_columns)
    mode = SwigluMode::kClamped;
  if (plan.x.dtype == DType::kInt32) return ChooseActivation<Int32Loader>(mode);
  return plan.x.dtype == DType::kFloat16 ? ChooseActivation<Float16Loader>(mode)
                                         : ChooseActivation<BFloat16Loader>(mode);
}

class RowQuantizer {
 public:
  RowQuantizer(const Plan& plan, const SwigluRows& work, std::uint8_t* y)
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

  // Each returns the row's scale.
  float StaticRow(std::int64_t row) {
    alignas(64) float t[kTileColumns];
    VU32 unused = hn::Zero(du32);
    ForEachTile(row, [&](const Tile& tile, std::int64_t /*column*/) {
      activate_(plan_, tile, t, unused);
      Write(t, 1, tile.count);
    });
    return 0;
  }

  float DynamicRow(std::int64_t row, float* u) {
    VU32 peak = hn::Zero(du32);
    ForEachTile(row, [&](const Tile& tile, std::int64_t column) {
      activate_(plan_, tile, u + column, peak);
    });
    const float scale =
        FloatFromBits(hn::GetLane(hn::MaxOfLanes(du32, peak))) / plan_.largest_value;
    // A multiplication is as good as the division if the reciprocal is a normal number.
    const bool ordinary = scale >= 0x1p-126F && scale <= 0x1p126F;
    for (std::int64_t i = 0; i < plan_.y_columns && !ordinary; i += kChunk) {
      StoreFloats(LoadFloats(u + i) / Splat(scale), u + i);
    }
    for (std::int64_t i = 0; i < plan_.y_columns; i += 2 * kTile) {
      Write(u + i, ordinary ? 1 / scale : 1, std::min(plan_.y_columns - i, 2 * kTile));
    }
    return scale == scale ? scale : FloatFromBits(0x7FFFFFFF);
  }

 private:
  template <class Visit>
  HWY_INLINE void ForEachTile(std::int64_t row, Visit visit) {
    const auto [a, b] = plan_.OperandsOf(row);
    const std::int64_t longest = a.step == 1 ? kTileColumns : kTileColumns / 2;
    Tile tile;
    for (std::int64_t k = 0; k < plan_.y_columns; k += longest) {
      tile.count = std::min(plan_.y_columns - k, longest);
      const std::int64_t touched = a.step * RoundUp(tile.count, kChunk);
      tile.activated = activated_.At(group_, a.row, a.column + k * a.step, touched);
      if (a.step == 1) tile.linear = linear_.At(group_, b.row, b.column + k, touched);
      tile.quant_scale = quant_scale_.At(group_, row, k, tile.count);
      tile.quant_offset = quant_offset_.At(group_, row, k, tile.count);
      visit(tile, k);
    }
  }

  HWY_INLINE void Write(const float* values, float gain, std::int64_t count) {
    Narrow(encoding_, values, gain, count, writer_.Reserve(TouchedBytes(count, bits_)));
    writer_.Commit(BytesOf(count, bits_));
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
  target::RowQuantizer quantizer(plan, work, y);
  const bool dynamic = plan.attributes.quant_mode == QuantMode::kDynamic;
  for (std::int64_t row = work.rows.begin; row < work.rows.end; ++row) {
    const float value = dynamic ? quantizer.DynamicRow(row, row_buffer) : quantizer.StaticRow(row);
    std::memcpy(scale + row * sizeof(value), &value, sizeof(value));
  }
}

template decltype(DequantSwigluQuantReference) DequantSwigluQuantKernel<target::kIsa>;

}  // namespace lowbit::internal
