#include "ops/packing/plan.h"
#include "simd/stream.h"

namespace lowbit::internal {

template <Isa>
void RepackKernel(const RepackPlan& plan, Range range, std::uint8_t* result) {
  const int bits = BitWidth(plan.outputs[0].dtype);
  const target::VU8 mask = target::hn::Set(target::du8, (1 << bits) - 1);
  target::WithCodeWidth(BitWidth(plan.source.dtype), [&](auto width) {
    target::MapTensorCodes<width()>(plan.source, range, result, bits,
                                    [&](target::VU8 codes) { return codes & mask; });
  });
}

template decltype(RepackReference) RepackKernel<target::kIsa>;

}  // namespace lowbit::internal
