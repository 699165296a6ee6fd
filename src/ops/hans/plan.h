// Checked calls of HansEncode and HansDecode, and the steps that the two paths carry out.
#ifndef LOWBIT_OPS_HANS_PLAN_H_
#define LOWBIT_OPS_HANS_PLAN_H_

#include <array>

#include "lowbit/context.h"
#include "ops/hans/format.h"
#include "ops/hans/table.h"

namespace lowbit::internal::hans {

// The checked input_tensor.
struct Source {
  const std::uint8_t* data = nullptr;
  std::int64_t count = 0;
  int element_bytes = 2;
};

struct EncodePlan {
  std::array<TensorSpec, 4> outputs;
  Source x;
  const std::uint8_t* pdf = nullptr;  // null: count the symbols
  bool reshuff = false;
  Layout layout;
  std::int64_t fixed_bytes = 0;
  std::int64_t var_bytes = 0;
  bool zero_unused = true;  // false for buffers that are about to be cut
};

struct DecodePlan {
  std::array<TensorSpec, 1> outputs;
  std::int64_t count = 0;  // as the size of `mantissa` has it
  int element_bytes = 2;
  const std::uint8_t* mantissa = nullptr;
  const std::uint8_t* fixed = nullptr;
  const std::uint8_t* var = nullptr;
  const std::uint8_t* pdf = nullptr;
  std::int64_t fixed_bytes = 0;
  std::int64_t var_bytes = 0;
  bool reshuff = false;
};

// Every range below is of elements and holds whole groups. `mantissa` and `output` are the whole
// buffers; other pointers are to the range's own part.

// Adds the range's symbols to the 256 counts.
void CountReference(const Source& x, Range range, std::int32_t* counts);
template <Isa>
void CountKernel(const Source& x, Range range, std::int32_t* counts);

struct Packed {
  std::int64_t length = 0;  // of the stream, in bytes
  std::int64_t coded = 0;   // elements; the others are left to be spilled
};

// Writes one core's stream, and the mantissa of its coded elements. `room` holds a tail at least.
Packed PackReference(const Source& x, const Table& table, Range range, std::int64_t room,
                     std::uint8_t* mantissa, std::uint8_t* stream);
template <Isa>
Packed PackKernel(const Source& x, const Table& table, Range range, std::int64_t room,
                  std::uint8_t* mantissa, std::uint8_t* stream);

// Writes the mantissa and the plain symbols of spilled elements.
void SpillReference(const Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols);
template <Isa>
void SpillKernel(const Source& x, Range range, std::uint8_t* mantissa, std::uint8_t* symbols);

// The first rule that a stream breaks, as data: a task may not allocate a message.
struct Damage {
  enum Kind { kNone, kCount, kState, kWidth, kAbsentWidth, kTooShort, kTooLong, kFirstTile };

  Kind kind = kNone;
  std::int64_t tile = 0;
  std::int64_t group = 0;
  std::int64_t value = 0;  // the one at fault
};

// Decodes a core's coded elements from its stream, which holds a tail at least.
Damage UnpackReference(const DecodePlan& plan, const Table& table, Range range,
                       const std::uint8_t* stream, std::int64_t length, std::uint8_t* output);
template <Isa>
Damage UnpackKernel(const DecodePlan& plan, const Table& table, Range range,
                    const std::uint8_t* stream, std::int64_t length, std::uint8_t* output);

// Puts spilled elements together again.
void UnspillReference(const DecodePlan& plan, Range range, const std::uint8_t* symbols,
                      std::uint8_t* output);
template <Isa>
void UnspillKernel(const DecodePlan& plan, Range range, const std::uint8_t* symbols,
                   std::uint8_t* output);

}  // namespace lowbit::internal::hans

#endif  // LOWBIT_OPS_HANS_PLAN_H_
