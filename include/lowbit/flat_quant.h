// FlatQuant: multiplies each M x N slice of x by a small matrix on either side, P1 * (X * P2), and
// quantizes the result to 4 bits. See docs/flat_quant.md.
#ifndef LOWBIT_FLAT_QUANT_H_
#define LOWBIT_FLAT_QUANT_H_

#include <cstdint>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

// What the entries of `group_list` are. The values are the device's.
enum class GroupListType : std::int32_t {
  kRunningTotals = 0,  // [G]
  kSizes = 1,          // [G]
  kPairs = 2,          // [G, 2]: a group's id, then its size
};

template <>
struct Names<GroupListType> {
  static constexpr NamedValue<GroupListType> kAll[] = {
      {GroupListType::kRunningTotals, "running_totals"},
      {GroupListType::kSizes, "sizes"},
      {GroupListType::kPairs, "pairs"},
  };
};

struct FlatQuantInputs {
  TensorView x = {};             // float16 or bfloat16 [K, M, N], with N even
  TensorView kronecker_p1 = {};  // [M, M], of the type of x
  TensorView kronecker_p2 = {};  // [N, N], likewise; optional for the float4 output
  TensorView group_list = {};    // int64: how many leading slices are in use; optional, not float4
};

struct FlatQuantAttributes {
  float clip_ratio = 1.0F;         // above 0 and at most 1; acts on the int4 and int32 outputs
  DType dst_dtype = DType::kInt4;  // or kInt32, which holds the same bytes, or kFloat4E2M1
  float dst_type_max = 0.0F;       // 0, or from 6 to 12; acts on the float4 output
  GroupListType group_list_type = GroupListType::kRunningTotals;
};

template <class T>
struct FlatQuantOutputs {
  T out = {};          // int4 [K, M, N], int32 [K, M, N / 8] or float4_e2m1 [K, M * N]
  T quant_scale = {};  // float32 [K]; for float4, float8_e8m0 [K, ceil(M * N / 64), 2]
};

Result<FlatQuantOutputs<Tensor>> FlatQuant(const FlatQuantInputs& inputs,
                                           const FlatQuantAttributes& attributes = {},
                                           const Context& context = {});

// Each worker allocates float32 copies of the factors and of a few slices, however many x has.
Status FlatQuantInto(const FlatQuantInputs& inputs, const FlatQuantAttributes& attributes,
                     const FlatQuantOutputs<MutableTensorView>& outputs,
                     const Context& context = {});

Result<FlatQuantOutputs<TensorSpec>> FlatQuantSpecs(const FlatQuantInputs& inputs,
                                                    const FlatQuantAttributes& attributes = {});

}  // namespace lowbit

#endif  // LOWBIT_FLAT_QUANT_H_
