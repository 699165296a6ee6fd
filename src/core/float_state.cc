#include "core/float_state.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace lowbit::internal {

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t kDefaultControl = 0x1F80;
constexpr std::uint64_t kStickyFlags = 0x3F;
std::uint64_t ReadControl() { return _mm_getcsr(); }
void WriteControl(std::uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }
#else
constexpr std::uint64_t kDefaultControl = 0;
constexpr std::uint64_t kStickyFlags = 0;
std::uint64_t ReadControl() {
  std::uint64_t value;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void WriteControl(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#endif

}  // namespace

// Writing the register stalls the core, so it is written only if it would change.
DefaultFloatState::DefaultFloatState() : saved_(ReadControl()) {
  if ((saved_ & ~kStickyFlags) != kDefaultControl) WriteControl(kDefaultControl);
}

DefaultFloatState::~DefaultFloatState() {
  if (ReadControl() != saved_) WriteControl(saved_);
}
#else
DefaultFloatState::DefaultFloatState() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatState::~DefaultFloatState() { std::fesetenv(&saved_); }
#endif

}  // namespace lowbit::internal
