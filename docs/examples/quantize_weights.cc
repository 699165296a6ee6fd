// Quantizes a matrix to MXFP4 and back: first with calls that allocate, then into buffers and on
// threads of the caller's own, as an engine would.
#include <lowbit/lowbit.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace {

int Report(const lowbit::Status& status) {
  std::fprintf(stderr, "%s\n", status.message().c_str());
  return 1;
}

}  // namespace

int main() {
  constexpr int kRows = 256;
  constexpr int kColumns = 1024;
  std::vector<float> weights(kRows * kColumns);
  for (int i = 0; i < kRows * kColumns; ++i) weights[i] = 0.02F * std::sin(static_cast<float>(i));

  const auto mx = lowbit::DynamicMxQuant({weights, {kRows, kColumns}},
                                         {.dst_type = lowbit::DType::kFloat4E2M1});
  if (!mx.ok()) return Report(mx.status());

  lowbit::ThreadPool pool(2);
  std::vector<float> restored(weights.size());
  const lowbit::Status status =
      lowbit::AntiMxQuantInto({mx->y, mx->mxscale}, {.dst_type = lowbit::DType::kFloat32},
                              {restored, {kRows, kColumns}}, {.executor = &pool});
  if (!status.ok()) return Report(status);

  float worst = 0;
  for (int i = 0; i < kRows * kColumns; ++i) {
    worst = std::fmax(worst, std::fabs(restored[i] - weights[i]));
  }
  std::printf("%zu bytes became %zu; the largest error is %.4f\n", weights.size() * sizeof(float),
              mx->y.byte_size() + mx->mxscale.byte_size(), worst);
}
