// Shields the library's arithmetic from the thread's flush-to-zero, rounding and trap settings.
#ifndef LOWBIT_CORE_FLOAT_STATE_H_
#define LOWBIT_CORE_FLOAT_STATE_H_

#include <cstdint>

#if !defined(__x86_64__) && !defined(__aarch64__)
#include <cfenv>
#endif

namespace lowbit::internal {

// IEEE defaults for as long as it lives. The members are not inline, so that the compiler cannot
// move arithmetic across them.
class DefaultFloatState {
 public:
  DefaultFloatState();
  ~DefaultFloatState();
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

 private:
#if defined(__x86_64__) || defined(__aarch64__)
  std::uint64_t saved_;  // <cfenv> would cost more than a one-token call does
#else
  std::fenv_t saved_;
#endif
};

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_FLOAT_STATE_H_
