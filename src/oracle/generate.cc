// Only integer arithmetic and single IEEE operations are used, so the bytes depend on no library.
#include "lowbit/generate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/boundary.h"
#include "core/checks.h"
#include "core/elements.h"
#include "core/runner.h"
#include "oracle/random.h"

namespace lowbit {
namespace internal {
namespace {

using oracle::GenerateOptions;
using oracle::Values;

// The elements of a run share a theme. It is as long as an MX block, and starts where one does.
constexpr std::int64_t kRun = 32;

enum class Theme {
  kOrdinary,
  kOutlier,
  kBoundaries,
  kAnyCode,
  kSubnormal,
  kExtreme,
  kZero,
  kMixed
};

// A theme is listed as often as it should be drawn.
constexpr Theme kThemes[] = {Theme::kOrdinary,   Theme::kOrdinary,   Theme::kOutlier,
                             Theme::kBoundaries, Theme::kBoundaries, Theme::kBoundaries,
                             Theme::kBoundaries, Theme::kBoundaries, Theme::kBoundaries,
                             Theme::kAnyCode,    Theme::kSubnormal,  Theme::kExtreme,
                             Theme::kZero,       Theme::kMixed};

constexpr DType kNarrowFormats[] = {DType::kFloat16,      DType::kBFloat16,   DType::kInt8,
                                    DType::kInt4,         DType::kHiFloat8,   DType::kFloat8E5M2,
                                    DType::kFloat8E4M3FN, DType::kFloat8E8M0, DType::kFloat6E3M2,
                                    DType::kFloat6E2M3,   DType::kFloat4E2M1, DType::kFloat4E1M2};

struct Style {
  Theme theme = Theme::kOrdinary;
  DType format = DType::kFloat4E2M1;  // whose boundaries kBoundaries probes
  int exponent = 0;                   // the run is scaled by 2^exponent
};

double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// The distance from a finite `value` of `format` to the next one away from zero.
double StepAt(DType format, float value) {
  if (format == DType::kInt4 || format == DType::kInt8) return 1;
  if (format == DType::kFloat8E8M0) return value;
  const int exponent = codec_internal::Parts(BitsOf(value)).exponent;
  if (format == DType::kHiFloat8) {
    return PowerOfTwo(std::max(exponent, -22) - codec_internal::HiFloat8MantissaBits(exponent));
  }
  const FloatFormat fields = FormatOf(format);
  return PowerOfTwo(std::max(exponent, 1 - fields.bias) - fields.mantissa_bits);
}

class Generator {
 public:
  Generator(const MutableTensorView& tensor, const GenerateOptions& options)
      : data_(tensor.data()),
        dtype_(tensor.dtype()),
        shape_(tensor.shape()),
        mask_(~std::uint64_t{0} >> (64 - BitWidth(dtype_))),
        options_(options),
        styles_(Random(options.seed).Fork(0)),
        random_(Random(options.seed).Fork(1)) {}

  void Fill() {
    const std::int64_t count = shape_.num_elements();
    if (count == 0) return;
    // Packed elements are merged into their bytes.
    if (BitWidth(dtype_) < 8) std::fill_n(data_, BytesOf(count, BitWidth(dtype_)), 0);
    for (std::int64_t row = 0; row < count / shape_.back(); ++row) FillRow(row);
    if (options_.non_finite && !IsPlainInteger()) PlantNonFinite(count);
  }

 private:
  bool IsPlainInteger() const {
    return dtype_ == DType::kInt32 || dtype_ == DType::kInt64 || dtype_ == DType::kUint8;
  }

  bool IsFinite(std::uint64_t code) const {
    return IsPlainInteger() || std::isfinite(Decode(dtype_, code));
  }

  void Write(std::int64_t index, std::uint64_t code) {
    if (dtype_ == DType::kInt64) return WriteAs(data_, index, code);
    WriteCode(data_, dtype_, index, code & mask_);
  }

  void FillRow(std::int64_t row) {
    const std::int64_t columns = shape_.back();
    if (options_.values != Values::kEdgeCases) {
      for (std::int64_t i = 0; i < columns; ++i) Write(row * columns + i, Nearest(Ordinary(i)));
      return;
    }
    for (std::int64_t start = 0; start < columns; start += kRun) {
      const Style style = StyleOfRun(row, start);
      const std::int64_t end = std::min(start + kRun, columns);
      for (std::int64_t i = start; i < end; ++i) Write(row * columns + i, EdgeCase(style));
    }
  }

