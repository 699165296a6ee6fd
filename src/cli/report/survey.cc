#include "cli/report/survey.h"

#include <cmath>
#include <cstring>

#include "core/checks.h"
#include "core/elements.h"
#include "lowbit/cast.h"

namespace lowbit::cli {
namespace {

using internal::BytesOf;
using internal::Elements;
using internal::Format;

// A tensor is read a slab at a time. HANS takes a slab whole, since each call adds some hundred
// kilobytes of state; the lossy formats take it in pieces of whole rows.
constexpr std::int64_t kSlabBytes = 32 << 20;
constexpr std::int64_t kPieceElements = 1 << 21;
constexpr std::int64_t kLongestVector = 1 << 16;  // longer ones are flattened weights
constexpr std::int64_t kShortestRow = 32;         // one MX block

// Rows run along the last axis. A convolution's kernel is too short for that, so its axes are
// merged, up to but not including the first.
std::int64_t RowLength(const std::vector<std::int64_t>& shape) {
  std::int64_t length = shape.empty() ? 1 : shape.back();
  for (std::int64_t axis = std::ssize(shape) - 2; axis > 0 && length < kShortestRow; --axis) {
    length *= shape[axis];
  }
  return length;
}

Elements Slice(const Elements& all, std::int64_t begin, std::int64_t most) {
  return {all.data + BytesOf(begin, BitWidth(all.dtype)), all.dtype,
          std::min(most, all.count - begin)};
}

std::int64_t SlabElements(DType dtype) { return kSlabBytes * 8 / BitWidth(dtype); }

template <class Code>
bool HasNonFinite(const Elements& elements) {
  const auto exponent = static_cast<Code>(FormatOf(elements.dtype).infinity);
  Code found = 0;
  for (std::int64_t i = 0; i < elements.count; ++i) {
    found |= (internal::ReadAs<Code>(elements.data, i) & exponent) == exponent;
  }
  return found != 0;
}

// Adds to `codes` until it has three.
void CollectDistinct(const Elements& elements, std::vector<std::uint32_t>& codes) {
  for (std::int64_t i = 0; i < elements.count && codes.size() < 3; ++i) {
    const std::uint32_t code = internal::ReadCode(elements.data, elements.dtype, i);
    if (std::ranges::find(codes, code) == codes.end()) codes.push_back(code);
  }
}

// Why nobody would quantize this tensor, whose error would only distort the totals; empty for
// weights.
std::string WhyNotWeights(const Elements& all, std::size_t rank, const Survey::Done& done) {
  if (all.count == 0) return "empty";
  if (rank < 2 && all.count <= kLongestVector) return "vectors and scalars";
  std::vector<std::uint32_t> codes;
  bool non_finite = false;
  for (std::int64_t begin = 0; begin < all.count; begin += SlabElements(all.dtype)) {
    const Elements slab = Slice(all, begin, SlabElements(all.dtype));
    CollectDistinct(slab, codes);
    non_finite |= all.dtype == DType::kFloat32 ? HasNonFinite<std::uint32_t>(slab)
                                               : HasNonFinite<std::uint16_t>(slab);
    if (all.count > SlabElements(all.dtype)) done(0);
  }
  if (codes.size() < 3) return "masks and constants";
  return non_finite ? "with NaN or Inf" : "";
}

Result<Piece> MakePiece(const Elements& source, std::int64_t columns, const Context& context) {
  const std::int64_t rows = source.count / columns;
  const std::int64_t padded = internal::RoundUp(columns, PackingUnit(DType::kFloat6E2M3));
  Result<Tensor> x = Tensor::Allocate({source.dtype, {rows, padded}});
  LOWBIT_TRY(x.status());
  const std::int64_t row_bytes = BytesOf(columns, BitWidth(source.dtype));
  const std::int64_t padded_bytes = BytesOf(padded, BitWidth(source.dtype));
  for (std::int64_t row = 0; row < rows; ++row) {
    std::uint8_t* target = x->data() + row * padded_bytes;
    std::memcpy(target, source.data + row * row_bytes, row_bytes);
    std::memset(target + row_bytes, 0, padded_bytes - row_bytes);
  }
  Result<Tensor> widened = Cast(*x, {.dst_type = DType::kFloat32}, context);
  LOWBIT_TRY(widened.status());
  return Piece{*std::move(x), *std::move(widened), source.count};
}

// Adds one tensor to the lossy rows, a piece at a time.
class LossyPass {
 public:
  LossyPass(const Elements& all, std::int64_t row_length, std::vector<Row>& rows)
      : all_(all), row_length_(row_length), rows_(rows), sums_(rows.size()) {}

