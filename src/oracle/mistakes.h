// The mistakes that kernels of several operators make. Each reference is to a member of the judge
// or of its plan, which is changed for the length of a trial.
#ifndef LOWBIT_ORACLE_MISTAKES_H_
#define LOWBIT_ORACLE_MISTAKES_H_

#include <functional>
#include <string_view>

#include "core/mx.h"
#include "oracle/diagnosis.h"

namespace lowbit::internal {

// These two do nothing unless the elements have 4 bits.
void TrySwappedNibbles(Diagnosis& diagnosis, std::size_t output);
void TrySwappedNibbles(Diagnosis& diagnosis, std::string_view name, Elements& input);

void TryRoundModes(Diagnosis& diagnosis, DType dtype, RoundMode& mode);

// Another rounding mode, or the other answer to overflow.
void TryEncodings(Diagnosis& diagnosis, Encoding& encoding);

// Puts float32 values in the place of `input`; value(i) gives element i.
bool TryValues(Diagnosis& diagnosis, Elements& input,
               const std::function<float(std::int64_t)>& value, oracle::Cause cause);

// These do nothing if the input is absent.
void TrySubtracted(Diagnosis& diagnosis, std::string_view name, Elements& offset);
void TryIgnored(Diagnosis& diagnosis, std::string_view name, Elements& input);

// For an input of e8m0 scales.
void TryMisreadScaleCodes(Diagnosis& diagnosis, Elements& scales);
void TryMisreadScaleLayouts(Diagnosis& diagnosis, const MxLayout& layout, Elements& scales);

// For an output of MX scales: their rule, their codes and their layout.
void TryMxScaleMistakes(Diagnosis& diagnosis, std::size_t output, const MxLayout& layout,
                        MxQuantization& quantization);

}  // namespace lowbit::internal

#endif  // LOWBIT_ORACLE_MISTAKES_H_
