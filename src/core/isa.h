// Choosing a path at run time.
//
// A kernel is a function template on Isa. Its file is compiled once for each target, with that
// target's flags, and instantiates the template for that target alone (see simd/target.h).
#ifndef LOWBIT_CORE_ISA_H_
#define LOWBIT_CORE_ISA_H_

#include "lowbit/context.h"

// The function to call on the path `isa`: `reference`, or the instance of the template `kernel`.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot stand in them
#if defined(__x86_64__)
#define LOWBIT_CHOOSE(isa, reference, kernel)                                \
  ((isa) == ::lowbit::Isa::kAvx512Bf16 ? &kernel<::lowbit::Isa::kAvx512Bf16> \
   : (isa) == ::lowbit::Isa::kAvx512   ? &kernel<::lowbit::Isa::kAvx512>     \
   : (isa) == ::lowbit::Isa::kAvx2     ? &kernel<::lowbit::Isa::kAvx2>       \
                                       : &(reference))
#elif defined(__aarch64__)
#define LOWBIT_CHOOSE(isa, reference, kernel) \
  ((isa) == ::lowbit::Isa::kNeon ? &kernel<::lowbit::Isa::kNeon> : &(reference))
#else
#define LOWBIT_CHOOSE(isa, reference, kernel) (&(reference))
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace lowbit::internal {

// ActiveIsa, for use inside an operator.
Status ChooseIsa(Isa cap, Isa& chosen);

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_ISA_H_
