#include "oracle/operator_table.h"

#include <iterator>

#include "ops/anti_mx_quant/op.h"
#include "ops/anti_quantize/op.h"
#include "ops/cast/op.h"
#include "ops/dequant_swiglu_quant/op.h"
#include "ops/dynamic_mx_quant/op.h"
#include "ops/flat_quant/op.h"
#include "ops/hans/op.h"

namespace lowbit::internal {
namespace {

template <const auto& kFields>
constexpr auto kNamesOf = std::apply([](const auto&... field) { return std::array{field.name...}; },
                                     kFields);

// Binds `call`, and hands the operator's own structs to `form`.
template <class Op, class Form>
auto WithBound(const NamedCall& call, Form form) {
  typename Op::Inputs inputs;
  typename Op::Attributes attributes;
  Status bound = AtBoundary(Op::kName, [&] { return Bind<Op>(call, inputs, attributes); });
  return bound.ok() ? form(inputs, attributes) : std::move(bound);
}

template <class T, std::size_t kCount>
Result<std::vector<T>> AsVector(Result<std::array<T, kCount>> outputs) {
  if (!outputs.ok()) return outputs.status();
  return std::vector<T>(std::move_iterator(outputs->begin()), std::move_iterator(outputs->end()));
}

template <class Op>
Result<std::vector<TensorSpec>> NamedSpecs(const NamedCall& call) {
  return WithBound<Op>(call, [](const auto& inputs, const auto& attributes) {
    return AsVector(QuerySpecs<Op>(inputs, attributes));
  });
}

template <class Op>
Status NamedRunInto(const NamedCall& call, std::span<const MutableTensorView> outputs,
                    const Context& context) {
  PerOutput<Op, const MutableTensorView*> views;
  LOWBIT_REQUIRE(outputs.size() == views.size(), "{}: got {} outputs; it has {}", Op::kName,
                 outputs.size(), views.size());
  for (std::size_t i = 0; i < views.size(); ++i) views[i] = &outputs[i];
  return WithBound<Op>(call, [&](const auto& inputs, const auto& attributes) {
    return RunInto<Op>(inputs, attributes, views, context);
  });
}

template <class Op>
Result<std::vector<Tensor>> NamedRun(const NamedCall& call, const Context& context) {
  return WithBound<Op>(call, [&](const auto& inputs, const auto& attributes) {
    return AsVector(RunAllocating<Op>(inputs, attributes, context));
  });
}

template <class Op>
Status BindOutputs(const NamedTensors& outputs, PerOutput<Op, TensorView>& views) {
  const auto& names = kNamesOf<Op::kOutputs>;
  for (const auto& [name, view] : outputs) {
    const auto found = std::ranges::find(names, name);
    LOWBIT_REQUIRE(found != names.end(), "there is no output {}; the outputs are {}", Quoted(name),
                   Join(names));
    views[found - names.begin()] = view;
  }
  return {};
}

// An operator's public check takes a single input or output as it is, and several as a struct.
template <class Op, class Inputs, class Outputs>
oracle::Verdict CallCheck(oracle::Verdict (*check)(const Inputs&, const typename Op::Attributes&,
                                                   const Outputs&, const oracle::CheckOptions&),
                          const NamedCall& call, const NamedTensors& outputs,
                          const oracle::CheckOptions& options) {
  typename Op::Inputs inputs;
  typename Op::Attributes attributes;
  PerOutput<Op, TensorView> views;
  Status bound = AtBoundary(Op::kName, [&]() -> Status {
    LOWBIT_TRY(Bind<Op>(call, inputs, attributes));
    return BindOutputs<Op>(outputs, views);
  });
  if (!bound.ok()) return {.op = Op::kName, .refusal = std::move(bound)};
  if constexpr (std::is_same_v<Inputs, TensorView>) {
    return check(inputs.x, attributes, Gather<Outputs>(views), options);
  } else {
    return check(inputs, attributes, Gather<Outputs>(views), options);
  }
}

template <class Op, auto kCheck>
constexpr Operator Entry() {
  return {.key = Op::kKey,
          .inputs = kNamesOf<Op::kInputs>,
          .attributes = kNamesOf<Op::kAttributes>,
          .outputs = kNamesOf<Op::kOutputs>,
          .parameters = &ParametersOf<Op>,
          .specs = &NamedSpecs<Op>,
          .run_into = &NamedRunInto<Op>,
          .run = &NamedRun<Op>,
          .check = [](const NamedCall& call, const NamedTensors& outputs,
                      const oracle::CheckOptions& options) {
            return CallCheck<Op>(kCheck, call, outputs, options);
          }};
}

constexpr Operator kOperators[] = {
    Entry<CastOp, oracle::CheckCast>(),
    Entry<DynamicMxQuantOp, oracle::CheckDynamicMxQuant>(),
    Entry<AntiMxQuantOp, oracle::CheckAntiMxQuant>(),
    Entry<DequantSwigluQuantOp, oracle::CheckDequantSwigluQuant>(),
    Entry<FlatQuantOp, oracle::CheckFlatQuant>(),
    Entry<AntiQuantizeOp, oracle::CheckAntiQuantize>(),
    Entry<HansEncodeOp, oracle::CheckHansEncode>(),
    Entry<HansDecodeOp, oracle::CheckHansDecode>(),
};

}  // namespace

std::span<const Operator> AllOperators() { return kOperators; }

Result<const Operator*> FindOperator(std::string_view key) {
  const auto* found = std::ranges::find(kOperators, key, &Operator::key);
  LOWBIT_REQUIRE(found != std::end(kOperators), "there is no operator {}; the operators are {}",
                 Quoted(key), Join(kOperators, [](const Operator& each) { return each.key; }));
  return found;
}

}  // namespace lowbit::internal
