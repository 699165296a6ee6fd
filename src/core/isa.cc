#include "core/isa.h"

#include <array>
#include <cstdlib>
#include <iterator>

#include "core/boundary.h"
#include "core/checks.h"

namespace lowbit {
namespace {

// For each cap, the path that it leads to.
using Choices = std::array<Isa, std::size(Names<Isa>::kAll)>;

Result<Choices> ReadChoices() {
  Isa limit = Context().max_isa;
  if (const char* text = std::getenv("LOWBIT_ISA"); text != nullptr && *text != '\0') {
    const std::optional<Isa> named = FromName<Isa>(text);
    LOWBIT_REQUIRE(named.has_value(), "LOWBIT_ISA is {}; it must be one of {}",
                   internal::Quoted(text), internal::AllNames<Isa>());
    limit = *named;
  }
  Choices choices{};
  Isa best = Isa::kReference;
  for (const auto& [isa, name] : Names<Isa>::kAll) {
    if (isa <= limit && IsSupported(isa)) best = isa;
    choices[static_cast<int>(isa)] = best;
  }
  return choices;
}

}  // namespace

bool IsSupported(Isa isa) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // a static constructor of the host may get here before libgcc's has run
  // Every CPU with these also has F16C, which not all compilers can ask for.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (isa == Isa::kAvx2) return avx2;
  if (isa == Isa::kAvx512) return avx512;
  if (isa == Isa::kAvx512Bf16) {
    return avx512 && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bf16");
  }
#elif defined(__aarch64__)
  if (isa == Isa::kNeon) return true;
#endif
  return isa == Isa::kReference;
}

Status internal::ChooseIsa(Isa cap, Isa& chosen) {
  // Never destroyed, so that the host's own static destructors can still make calls.
  static const union Kept {
    Result<Choices> choices = ReadChoices();
    ~Kept() {}
  } kept;
  if (!kept.choices.ok()) return kept.choices.status();
  LOWBIT_TRY(RequireKnown("max_isa", cap));
  chosen = (*kept.choices)[static_cast<int>(cap)];
  return {};
}

Result<Isa> ActiveIsa(const Context& context) {
  return internal::AtBoundary("ActiveIsa", [&]() -> Result<Isa> {
    Isa isa{};
    LOWBIT_TRY(internal::ChooseIsa(context.max_isa, isa));
    return isa;
  });
}

}  // namespace lowbit
