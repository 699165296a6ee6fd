// Converting a run of elements between any two formats.
//
// These work in whole chunks: they read and write TouchedBytes (codes.h), and stream.h provides
// such room at the ends of tensors.
#ifndef LOWBIT_SIMD_CONVERT_H_
#define LOWBIT_SIMD_CONVERT_H_

#include "core/buffer.h"
#include "simd/target.h"

namespace lowbit::internal::LOWBIT_TARGET {

// The elements in one pass of load, operate, store; few enough to stay in the first-level cache.
inline constexpr std::int64_t kTile = 1024;

// Exactly, from any of the 13 formats. int32 is copied as it is.
void Widen(DType dtype, const std::uint8_t* from, std::int64_t count, float* to);

// Widen for formats of whole bytes, without reading past the end of `elements`.
void WidenPart(const Elements& elements, std::int64_t first, std::int64_t count, float* to);

// From `encoding.source`.
void Convert(const Encoding& encoding, const std::uint8_t* from, std::int64_t count,
             std::uint8_t* to);

// Encodes from[i] * gain as a format of at most 8 bits, in a mode that needs no Preround. A
// `source` of bfloat16, for a binary float, says that the product is first rounded to that type.
void Narrow(const Encoding& encoding, const float* from, float gain, std::int64_t count,
            std::uint8_t* to);

}  // namespace lowbit::internal::LOWBIT_TARGET

#endif  // LOWBIT_SIMD_CONVERT_H_
