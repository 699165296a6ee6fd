// How the kernel reads x and its parameters, a tile at a time.
#ifndef LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_KERNEL_INPUTS_H_
#define LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_KERNEL_INPUTS_H_

#include "ops/dequant_swiglu_quant/plan.h"
#include "simd/load.h"
#include "simd/stream.h"
#include "simd/window.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The columns of x that one operand of a tile spans.
inline constexpr std::int64_t kTileColumns = 2048;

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
    const VF value = BroadcastFrom(window_.At(first, 1));
    StoreFloats({value, value, value, value}, repeated_);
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
  HWY_INLINE Floats Dequantize(std::int64_t i) const {
    const std::uint8_t* from = x + i * (Loader::kBits / 8);
    Prefetch<BytesOf(kChunk, Loader::kBits)>(from, i < jumps_at ? lookahead : lookahead + jump);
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
  // The bytes to prefetch ahead, and how many more from column `jumps_at` on.
  std::int64_t lookahead = kPrefetchDistance;
  std::int64_t jump = 0;
  std::int64_t jumps_at = 0;
};

class StretchSource {
 public:
  explicit StretchSource(const DequantSwigluQuantPlan& plan)
      : plan_(plan), x_(plan.x), weight_scale_(plan.weight_scale), bias_(plan.bias) {}

  // Fills `stretch` in place: a copy of it would wait for these narrow stores.
  HWY_INLINE void Find(std::int64_t group, std::int64_t row, std::int64_t column,
                       std::int64_t count, Stretch& stretch) {
    const int bits = plan_.x.dtype == DType::kInt32 ? 32 : 16;
    stretch.x = x_.At(BytesOf(row * plan_.x_columns + column, bits), TouchedBytes(count, bits));
    stretch.weight_scale = weight_scale_.At(group, row, column, count).values;
    (plan_.bias.values.dtype == DType::kInt32 ? stretch.integer_bias : stretch.float_bias) =
        bias_.At(group, row, column, count).values;
    if (plan_.activation_scale.present()) {
      std::memcpy(&stretch.activation_scale, plan_.activation_scale.values.data + 4 * row, 4);
    }
    if (plan_.SplitsInnerAxis() || plan_.attributes.swiglu_mode == SwigluMode::kInterleaved) return;
    // An operand's reads jump over the other half of each row, which the hardware does not foresee.
    const std::int64_t half = plan_.y_columns;
    const std::int64_t half_bytes = BytesOf(half, bits);
    if (half_bytes <= kPrefetchDistance) {
      stretch.lookahead = 4 * half_bytes;
    } else {
      stretch.jump = half_bytes;
      stretch.jumps_at = (column < half ? half : 2 * half) - column - kPrefetchDistance * 8 / bits;
    }
  }

 private:
  const DequantSwigluQuantPlan& plan_;
  Reader<4 * kTileColumns> x_;
  ColumnSource weight_scale_;
  ColumnSource bias_;
};

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_OPS_DEQUANT_SWIGLU_QUANT_KERNEL_INPUTS_H_
