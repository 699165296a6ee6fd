// The start of every file that is compiled once per target.
//
// The build gives such a file the target's flags and two names: LOWBIT_TARGET, a namespace of its
// own, and LOWBIT_TARGET_ISA. Everything that it defines must lie in that namespace, be local, or
// be a template instance for kIsa: the linker keeps one copy of any other inline function, and
// might pick this file's for a CPU that cannot run it. tests/embedding checks the archive for that.
#ifndef LOWBIT_SIMD_TARGET_H_
#define LOWBIT_SIMD_TARGET_H_

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstdint>

#include "lowbit/context.h"

namespace lowbit::internal::LOWBIT_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr Isa kIsa = Isa::LOWBIT_TARGET_ISA;

// Descriptors and vectors of the full width.
inline constexpr hn::ScalableTag<float> df;
inline constexpr hn::ScalableTag<std::uint64_t> du64;
inline constexpr hn::ScalableTag<std::uint32_t> du32;
inline constexpr hn::ScalableTag<std::int32_t> di32;
inline constexpr hn::ScalableTag<std::uint16_t> du16;
inline constexpr hn::ScalableTag<std::int16_t> di16;
inline constexpr hn::ScalableTag<std::uint8_t> du8;
inline constexpr hn::ScalableTag<std::int8_t> di8;

inline constexpr hn::Half<hn::ScalableTag<std::uint8_t>> kHalfOfBytes;

using VF = hn::Vec<hn::ScalableTag<float>>;
using VU32 = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using VI32 = hn::Vec<hn::ScalableTag<std::int32_t>>;
using VU16 = hn::Vec<hn::ScalableTag<std::uint16_t>>;
using VI16 = hn::Vec<hn::ScalableTag<std::int16_t>>;
using VU8 = hn::Vec<hn::ScalableTag<std::uint8_t>>;

// Loops advance by a chunk: as many elements as a vector has bytes. That is four vectors of
// float32, two of 16-bit lanes, or one of codes.
inline constexpr std::int64_t kChunk = HWY_MAX_BYTES;
inline constexpr std::int64_t kFloatLanes = kChunk / 4;

}  // namespace lowbit::internal::LOWBIT_TARGET

namespace lowbit::internal {
namespace target = LOWBIT_TARGET;
}  // namespace lowbit::internal

#endif  // LOWBIT_SIMD_TARGET_H_
