#include "lowbit/tensor.h"

#include "core/boundary.h"
#include "core/checks.h"
#include "core/memory.h"

namespace lowbit {

Status internal::Allocate(std::string_view name, const TensorSpec& spec, Tensor& tensor) {
  LOWBIT_TRY(CheckSpec(name, spec));
  const std::size_t size = spec.byte_size();
  std::uint8_t* data = NewAligned(size);
  LOWBIT_REQUIRE_ELSE(kOutOfMemory, data != nullptr, "no memory for the {} bytes of {} ({})", size,
                      name, spec);
  tensor = Tensor(spec, data);
  return {};
}

Result<Tensor> Tensor::Allocate(const TensorSpec& spec) {
  return internal::AtBoundary("Tensor::Allocate", [&]() -> Result<Tensor> {
    Tensor tensor;
    LOWBIT_TRY(internal::Allocate("the tensor", spec, tensor));
    return tensor;
  });
}

void Tensor::Free::operator()(std::uint8_t* data) const { internal::DeleteAligned()(data); }

}  // namespace lowbit
