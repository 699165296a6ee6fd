// A checked call of FlatQuant, and the two paths that carry it out.
#ifndef LOWBIT_OPS_FLAT_QUANT_PLAN_H_
#define LOWBIT_OPS_FLAT_QUANT_PLAN_H_

#include <array>

#include "core/mx.h"
#include "lowbit/flat_quant.h"

namespace lowbit::internal {

struct FlatQuantPlan {
  static constexpr std::int64_t kBlocksize = 32;  // of the float4 output

  constexpr bool has_p2() const { return p2.count > 0; }
  constexpr bool is_float4() const { return attributes.dst_dtype == DType::kFloat4E2M1; }
  // What the second product is rounded to, whatever the type of x.
  constexpr DType y_type() const { return is_float4() ? DType::kBFloat16 : DType::kFloat16; }
  constexpr std::int64_t slice_size() const { return rows * columns; }

  std::array<TensorSpec, 2> outputs;
  FlatQuantAttributes attributes;
  Elements x;
  Elements p1;
  Elements p2;
  Elements group_list;
  std::int64_t slices = 0;       // K
  std::int64_t rows = 0;         // M
  std::int64_t columns = 0;      // N
  std::int64_t scale_bytes = 0;  // of one slice
  MxQuantization mx;             // of the float4 output
};

// Each path tells how much working memory a task needs, and gets it aligned to 64 bytes.
std::int64_t FlatQuantReferenceBytes(const FlatQuantPlan& plan);
void FlatQuantReference(const FlatQuantPlan& plan, Range slices, std::uint8_t* memory,
                        std::uint8_t* out, std::uint8_t* quant_scale);

template <Isa>
std::int64_t FlatQuantKernelBytes(const FlatQuantPlan& plan);
template <Isa>
void FlatQuantKernel(const FlatQuantPlan& plan, Range slices, std::uint8_t* memory,
                     std::uint8_t* out, std::uint8_t* quant_scale);

}  // namespace lowbit::internal

#endif  // LOWBIT_OPS_FLAT_QUANT_PLAN_H_
