#include "jobs.h"

#include <algorithm>
#include <future>
#include <map>
#include <vector>

#include "inputs.h"
#include "lowbit/thread_pool.h"
#include "ops/anti_mx_quant/op.h"
#include "ops/anti_quantize/op.h"
#include "ops/cast/op.h"
#include "ops/dequant_swiglu_quant/op.h"
#include "ops/dynamic_mx_quant/op.h"
#include "ops/flat_quant/op.h"
#include "ops/hans/op.h"
#include "require.h"

namespace lowbit::bench {
namespace {

// A call with its buffers.
struct Call {
  internal::NamedCall named;
  std::vector<MutableTensorView> outputs = {};
};

// Looks the names up once, and leaves only the public function `into` to be timed.
template <class Op, class Inputs, class Outputs>
std::function<void()> Bound(Status (*into)(const Inputs&, const typename Op::Attributes&,
                                           const Outputs&, const Context&),
                            const Call& call, const Context& context) {
  typename Op::Inputs inputs;
  typename Op::Attributes attributes;
  Require(internal::Bind<Op>(call.named, inputs, attributes));
  internal::PerOutput<Op, MutableTensorView> views;
  std::ranges::copy(call.outputs, views.begin());
  const auto outputs = internal::Gather<Outputs>(views);
  if constexpr (std::is_same_v<Inputs, TensorView>) {
    return [=] { Require(into(inputs.x, attributes, outputs, context)); };
  } else {
    return [=] { Require(into(inputs, attributes, outputs, context)); };
  }
}

using Binder = std::function<void()> (*)(const Call&, const Context&);

template <class Op, auto kInto>
std::pair<std::string_view, Binder> BinderOf() {
  return {Op::kKey,
          [](const Call& call, const Context& context) { return Bound<Op>(kInto, call, context); }};
}

const std::map<std::string_view, Binder> kBinders = {
    BinderOf<internal::CastOp, CastInto>(),
    BinderOf<internal::DynamicMxQuantOp, DynamicMxQuantInto>(),
    BinderOf<internal::AntiMxQuantOp, AntiMxQuantInto>(),
    BinderOf<internal::AntiQuantizeOp, AntiQuantizeInto>(),
    BinderOf<internal::DequantSwigluQuantOp, DequantSwigluQuantInto>(),
    BinderOf<internal::FlatQuantOp, FlatQuantInto>(),
    BinderOf<internal::HansEncodeOp, HansEncodeInto>(),
    BinderOf<internal::HansDecodeOp, HansDecodeInto>(),
};

Call Prepare(const Variant& variant, std::int64_t rows, int arena_index) {
  Arena& arena = Arena::Reuse(arena_index, variant.Number("unaligned", 0));
  Call call = {MakeCall(variant, rows, arena)};
  for (const TensorSpec& spec : Require(variant.op().specs(call.named))) {
    call.outputs.push_back(arena.Take(spec));
  }
  return call;
}

// Of HANS's `fixed` and `var`, only the bytes that hold the streams count.
double BytesMoved(std::string_view name, const TensorView& tensor) {
  if (name == "var") return 0;
  if (name != "fixed") return static_cast<double>(tensor.byte_size());
  const HansSizes used = Require(HansSizesToKeep(tensor, /*reshuff=*/true));
  return static_cast<double>(used.fixed_bytes + used.var_bytes);
}

// The call must have run.
Work WorkOf(const Variant& variant, const Shape& shape, const Call& call) {
  Work work = {.elements = static_cast<double>(shape.num_elements())};
  for (const auto& [name, tensor] : call.named.inputs) {
    work.bytes += BytesMoved(name, tensor);
    if (name.starts_with("kronecker")) work.flops += 2 * work.elements * tensor.shape().back();
  }
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    work.bytes += BytesMoved(variant.op().outputs[i], call.outputs[i]);
  }
  return work;
}

// Runs the call once, which warms the caches and tells the size of a compressed output.
Job WarmJob(const Variant& variant, std::int64_t rows, const Context& context, int arena_index) {
  const Call call = Prepare(variant, rows, arena_index);
  const auto run = kBinders.at(variant.op().key)(call, context);
  run();
  return {run, WorkOf(variant, variant.ShapeWith(rows), call)};
}

}  // namespace

Job CallJob(const Variant& variant, std::int64_t rows, Isa isa) {
  return WarmJob(variant, rows, {.max_isa = isa}, 0);
}

Job TwoWorkersJob(const Variant& variant, std::int64_t rows, Isa isa) {
  static ThreadPool pool(2);
  return WarmJob(variant, rows, {.executor = &pool, .max_isa = isa}, 0);
}

Job TwoCallsJob(const Variant& variant, std::int64_t rows, Isa isa) {
  const Job first = WarmJob(variant, rows / 2, {.max_isa = isa}, 0);
  const Job second = WarmJob(variant, rows / 2, {.max_isa = isa}, 1);
  // Enough calls that starting the thread takes no share of the time.
  const int calls = std::max(1, static_cast<int>(2e8 / (first.work.bytes + first.work.flops / 4)));
  const auto repeat = [calls](const Job& job) {
    for (int i = 0; i < calls; ++i) job.run();
  };
  const auto both = [=] {
    auto other = std::async(std::launch::async, repeat, std::cref(second));
    repeat(first);
    other.get();
  };
  const double times = 2.0 * calls;
  return {both, {first.work.elements * times, first.work.bytes * times, first.work.flops * times}};
}

Job VerdictJob(const Variant& variant, std::int64_t rows, Isa isa) {
  const internal::Operator& op = variant.op();
  const Call call = Prepare(variant, rows, 0);
  Require(op.run_into(call.named, call.outputs, {.max_isa = isa}));
  internal::NamedTensors candidate;
  for (std::size_t i = 0; i < op.outputs.size(); ++i)
    candidate.emplace(op.outputs[i], call.outputs[i]);
  const auto judge = [=] {
    const oracle::Verdict verdict = op.check(call.named, candidate, {});
    if (!verdict.passed()) throw std::runtime_error(verdict.ToString());
  };
  return {judge, WorkOf(variant, variant.ShapeWith(rows), call)};
}

}  // namespace lowbit::bench
