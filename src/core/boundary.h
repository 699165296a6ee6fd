// What surrounds every public call.
#ifndef LOWBIT_CORE_BOUNDARY_H_
#define LOWBIT_CORE_BOUNDARY_H_

#include <new>
#include <string_view>
#include <type_traits>

#include "core/float_state.h"
#include "core/message.h"

namespace lowbit::internal {

inline const Status& StatusOf(const Status& status) { return status; }

template <class T>
const Status& StatusOf(const Result<T>& result) {
  return result.status();
}

// Runs `body`, which returns a Status or a Result, in the default floating-point state. A failure
// gets `name` in front of its message, and a failed allocation becomes a failure.
template <class Body>
std::invoke_result_t<Body> AtBoundary(std::string_view name, Body&& body) {
  using Outcome = std::invoke_result_t<Body>;
  const DefaultFloatState float_state;
  try {
    Outcome outcome = body();
    if (const Status& status = StatusOf(outcome); !status.ok()) [[unlikely]] {
      outcome = Status(status.code(), Format("{}: {}", name, status.message()));
    }
    return outcome;
  } catch (const std::bad_alloc&) {
    return Status(StatusCode::kOutOfMemory, "out of memory");  // short enough not to allocate
  }
}

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_BOUNDARY_H_
