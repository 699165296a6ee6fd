// All of lowbit's operators and types.
//
// Each operator comes in three forms:
//   Op(inputs, attributes, context)               allocates its outputs
//   OpInto(inputs, attributes, outputs, context)  writes into the caller's buffers
//   OpSpecs(inputs, attributes)                   tells the outputs' types and shapes; it reads no
//                                                 data, so its views may have none
// Arguments are checked before anything is written. No output may overlap an input or another
// output.
#ifndef LOWBIT_LOWBIT_H_
#define LOWBIT_LOWBIT_H_

#include "lowbit/anti_mx_quant.h"
#include "lowbit/anti_quantize.h"
#include "lowbit/cast.h"
#include "lowbit/dequant_swiglu_quant.h"
#include "lowbit/dynamic_mx_quant.h"
#include "lowbit/flat_quant.h"
#include "lowbit/generate.h"
#include "lowbit/hans.h"
#include "lowbit/oracle.h"
#include "lowbit/packing.h"
#include "lowbit/thread_pool.h"

#endif  // LOWBIT_LOWBIT_H_
