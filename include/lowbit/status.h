// How calls fail. No exception leaves the library.
#ifndef LOWBIT_STATUS_H_
#define LOWBIT_STATUS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "lowbit/names.h"

namespace lowbit {

// The numbers are stable.
enum class StatusCode : std::int32_t {
  kOk = 0,
  kInvalidArgument = 1,
  kBufferTooSmall = 2,
  kDamagedData = 3,
  kOutOfMemory = 4,
};

template <>
struct Names<StatusCode> {
  static constexpr NamedValue<StatusCode> kAll[] = {
      {StatusCode::kOk, "ok"},
      {StatusCode::kInvalidArgument, "invalid_argument"},
      {StatusCode::kBufferTooSmall, "buffer_too_small"},
      {StatusCode::kDamagedData, "damaged_data"},
      {StatusCode::kOutOfMemory, "out_of_memory"},
  };
};

class [[nodiscard]] Status {
 public:
  Status() = default;  // success
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  // Names the operator, the argument, its value and the rule that it breaks.
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

namespace status_internal {
[[noreturn]] void AbortOnMissingValue(const Status& status);
}  // namespace status_internal

// A value, or the Status that says why there is none. Asking for a value that is not there prints
// that Status and aborts.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& value() & { return ValueOf(*this); }
  const T& value() const& { return ValueOf(*this); }
  T value() && { return std::move(ValueOf(*this)); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  template <class Self>
  static auto& ValueOf(Self& self) {
    if (!self.value_.has_value()) status_internal::AbortOnMissingValue(self.status_);
    return *self.value_;
  }

  Status status_;
  std::optional<T> value_;
};

}  // namespace lowbit

#endif  // LOWBIT_STATUS_H_
