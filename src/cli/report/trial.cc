#include "cli/report/trial.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/message.h"
#include "lowbit/cast.h"

namespace lowbit::cli {

Measures& Measures::operator+=(const Measures& other) {
  elements += other.elements;
  values += other.values;
  source_bytes += other.source_bytes;
  stored_bytes += other.stored_bytes;
  signal += other.signal;
  noise += other.noise;
  encode_seconds += other.encode_seconds;
  decode_seconds += other.decode_seconds;
  return *this;
}

double Measures::signal_to_noise_db() const {
  return noise == 0 ? std::numeric_limits<double>::infinity() : 10 * std::log10(signal / noise);
}

std::span<const float> Piece::values() const {
  return {widened.data_as<float>(), static_cast<std::size_t>(widened.num_elements())};
}

Measures Piece::Unmeasured() const {
  return {
      .elements = elements, .values = elements, .source_bytes = elements * BitWidth(x.dtype()) / 8};
}

Status Time(const std::function<Status()>& call, double& seconds) {
  using Clock = std::chrono::steady_clock;
  seconds = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 2; ++i) {
    const Clock::time_point start = Clock::now();
    LOWBIT_TRY(call());
    seconds = std::min(seconds, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return {};
}

Status MeasureError(std::span<const float> exact, const Tensor& restored, const Context& context,
                    Measures& measures) {
  // The squares are taken in double, where they neither overflow nor vanish. Blocks keep the
  // widened values in the cache.
  constexpr std::size_t kBlock = 2048;
  const std::size_t width = BitWidth(restored.dtype()) / 8;
  float widened[kBlock];
  for (std::size_t begin = 0; begin < exact.size(); begin += kBlock) {
    const std::size_t count = std::min(kBlock, exact.size() - begin);
    LOWBIT_TRY(CastInto({restored.data() + begin * width, count * width, restored.dtype(), {count}},
                        {.dst_type = DType::kFloat32}, {widened, {count}},
                        {.max_isa = context.max_isa}));
    // Independent sums, which the compiler can keep in vectors.
    constexpr std::size_t kSums = 16;
    double signal[kSums] = {};
    double noise[kSums] = {};
    for (std::size_t i = 0; i < count; i += kSums) {
      for (std::size_t j = 0; j < std::min(kSums, count - i); ++j) {
        const double value = exact[begin + i + j];
        const double error = value - widened[i + j];
        signal[j] += value * value;
        noise[j] += error * error;
      }
    }
    measures.signal = std::accumulate(signal, signal + kSums, measures.signal);
    measures.noise = std::accumulate(noise, noise + kSums, measures.noise);
  }
  return {};
}

}  // namespace lowbit::cli
