#include "core/message.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

namespace lowbit {
namespace internal {

std::string FormatErased(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

std::string ToString(const Shape& shape) {
  return Format("[{}{}]", Join(shape), shape.rank() > Shape::kMaxRank ? ", ..." : "");
}

std::string ToString(const TensorSpec& spec) { return Format("{} {}", spec.dtype, spec.shape); }

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return Format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace internal

void status_internal::AbortOnMissingValue(const Status& status) {
  std::fprintf(stderr, "lowbit: the value of a failed Result was used: %s\n",
               status.message().c_str());
  std::abort();
}

}  // namespace lowbit
