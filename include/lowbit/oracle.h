// Judges someone else's outputs, with no tolerance to tune. See docs/oracle.md.
//
// Each check takes the operator's inputs and attributes, then the candidate's outputs. Any of these
// may be left out. One may have any shape with the right number of bytes, and may hold them as
// uint8, int8 or int32. The expected values come from the reference path, on the calling thread.
#ifndef LOWBIT_ORACLE_H_
#define LOWBIT_ORACLE_H_

#include <cstddef>

#include "lowbit/anti_mx_quant.h"
#include "lowbit/anti_quantize.h"
#include "lowbit/cast.h"
#include "lowbit/dequant_swiglu_quant.h"
#include "lowbit/dynamic_mx_quant.h"
#include "lowbit/flat_quant.h"
#include "lowbit/hans.h"
#include "lowbit/verdict.h"

namespace lowbit::oracle {

struct CheckOptions {
  std::size_t max_mismatches = 3;  // how many of each output are listed; all are counted
};

// These four demand the reference's bytes, but any NaN equals any other.

Verdict CheckCast(const TensorView& x, const CastAttributes& attributes, const TensorView& y,
                  const CheckOptions& options = {});

Verdict CheckDynamicMxQuant(const TensorView& x, const DynamicMxQuantAttributes& attributes,
                            const DynamicMxQuantOutputs<TensorView>& outputs,
                            const CheckOptions& options = {});

Verdict CheckAntiMxQuant(const AntiMxQuantInputs& inputs, const AntiMxQuantAttributes& attributes,
                         const TensorView& y, const CheckOptions& options = {});

Verdict CheckAntiQuantize(const AntiQuantizeInputs& inputs,
                          const AntiQuantizeAttributes& attributes, const TensorView& dst,
                          const CheckOptions& options = {});

// By the admissible intervals. Ignores rows after the last group, and `scale` in static mode.
Verdict CheckDequantSwigluQuant(const DequantSwigluQuantInputs& inputs,
                                const DequantSwigluQuantAttributes& attributes,
                                const DequantSwigluQuantOutputs<TensorView>& outputs,
                                const CheckOptions& options = {});

// By the admissible intervals. Ignores slices after the last group, and cannot judge those whose
// sums may overflow.
Verdict CheckFlatQuant(const FlatQuantInputs& inputs, const FlatQuantAttributes& attributes,
                       const FlatQuantOutputs<TensorView>& outputs,
                       const CheckOptions& options = {});

// Ignores the unused bytes of `fixed` and `var`. The core count and the capacities are taken from
// the candidate unless the attributes give them.
Verdict CheckHansEncode(const HansEncodeInputs& inputs, const HansEncodeAttributes& attributes,
                        const HansEncodeOutputs<TensorView>& outputs,
                        const CheckOptions& options = {});

// Demands every bit, those of a NaN too. `dtype` defaults to the type of `output`.
Verdict CheckHansDecode(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                        const TensorView& output, const CheckOptions& options = {});

}  // namespace lowbit::oracle

#endif  // LOWBIT_ORACLE_H_
