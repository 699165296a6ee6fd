// The three forms of an operator, written once.
//
// An operator is a struct `Op` that describes it (ops/cast/op.h is the smallest):
//   kName, kKey                     "DynamicMxQuant" and "dynamic_mx_quant"
//   Inputs, Attributes              the public structs
//   kInputs, kAttributes, kOutputs  their members by name, in the order of the operator's page
//   Plan                            what checking found out; `outputs` holds a TensorSpec for each
//   MakePlan                        checks everything that types and shapes decide; reads no data
//   Run                             checks what only the data can tell, then writes the outputs
#ifndef LOWBIT_CORE_OPERATOR_H_
#define LOWBIT_CORE_OPERATOR_H_

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "core/boundary.h"
#include "core/checks.h"
#include "core/isa.h"
#include "core/runner.h"

namespace lowbit::internal {

enum class Presence { kRequired, kOptional };

template <class Inputs>
struct InputField {
  std::string_view name;
  TensorView Inputs::*member;
  Presence presence = Presence::kRequired;
};

template <class Attributes, class T>
struct AttributeField {
  std::string_view name;
  T Attributes::*member;
  Presence presence = Presence::kOptional;  // for signatures; MakePlan words the refusal
};
template <class Attributes, class T, class... Rest>
AttributeField(std::string_view, T Attributes::*, Rest...) -> AttributeField<Attributes, T>;

struct OutputField {
  std::string_view name;
  bool raw_bytes = false;  // the caller's view may have any type and shape with that many bytes
  bool in_place = false;   // it may be the very buffer of the input with the same name
};

template <class Op, class T>
using PerOutput = std::array<T, Op::kOutputs.size()>;

template <std::size_t kCount>
using OutputPointers = std::array<std::uint8_t*, kCount>;

// The bytes that one tensor of a call occupies.
struct Extent {
  std::string_view name;
  const std::uint8_t* data;
  std::size_t size;
};

// Checks the caller's view of an output, and that it overlaps none of `others`.
inline Status CheckOutput(const OutputField& field, const TensorSpec& expected,
                          const MutableTensorView& view, std::span<const Extent> others) {
  const std::size_t size = expected.byte_size();
  LOWBIT_REQUIRE(view.has_value(), "the output {} is missing", field.name);
  if (field.raw_bytes) {
    const std::size_t given = view.spec().byte_size();
    LOWBIT_REQUIRE_ELSE(kBufferTooSmall, given >= size, "the output {} has {} bytes; it needs {}",
                        field.name, given, size);
    LOWBIT_REQUIRE(given == size, "the output {} has {} bytes; it must have exactly {}", field.name,
                   given, size);
  } else {
    LOWBIT_REQUIRE(view.spec() == expected, "the output {} is {}; it must be {}", field.name,
                   view.spec(), expected);
  }
  LOWBIT_TRY(CheckBuffer(field.name, expected, view.data(), view.byte_size()));
  const auto begin = reinterpret_cast<std::uintptr_t>(view.data());
  for (const Extent& other : others) {
    const auto other_begin = reinterpret_cast<std::uintptr_t>(other.data);
    const bool apart =
        std::max(begin, other_begin) >= std::min(begin + size, other_begin + other.size);
    LOWBIT_REQUIRE(apart || (field.in_place && other.name == field.name && other_begin == begin),
                   "the output {} overlaps {}", field.name, other.name);
  }
  return {};
}

// Checks types and shapes, and fills in `plan`.
template <class Op>
Status PlanCall(const typename Op::Inputs& inputs, const typename Op::Attributes& attributes,
                typename Op::Plan& plan) {
  for (const auto& field : Op::kInputs) {
    const TensorView& view = inputs.*field.member;
    LOWBIT_REQUIRE(view.has_value() || field.presence == Presence::kOptional, "{} is missing",
                   field.name);
    if (view.has_value()) LOWBIT_TRY(CheckSpec(field.name, view.spec()));
  }
  LOWBIT_TRY(Op::MakePlan(inputs, attributes, plan));
  for (std::size_t i = 0; i < Op::kOutputs.size(); ++i) {
    LOWBIT_TRY(CheckSpec(Op::kOutputs[i].name, plan.outputs[i]));
  }
  return {};
}

// PlanCall, for a call that goes on to read its inputs.
template <class Op>
Status PlanRun(const typename Op::Inputs& inputs, const typename Op::Attributes& attributes,
               typename Op::Plan& plan) {
  LOWBIT_TRY(PlanCall<Op>(inputs, attributes, plan));
  for (const auto& field : Op::kInputs) {
    const TensorView& view = inputs.*field.member;
    if (!view.has_value()) continue;
    LOWBIT_TRY(CheckBuffer(field.name, view.spec(), view.data(), view.byte_size()));
  }
  return {};
}

template <class Op>
Status RunPlan(const typename Op::Plan& plan, const PerOutput<Op, std::uint8_t*>& outputs,
               const Context& context) {
  Runner runner{.executor = context.executor};
  LOWBIT_TRY(ChooseIsa(context.max_isa, runner.isa));
  return Op::Run(plan, outputs, runner);
}

// `Outputs` is the public struct, a std::array, or the one output itself.
template <class Outputs, class T, std::size_t kCount>
Outputs Gather(std::array<T, kCount>& outputs) {
  return std::apply([](auto&... each) { return Outputs{std::move(each)...}; }, outputs);
}

template <class Op, class Outputs = PerOutput<Op, TensorSpec>>
Result<Outputs> QuerySpecs(const typename Op::Inputs& inputs,
                           const typename Op::Attributes& attributes) {
  return AtBoundary(Op::kName, [&]() -> Result<Outputs> {
    typename Op::Plan plan;
    LOWBIT_TRY(PlanCall<Op>(inputs, attributes, plan));
    return Gather<Outputs>(plan.outputs);
  });
}

// Flattened, the checks share their element counts and build no Status that is merely ok. That
// saves a tenth of a one-token call.
template <class Op>
[[gnu::flatten]] Status RunInto(const typename Op::Inputs& inputs,
                                const typename Op::Attributes& attributes,
                                const PerOutput<Op, const MutableTensorView*>& outputs,
                                const Context& context) {
  return AtBoundary(Op::kName, [&]() -> Status {
    typename Op::Plan plan;
    LOWBIT_TRY(PlanRun<Op>(inputs, attributes, plan));
    std::array<Extent, Op::kInputs.size() + Op::kOutputs.size()> extents;
    std::size_t count = 0;
    for (const auto& field : Op::kInputs) {
      const TensorView& view = inputs.*field.member;
      if (view.has_value()) extents[count++] = {field.name, view.data(), view.spec().byte_size()};
    }
    PerOutput<Op, std::uint8_t*> pointers;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      LOWBIT_TRY(
          CheckOutput(Op::kOutputs[i], plan.outputs[i], *outputs[i], {extents.data(), count}));
      pointers[i] = outputs[i]->data();
      extents[count++] = {Op::kOutputs[i].name, pointers[i], plan.outputs[i].byte_size()};
    }
    return RunPlan<Op>(plan, pointers, context);
  });
}

template <class Op, class Outputs = PerOutput<Op, Tensor>>
Result<Outputs> RunAllocating(const typename Op::Inputs& inputs,
                              const typename Op::Attributes& attributes, const Context& context) {
  return AtBoundary(Op::kName, [&]() -> Result<Outputs> {
    typename Op::Plan plan;
    LOWBIT_TRY(PlanRun<Op>(inputs, attributes, plan));
    PerOutput<Op, Tensor> tensors;
    PerOutput<Op, std::uint8_t*> pointers;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      LOWBIT_TRY(Allocate(Op::kOutputs[i].name, plan.outputs[i], tensors[i]));
      pointers[i] = tensors[i].data();
    }
    LOWBIT_TRY(RunPlan<Op>(plan, pointers, context));
    return Gather<Outputs>(tensors);
  });
}

}  // namespace lowbit::internal

#endif  // LOWBIT_CORE_OPERATOR_H_
