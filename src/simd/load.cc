#include "simd/load.h"

namespace lowbit::internal::LOWBIT_TARGET {
namespace {

constexpr ValueTable MakeValueTable(DType dtype) {
  ValueTable table{};
  for (std::uint32_t code = 0; code < 128; ++code) {
    const std::uint32_t bits = BitsOf(Decode(dtype, code));
    table.upper[code] = static_cast<std::uint8_t>(bits >> 24);
    table.lower[code] = static_cast<std::uint8_t>(bits >> 16);
    if (code < 16) table.first_values[code] = Decode(dtype, code);
  }
  table.negative_zero_is_nan = dtype == DType::kHiFloat8;
  return table;
}

template <DType kType>
constexpr ValueTable kValueTable = MakeValueTable(kType);

}  // namespace

const ValueTable& ValueTableOf(DType dtype) {
  switch (dtype) {
    case DType::kInt4: return kValueTable<DType::kInt4>;
    case DType::kFloat4E2M1: return kValueTable<DType::kFloat4E2M1>;
    case DType::kFloat4E1M2: return kValueTable<DType::kFloat4E1M2>;
    case DType::kFloat6E2M3: return kValueTable<DType::kFloat6E2M3>;
    case DType::kFloat6E3M2: return kValueTable<DType::kFloat6E3M2>;
    case DType::kFloat8E4M3FN: return kValueTable<DType::kFloat8E4M3FN>;
    case DType::kFloat8E5M2: return kValueTable<DType::kFloat8E5M2>;
    default: return kValueTable<DType::kHiFloat8>;
  }
}

}  // namespace lowbit::internal::LOWBIT_TARGET
