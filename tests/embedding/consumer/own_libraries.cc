// The host's own Eigen and fmt, built for other instructions than lowbit's copies. They come first
// on the link line, so the linker would keep these if any had the same name.
#include <fmt/format.h>

#include <Eigen/Core>
#include <cstdlib>

namespace {

bool OwnLibrariesWork() {
  const Eigen::MatrixXf ones = Eigen::MatrixXf::Ones(48, 48);
  const Eigen::MatrixXf product = ones * ones;
  return fmt::format("{:.1f}", product(47, 47)) == "48.0";
}

[[gnu::destructor]] void CheckAtExit() {
  if (!OwnLibrariesWork()) std::abort();
}

}  // namespace
