#include <algorithm>
#include <cstring>

#include "cli/report/trial.h"
#include "core/message.h"
#include "lowbit/hans.h"

namespace lowbit::cli {

Result<Measures> TryHans(const TensorView& whole, const Context& context) {
  constexpr std::int64_t kGroup = 64;
  const TensorSpec spec = {whole.dtype(), {whole.num_elements() / kGroup * kGroup}};
  const TensorView x(whole.data(), spec.byte_size(), spec.dtype, spec.shape);
  if (x.num_elements() == 0) return Measures();
  Measures measures = {.elements = x.num_elements(), .values = x.num_elements()};
  measures.source_bytes = x.byte_size();

  const HansEncodeAttributes encoding = {.statistic = true, .reshuff = true};
  Result<HansEncoded> encoded = HansEncode({x}, encoding, context);
  LOWBIT_TRY(encoded.status());
  const HansEncodeOutputs<MutableTensorView> buffers = {encoded->pdf, encoded->mantissa,
                                                        encoded->fixed, encoded->var};
  LOWBIT_TRY(Time([&] { return HansEncodeInto({x}, encoding, buffers, context); },
                  measures.encode_seconds));

  // The decoder gets only the bytes that are counted.
  const auto kept = [](const Tensor& buffer, std::size_t size) {
    return TensorView(buffer.data(), size, DType::kUint8, {size});
  };
  const HansDecodeInputs stored = {encoded->mantissa,
                                   kept(encoded->fixed, encoded->keep.fixed_bytes),
                                   kept(encoded->var, encoded->keep.var_bytes), encoded->pdf};
  // A small tensor would grow, and whoever stores it would keep the original.
  measures.stored_bytes =
      std::min(x.byte_size(), stored.mantissa.byte_size() + stored.fixed.byte_size() +
                                  stored.var.byte_size() + stored.pdf.byte_size());

  const HansDecodeAttributes decoding = {.dtype = x.dtype(), .reshuff = encoding.reshuff};
  Result<Tensor> restored = HansDecode(stored, decoding, context);
  LOWBIT_TRY(restored.status());
  LOWBIT_TRY(Time([&] { return HansDecodeInto(stored, decoding, *restored, context); },
                  measures.decode_seconds));
  const bool same =
      restored->spec() == spec && std::memcmp(restored->data(), x.data(), x.byte_size()) == 0;
  measures.noise = same ? 0 : 1;
  return measures;
}

}  // namespace lowbit::cli