  double Ordinary(std::int64_t column) {
    const double magnitude = options_.magnitude;
    if (options_.values == Values::kScales) {
      return magnitude * (0.5 + 1.5 * static_cast<double>(random_.Next() >> 40) * 0x1p-24);
    }
    const bool outlier = options_.values == Values::kActivations &&
                         static_cast<std::uint64_t>(column % 64) == options_.seed % 64;
    return random_.Bell() * magnitude * (outlier ? 16 : 1);
  }

  Style StyleOfRun(std::int64_t row, std::int64_t column) const {
    // However small the tensor, it is not all of one kind.
    if (row == 0 && column == 0) return {Theme::kMixed};
    // Half of the whole 32 x 32 tiles have one style, for blocks that run down the columns.
    const std::int64_t height = shape_.rank() < 2 ? 1 : shape_[shape_.rank() - 2];
    const std::int64_t top = row - row % height % kRun;
    Random tile = styles_.Fork(~(top * shape_.back() + column));
    if (top % height + kRun <= height && tile.OneIn(2)) return DrawStyle(tile);
    Random run = styles_.Fork(row * shape_.back() + column);
    return DrawStyle(run);
  }

  Style DrawStyle(Random& random) const {
    Style style{random.Pick(kThemes), random.Pick(kNarrowFormats)};
    // Unscaled ties are those of Cast; scaled ones need an operator that finds the scale.
    const int reach = random.OneIn(4) && BitWidth(dtype_) > 8 ? FormatOf(dtype_).bias : 8;
    if (random.OneIn(2)) style.exponent = static_cast<int>(random.Between(-reach, reach));
    return style;
  }

  std::uint64_t EdgeCase(const Style& style) {
    switch (style.theme) {
      case Theme::kOrdinary: return Nearest(Ordinary(0) * PowerOfTwo(style.exponent));
      case Theme::kOutlier: {
        const double gain = random_.OneIn(16) ? 1024 : 1;
        return Nearest(Ordinary(0) * gain);
      }
      case Theme::kBoundaries: return Nudged(Boundary(style));
      case Theme::kAnyCode: return AnyCode();
      case Theme::kSubnormal: return WithAnySign(Tiny());
      case Theme::kExtreme: {
        const double sign = random_.OneIn(2) ? 1 : -1;
        return Nudged(Nearest(sign * std::numeric_limits<double>::max()));
      }
      case Theme::kZero: return style.exponent == 0 ? 0 : WithAnySign(0);
      case Theme::kMixed: break;
    }
    Style own = DrawStyle(random_);
    if (own.theme == Theme::kMixed) own.theme = Theme::kOrdinary;
    return EdgeCase(own);
  }

  // The finite code nearest to `value`.
  std::uint64_t Nearest(double value) const {
    if (IsPlainInteger()) {
      const double limit = PowerOfTwo(BitWidth(dtype_) - 1);
      if (dtype_ == DType::kUint8)
        return static_cast<std::uint64_t>(std::min(std::abs(value), 255.0));
      const double away = std::max(value + std::copysign(0.5, value), -limit);
      return away >= limit ? mask_ >> 1 : static_cast<std::int64_t>(away);
    }
    constexpr double kLargest = std::numeric_limits<float>::max();
    return Encode({dtype_, RoundMode::kRint, /*saturate=*/true},
                  static_cast<float>(std::clamp(value, -kLargest, kLargest)));
  }

  // A value of the style's format, or the tie between it and the next.
  std::uint64_t Boundary(const Style& style) {
    if (IsPlainInteger()) {  // where the conversion to float32 ties
      const std::uint64_t odd = random_.Next() >> 40 | 1U << 24 | 1U;
      const std::uint64_t tie = odd << random_.Below(7);
      return random_.OneIn(2) ? tie : 0 - tie;
    }
    if (BitWidth(dtype_) <= 8) return AnyCode();
    const auto code = static_cast<std::uint32_t>(random_.Next() >> (64 - BitWidth(style.format)));
    float value = Decode(style.format, code);
    if (!std::isfinite(value) || random_.OneIn(16)) value = LargestValue(style.format);
    const double half_step = random_.OneIn(3) ? 0 : StepAt(style.format, value) / 2;
    return Nearest((value + std::copysign(half_step, value)) * PowerOfTwo(style.exponent));
  }

