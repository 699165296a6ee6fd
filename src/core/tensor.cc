#include "lowbit/tensor.h"

#include <new>

#include "core/boundary.h"
#include "core/checks.h"
#include "core/huge_pages.h"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace lowbit {
namespace {

constexpr std::align_val_t kAlignment{64};

}  // namespace

void internal::AdviseHugePages([[maybe_unused]] std::uint8_t* data,
                               [[maybe_unused]] std::size_t size) {
#if defined(__linux__)
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (size < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % kHugePage;
  madvise(data + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

Status internal::Allocate(std::string_view name, const TensorSpec& spec, Tensor& tensor) {
  LOWBIT_TRY(CheckSpec(name, spec));
  const std::size_t size = spec.byte_size();
  auto* data = static_cast<std::uint8_t*>(::operator new(size, kAlignment, std::nothrow));
  LOWBIT_REQUIRE_ELSE(kOutOfMemory, data != nullptr, "no memory for the {} bytes of {} ({})", size,
                      name, spec);
  AdviseHugePages(data, size);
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

void Tensor::Free::operator()(std::uint8_t* data) const { ::operator delete(data, kAlignment); }

}  // namespace lowbit
