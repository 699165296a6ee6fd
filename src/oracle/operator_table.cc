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
constexpr Operator Entry() {
  return {.key = Op::kKey,
          .inputs = kNamesOf<Op::kInputs>,
          .attributes = kNamesOf<Op::kAttributes>,
          .outputs = kNamesOf<Op::kOutputs>,
          .specs = &NamedSpecs<Op>,
          .run_into = &NamedRunInto<Op>,
          .run = &NamedRun<Op>};
}

constexpr Operator kOperators[] = {
    Entry<CastOp>(),        Entry<DynamicMxQuantOp>(),
    Entry<AntiMxQuantOp>(), Entry<DequantSwigluQuantOp>(),
    Entry<FlatQuantOp>(),   Entry<AntiQuantizeOp>(),
    Entry<HansEncodeOp>(),  Entry<HansDecodeOp>(),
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