  // Half of the time, one of the two neighbouring codes.
  std::uint64_t Nudged(std::uint64_t code) {
    constexpr int kNudges[] = {-1, 0, 0, 1};
    const std::uint64_t neighbour = (code + random_.Pick(kNudges)) & mask_;
    return IsFinite(neighbour) ? neighbour : code;
  }

  std::uint64_t AnyCode() {
    while (true) {
      if (const std::uint64_t code = random_.Next() & mask_; IsFinite(code)) return code;
    }
  }

  // A subnormal of any length, or one of the least normal numbers.
  std::uint64_t Tiny() {
    const int mantissa_bits = FormatOf(dtype_).mantissa_bits;
    const std::int64_t length = random_.Between(1, mantissa_bits == 0 ? 3 : mantissa_bits + 1);
    return random_.Next() >> (64 - length);
  }

  std::uint64_t WithAnySign(std::uint64_t magnitude) {
    if (dtype_ == DType::kFloat8E8M0 || random_.OneIn(2)) return magnitude;
    const bool is_float = dtype_ == DType::kHiFloat8 || FormatOf(dtype_).exponent_bits > 0;
    const std::uint64_t negated = is_float ? magnitude | (mask_ - (mask_ >> 1)) : 0 - magnitude;
    return IsFinite(negated) ? negated : magnitude;
  }

  void PlantNonFinite(std::int64_t count) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    constexpr float kSpecials[] = {std::numeric_limits<float>::quiet_NaN(), kInfinity, -kInfinity};
    // Each has a stretch of its own, so that none overwrites another.
    const Round stretches{count, static_cast<int>(std::min(count, 3 + count / 1024))};
    for (int i = 0; i < stretches.tasks; ++i) {
      std::uint64_t code = Encode({.dtype = dtype_}, kSpecials[i % 3]);
      if (IsFinite(code)) continue;
      // A NaN may have any sign and payload.
      const std::uint64_t other = code ^ (random_.Next() & ~FormatOf(dtype_).infinity & mask_);
      if (i % 3 == 0 && std::isnan(Decode(dtype_, other))) code = other;
      const Range stretch = stretches.RangeOf(i);
      Write(random_.Between(stretch.begin, stretch.end - 1), code);
    }
  }

  std::uint8_t* data_;
  DType dtype_;
  Shape shape_;
  std::uint64_t mask_;  // the bits of a code
  GenerateOptions options_;
  Random styles_;
  Random random_;
};

Status CheckOptions(const GenerateOptions& options) {
  LOWBIT_REQUIRE(std::isfinite(options.magnitude) && options.magnitude > 0,
                 "magnitude is {}; it must be finite and above 0", options.magnitude);
  return RequireKnown("values", options.values);
}

}  // namespace
}  // namespace internal

Result<Tensor> oracle::Generate(const TensorSpec& spec, const GenerateOptions& options) {
  return internal::AtBoundary("Generate", [&]() -> Result<Tensor> {
    LOWBIT_TRY(internal::CheckOptions(options));
    LOWBIT_TRY(internal::CheckSpec("the tensor", spec));
    Tensor tensor;
    LOWBIT_TRY(internal::Allocate("the tensor", spec, tensor));
    internal::Generator(tensor, options).Fill();
    return tensor;
  });
}

Status oracle::GenerateInto(const MutableTensorView& tensor, const GenerateOptions& options) {
  return internal::AtBoundary("Generate", [&]() -> Status {
    LOWBIT_TRY(internal::CheckOptions(options));
    LOWBIT_REQUIRE(tensor.has_value(), "the tensor is missing");
    LOWBIT_TRY(internal::CheckSpec("the tensor", tensor.spec()));
    LOWBIT_TRY(
        internal::CheckBuffer("the tensor", tensor.spec(), tensor.data(), tensor.byte_size()));
    internal::Generator(tensor, options).Fill();
    return {};
  });
}

}  // namespace lowbit