  // Goes on until it has covered `end` elements.
  Status AdvanceTo(std::int64_t end, const Context& context) {
    while (next_ < end) {
      // As many whole rows as fit, or else a part of one.
      const std::int64_t columns = std::min(kPieceElements, row_length_ - next_ % row_length_);
      const std::int64_t rows = columns < row_length_ ? 1 : kPieceElements / columns;
      const Result<Piece> piece = MakePiece(Slice(all_, next_, rows * columns), columns, context);
      LOWBIT_TRY(piece.status());
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Result<Measures> measures = rows_[i].trial(*piece, rows_[i].dtype, context);
        LOWBIT_TRY(measures.status());
        sums_[i] += *measures;
      }
      next_ += piece->elements;
    }
    return {};
  }

  void Finish() {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!std::isfinite(sums_[i].noise)) continue;  // the format overflowed on this tensor
      rows_[i].total += sums_[i];
      rows_[i].worst_db = std::min(rows_[i].worst_db, sums_[i].signal_to_noise_db());
    }
  }

 private:
  Elements all_;
  std::int64_t row_length_;
  std::vector<Row>& rows_;
  std::vector<Measures> sums_;
  std::int64_t next_ = 0;
};

}  // namespace

Survey::Survey() : hans{.name = "HANS", .format = "lossless"} {
  for (const DType dtype : {DType::kFloat8E4M3FN, DType::kFloat8E5M2, DType::kFloat6E2M3,
                            DType::kFloat6E3M2, DType::kFloat4E2M1, DType::kFloat4E1M2}) {
    lossy.push_back({"DynamicMxQuant", Format("MX {}", dtype), TryMx, dtype});
  }
  for (const DType dtype : {DType::kInt8, DType::kInt4}) {
    lossy.push_back(
        {"AntiQuantize", Format("{}, groups of {}", dtype, kGroupSize), TryGroups, dtype});
  }
  for (const DType dtype : {DType::kInt4, DType::kFloat4E2M1}) {
    lossy.push_back({"FlatQuant", Format("{}", dtype), TryFlatQuant, dtype});
  }
  lossy.push_back({"DequantSwigluQuant", "int32 to int8", TrySwiglu, DType::kInt8});
}

Status Survey::Add(const StoredTensor& tensor, const Context& context, const Done& done) {
  const DType dtype = FromStoredType(tensor.type).value_or(DType::kUint8);
  if (std::ranges::count(internal::kWideTypes, dtype) == 0) {
    ++other_tensors;
    done(tensor.bytes.size());
    return {};
  }
  const Elements all = {tensor.bytes.data(), dtype, std::ssize(tensor.bytes) * 8 / BitWidth(dtype)};
  ++per_type[dtype];
  floats.Add(all.count);
  const std::string cause = WhyNotWeights(all, tensor.shape.size(), done);
  if (!cause.empty()) not_weights[cause].Add(all.count);

  LossyPass pass(all, RowLength(tensor.shape), lossy);
  for (std::int64_t begin = 0; begin < all.count; begin += SlabElements(all.dtype)) {
    const Elements slab = Slice(all, begin, SlabElements(all.dtype));
    const std::size_t bytes = BytesOf(slab.count, BitWidth(dtype));
    const Result<Measures> measures = TryHans({slab.data, bytes, dtype, {slab.count}}, context);
    LOWBIT_TRY(measures.status());
    hans.total += *measures;
    if (cause.empty()) LOWBIT_TRY(pass.AdvanceTo(begin + slab.count, context));
    done(bytes);
  }
  pass.Finish();
  return {};
}

}  // namespace lowbit::cli
