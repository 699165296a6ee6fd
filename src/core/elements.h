// One element of a packed tensor at a time, at any alignment: what the references are made of.
#ifndef LOWBIT_CORE_ELEMENTS_H_
#define LOWBIT_CORE_ELEMENTS_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/buffer.h"
#include "lowbit/codec.h"

namespace lowbit::internal {

static_assert(std::endian::native == std::endian::little, "tensors are little-endian");

template <class T>
T ReadAs(const std::uint8_t* data, std::int64_t index) {
  T value;
  std::memcpy(&value, data + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void WriteAs(std::uint8_t* data, std::int64_t index, T value) {
  std::memcpy(data + index * sizeof(T), &value, sizeof(T));
}

// The code of element `index`, for types of up to 32 bits.
inline std::uint32_t ReadCode(const std::uint8_t* data, DType dtype, std::int64_t index) {
  const int bits = BitWidth(dtype);
  if (bits == 32) return ReadAs<std::uint32_t>(data, index);
  if (bits == 16) return ReadAs<std::uint16_t>(data, index);
  const std::uint8_t* byte = data + index * bits / 8;
  const int shift = static_cast<int>(index * bits % 8);
  const std::uint32_t window = shift + bits > 8 ? byte[0] | byte[1] << 8 : byte[0];
  return (window >> shift) & ((1U << bits) - 1);
}

// Leaves the other elements that share its bytes as they are.
inline void WriteCode(std::uint8_t* data, DType dtype, std::int64_t index, std::uint32_t code) {
  const int bits = BitWidth(dtype);
  if (bits == 32) return WriteAs(data, index, code);
  if (bits == 16) return WriteAs(data, index, static_cast<std::uint16_t>(code));
  std::uint8_t* byte = data + index * bits / 8;
  const int shift = static_cast<int>(index * bits % 8);
  const std::uint32_t keep = ~(((1U << bits) - 1) << shift);
  byte[0] = static_cast<std::uint8_t>((byte[0] & keep) | (code << shift));
  if (shift + bits > 8)
    byte[1] = static_cast<std::uint8_t>((byte[1] & keep >> 8) | code << shift >> 8);
}

// Element `index` of one of the 13 formats, widened exactly.
inline float ReadFloat(const Elements& elements, std::int64_t index) {
  if (elements.dtype == DType::kFloat32) return ReadAs<float>(elements.data, index);
  return Decode(elements.dtype, ReadCode(elements.data, elements.dtype, index));
}

inline std::uint32_t Encode(const Encoding& encoding, float value) {
  return lowbit::Encode(encoding.dtype, value, encoding.mode, encoding.saturate, encoding.source);
}

inline void WriteFloat(std::uint8_t* data, const Encoding& encoding, std::int64_t index,
                       float value) {
  WriteCode(data, encoding.dtype, index, Encode(encoding, value));
}

// `value` after one rounding to a narrower type, to nearest with ties to even.
inline float RoundedTo(DType dtype, float value) {
  return Decode(dtype, Encode({.dtype = dtype}, value));
}

// The device's maximum and minimum: unlike fmax and fmin, they pass a NaN on.
inline float MaxOrNaN(float a, float b) { return std::isnan(b) || b > a ? b : a; }
inline float MinOrNaN(float a, float b) { return std::isnan(b) || b < a ? b : a; }

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_ELEMENTS_H_
