// HANS: a lossless codec for float32, float16 and bfloat16 tensors. See docs/hans.md.
//
// These calls take several rounds of an Executor, and refuse one that runs only some of the tasks.
#ifndef LOWBIT_HANS_H_
#define LOWBIT_HANS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "lowbit/context.h"
#include "lowbit/tensor.h"

namespace lowbit {

// A tensor's element count is a positive multiple of 64, and at most this.
inline constexpr std::int64_t kHansMaxElements = 2013265920;
// The most that `fixed_bytes` or `var_bytes` may be: more than the largest tensor takes raw.
inline constexpr std::int64_t kHansMaxCapacity = std::int64_t{1} << 33;

// For each value of an element's top byte, how common it is. Only the order matters.
using HansPdf = std::array<std::int32_t, 256>;

// ---- One call each way ----

// All that it takes to get a tensor back, and no unused byte. The buffers are HansEncode's, with
// `statistic` and `reshuff`.
struct HansCompressed {
  TensorSpec spec = {};
  HansPdf pdf = {};
  Tensor mantissa = {};
  Tensor fixed = {};
  Tensor var = {};

  std::size_t byte_size() const {
    return sizeof(pdf) + mantissa.byte_size() + fixed.byte_size() + var.byte_size();
  }
};

Result<HansCompressed> HansCompress(const TensorView& input_tensor, const Context& context = {});

Result<Tensor> HansDecompress(const HansCompressed& compressed, const Context& context = {});

// The table that `statistic` would use, so that several tensors can share one.
Result<HansPdf> HansHistogram(const TensorView& input_tensor, const Context& context = {});

// ---- The device's operators ----

struct HansEncodeInputs {
  TensorView input_tensor = {};
  TensorView pdf = {};  // 256 int32 values in any shape; may be left out with `statistic`
};

struct HansEncodeAttributes {
  bool statistic = false;  // use the input's own histogram, and not `pdf`
  bool reshuff = false;    // streams back to back, and not one slot per core
  // Of the device to imitate: 1 to 56. If left out, 40; the oracle takes the candidate's.
  std::optional<std::int64_t> max_cores = {};
  // The capacities of `fixed` and `var`. If left out, they are ones that suffice for any data;
  // in HansEncodeInto, they are the sizes of the caller's views.
  std::optional<std::int64_t> fixed_bytes = {};
  std::optional<std::int64_t> var_bytes = {};
};

// The last three are bytes; the caller's views of them may have any type and shape.
template <class T>
struct HansEncodeOutputs {
  T pdf = {};       // the table that was used; it may be the input's buffer
  T mantissa = {};  // all but the top byte of each element
  T fixed = {};     // the header and the packed top bytes
  T var = {};       // the top bytes that found no room in `fixed`
};

// How many leading bytes of `fixed` and `var` the decoder needs.
struct HansSizes {
  std::size_t fixed_bytes = 0;
  std::size_t var_bytes = 0;
};

struct HansEncoded : HansEncodeOutputs<Tensor> {
  HansSizes keep = {};
};

Result<HansEncoded> HansEncode(const HansEncodeInputs& inputs,
                               const HansEncodeAttributes& attributes = {},
                               const Context& context = {});

Status HansEncodeInto(const HansEncodeInputs& inputs, const HansEncodeAttributes& attributes,
                      const HansEncodeOutputs<MutableTensorView>& outputs,
                      const Context& context = {});

Result<HansEncodeOutputs<TensorSpec>> HansEncodeSpecs(const HansEncodeInputs& inputs,
                                                      const HansEncodeAttributes& attributes = {});

// Reads them from the header. Without `reshuff`, several cores need the whole of `fixed`.
Result<HansSizes> HansSizesToKeep(const TensorView& fixed, bool reshuff);

// The first three are bytes, in views of any type and shape.
struct HansDecodeInputs {
  TensorView mantissa = {};
  TensorView fixed = {};
  TensorView var = {};  // may be left out if none of it is needed
  TensorView pdf = {};
};

// The stream records neither: they must be what it was encoded with.
struct HansDecodeAttributes {
  std::optional<DType> dtype = {};  // required, but HansDecodeInto takes the output's by default
  bool reshuff = false;
};

// The result has rank 1.
Result<Tensor> HansDecode(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                          const Context& context = {});

// `output` may have any shape with the right number of elements.
Status HansDecodeInto(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                      const MutableTensorView& output, const Context& context = {});

Result<TensorSpec> HansDecodeSpecs(const HansDecodeInputs& inputs,
                                   const HansDecodeAttributes& attributes);

}  // namespace lowbit

#endif  // LOWBIT_HANS_H_
