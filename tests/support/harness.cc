#include "support/harness.h"

#include <cstdlib>
#include <deque>

#include "core/elements.h"
#include "lowbit/thread_pool.h"
#include "oracle/operator_table.h"
#include "support/executors.h"
#include "support/guarded_buffer.h"

namespace lowbit::testing {
namespace {

using internal::Format;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;
using Placement = GuardedBuffer::Placement;

// With more than 2 workers the tasks run backwards on the calling thread, which shows a task that
// writes past its share without depending on timing.
HostExecutor ExecutorOf(int workers) {
  return {workers, [workers](int count, Task task) {
            static ThreadPool pool(2);
            if (workers == 2) return pool.Run(count, task);
            while (count > 0) task(--count);
          }};
}

struct Conditions {
  const char* name;
  Placement placement;
  std::uint8_t filling;
  int workers;
};

constexpr Conditions kConditions[] = {
    {"1 worker, at the end of a page, prefilled with FF", Placement::kAtEnd, 0xFF, 1},
    {"2 workers, at the end of a page, prefilled with 00", Placement::kAtEnd, 0x00, 2},
    {"3 workers, at the start of a page, prefilled with 00", Placement::kAtStart, 0x00, 3},
    {"7 workers, unaligned, prefilled with FF", Placement::kUnaligned, 0xFF, 7},
};

AssertionResult SameBytes(std::string_view name, const TensorView& got, const TensorView& wanted) {
  const std::uint8_t* end = wanted.data() + wanted.spec().byte_size();
  const auto [at, other] = std::mismatch(wanted.data(), end, got.data());
  if (at == end) return AssertionSuccess();
  const std::int64_t byte = at - wanted.data();
  return AssertionFailure() << Format("{} differs at byte {} (element {}): {:02X}, not {:02X}",
                                      name, byte, byte * 8 / BitWidth(wanted.dtype()), *other, *at);
}

AssertionResult RunUnder(const Conditions& conditions, const TestCall& call, Isa isa,
                         const std::vector<Tensor>& expected) {
  const internal::Operator& op = **internal::FindOperator(call.op());
  std::deque<GuardedBuffer> buffers;
  const auto place = [&](const TensorSpec& spec) -> MutableTensorView {
    const auto& buffer =
        buffers.emplace_back(spec.byte_size(), conditions.placement, conditions.filling);
    return {buffer.data(), buffer.size(), spec.dtype, spec.shape};
  };
  internal::NamedCall placed = call.named();
  for (auto& [name, view] : placed.inputs) {
    const MutableTensorView copy = place(view.spec());
    std::copy_n(view.data(), copy.byte_size(), copy.data());
    view = copy;
  }
  std::vector<MutableTensorView> outputs;
  outputs.reserve(expected.size());
  for (const Tensor& tensor : expected) outputs.push_back(place(tensor.spec()));

  HostExecutor executor = ExecutorOf(conditions.workers);
  const Status status =
      op.run_into(placed, outputs, {conditions.workers > 1 ? &executor : nullptr, isa});
  if (!status.ok()) return AssertionFailure() << status.message();
  if (!std::ranges::all_of(buffers, &GuardedBuffer::SurroundingsAreUntouched)) {
    return AssertionFailure() << "a byte outside the outputs was written";
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (auto same = SameBytes(op.outputs[i], outputs[i], expected[i]); !same) return same;
  }
  return AssertionSuccess();
}

}  // namespace

TestCall& TestCall::Input(const std::string& name, Tensor tensor) {
  named_.inputs[name] = tensors_.emplace_back(std::move(tensor));
  return *this;
}

TestCall& TestCall::Input(const std::string& name, const TensorSpec& spec,
                          const oracle::GenerateOptions& options) {
  return Input(name, *oracle::Generate(spec, options));
}

std::string TestCall::Describe() const {
  std::string text = op_;
  for (const auto& [name, view] : named_.inputs) text += Format(" {}={}", name, view.spec());
  for (const auto& [name, value] : named_.attributes) {
    text += Format(" {}={}", name, internal::ToString(value));
  }
  return text;
}

oracle::Verdict Check(const TestCall& call, const std::vector<Tensor>& outputs,
                      const oracle::CheckOptions& options) {
  const internal::Operator& op = **internal::FindOperator(call.op());
  internal::NamedTensors named;
  for (std::size_t i = 0; i < outputs.size(); ++i) named.emplace(op.outputs[i], outputs[i]);
  return op.check(call.named(), named, options);
}

AssertionResult RunsAlike(const TestCall& call, Isa isa, std::vector<Tensor>& outputs) {
  auto result = (*internal::FindOperator(call.op()))->run(call.named(), {.max_isa = isa});
  if (!result.ok())
    return AssertionFailure() << result.status().message() << "\n" << call.Describe();
  outputs = *std::move(result);
  for (const Conditions& conditions : kConditions) {
    if (auto alike = RunUnder(conditions, call, isa, outputs); !alike) {
      return alike << "\nwith " << conditions.name << "\n" << call.Describe();
    }
  }
  return AssertionSuccess();
}

AssertionResult GivesBytesOf(Isa model, const TestCall& call, Isa isa) {
  std::vector<Tensor> outputs;
  if (auto alike = RunsAlike(call, isa, outputs); !alike || isa == model) return alike;
  const internal::Operator& op = **internal::FindOperator(call.op());
  const std::vector<Tensor> expected = *op.run(call.named(), {.max_isa = model});
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (auto same = SameBytes(op.outputs[i], outputs[i], expected[i]); !same) {
      return same << "\n" << Check(call, outputs).ToString() << "\n" << call.Describe();
    }
  }
  return AssertionSuccess();
}

AssertionResult IsAdmissible(const TestCall& call, Isa isa) {
  std::vector<Tensor> outputs;
  if (auto alike = RunsAlike(call, isa, outputs); !alike) return alike;
  const oracle::Verdict verdict = Check(call, outputs);
  // Only groups that take no rows leave nothing to judge.
  const bool idle =
      verdict.outcome == oracle::Outcome::kNotJudged && call.named().inputs.contains("group_index");
  if (verdict.passed() || idle) return AssertionSuccess();
  return AssertionFailure() << verdict.ToString() << "\n" << call.Describe();
}

void ForEachSeed(int count, const std::function<AssertionResult(Random&)>& check) {
  const char* moved = std::getenv("LOWBIT_TEST_SEED");
  const std::uint64_t first = moved == nullptr ? 0 : std::stoull(moved);
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    Random random(seed);
    ASSERT_TRUE(check(random)) << "LOWBIT_TEST_SEED=" << seed << " makes this call the first";
  }
}

std::vector<std::uint8_t> BytesOf(const TensorView& tensor) {
  return {tensor.data(), tensor.data() + tensor.spec().byte_size()};
}

std::vector<float> ValuesOf(const TensorView& tensor) {
  std::vector<float> values(tensor.num_elements());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = internal::ReadFloat(internal::ElementsOf(tensor), i);
  }
  return values;
}

Tensor TensorOf(DType dtype, const Shape& shape, const std::vector<float>& values) {
  Tensor tensor = *Tensor::Allocate({dtype, shape});
  std::fill_n(tensor.data(), tensor.byte_size(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    internal::WriteFloat(tensor.data(), {dtype, DefaultRoundMode(dtype)}, i, values[i]);
  }
  return tensor;
}

}  // namespace lowbit::testing
