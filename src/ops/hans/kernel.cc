#include "ops/hans/plan.h"
#include "simd/target.h"

namespace lowbit::internal::hans {

template <Isa>
void CountKernel(const Source& x, Range range, std::int32_t* counts) {
  CountReference(x, range, counts);
}

template <Isa>
Packed PackKernel(const Source& x, const Table& table, Range range, std::int64_t room,
                  std::uint8_t* mantissa, std::uint8_t* stream) {
  return PackReference(x, table, range, room, mantissa, stream);
}

template <Isa>
void SpillKernel(const Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols) {
  SpillReference(x, range, mantissa, symbols);
}

template <Isa>
Damage UnpackKernel(const DecodePlan& plan, const Table& table, Range range,
                    const std::uint8_t* stream, std::int64_t length, std::uint8_t* output) {
  return UnpackReference(plan, table, range, stream, length, output);
}

template <Isa>
void UnspillKernel(const DecodePlan& plan, Range range, const std::uint8_t* symbols,
                   std::uint8_t* output) {
  UnspillReference(plan, range, symbols, output);
}

template decltype(CountReference) CountKernel<target::kIsa>;
template decltype(PackReference) PackKernel<target::kIsa>;
template decltype(SpillReference) SpillKernel<target::kIsa>;
template decltype(UnpackReference) UnpackKernel<target::kIsa>;
template decltype(UnspillReference) UnspillKernel<target::kIsa>;

}  // namespace lowbit::internal::hans
