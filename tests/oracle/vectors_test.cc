// The oracle against the conformance vectors.
#include <gmock/gmock.h>

#include <functional>

#include "cli/case.h"
#include "conformance/vector_files.h"
#include "core/elements.h"
#include "lowbit/gtest.h"
#include "ops/dequant_swiglu_quant/bounds.h"
#include "ops/dequant_swiglu_quant/groups.h"
#include "ops/dequant_swiglu_quant/op.h"
#include "ops/flat_quant/bounds.h"
#include "ops/flat_quant/op.h"
#include "ops/flat_quant/steps.h"
#include "support/harness.h"

namespace lowbit::testing {
namespace {

using internal::CodeRange;

// Visits the vectors that must be refused, or the others, and returns how many were of use.
int ForEachVector(bool refused, const std::function<bool(const cli::Case&)>& visit) {
  int used = 0;
  for (const auto& path : AllVectors()) {
    SCOPED_TRACE(path.string());
    const cli::SafetensorsFile file = *cli::SafetensorsFile::Open(path);
    if (file.contents.metadata.contains("error") != refused) continue;
    used += visit(*ReadCase(file.contents)) ? 1 : 0;
  }
  return used;
}

TEST(OracleOnVectors, PassesTheirOutputs) {
  const int passed = ForEachVector(false, [](const cli::Case& vector) {
    const oracle::Verdict verdict = vector.op->check(vector.call, vector.outputs, {});
    for (const oracle::OutputVerdict& output : verdict.outputs) {
      EXPECT_EQ(output.matched + output.undefined + output.not_judged,
                output.spec.shape.num_elements());
      EXPECT_TRUE(output.not_judged == 0 || vector.op->key == "flat_quant") << verdict;
    }
    if (verdict.outcome == oracle::Outcome::kNotJudged && vector.op->key == "flat_quant") {
      return false;
    }
    LOWBIT_EXPECT_PASS(verdict);
    return true;
  });
  EXPECT_GT(passed, 100);
}

TEST(OracleOnVectors, RefusesWhatTheOperatorsRefuse) {
  const int refused = ForEachVector(true, [](const cli::Case& vector) {
    const oracle::Verdict verdict = vector.op->check(vector.call, {}, {});
    EXPECT_EQ(verdict.outcome, oracle::Outcome::kRefused);
    EXPECT_EQ(verdict.refusal.message(), vector.op->run(vector.call, {}).status().message());
    return true;
  });
  EXPECT_GT(refused, 50);
}

// The inputs stay in place for as long as the plan is used.
template <class Op>
struct Planned {
  explicit Planned(const cli::Case& vector) {
    EXPECT_TRUE(internal::Bind<Op>(vector.call, inputs, attributes).ok());
    EXPECT_TRUE(internal::PlanRun<Op>(inputs, attributes, plan).ok());
  }

  typename Op::Inputs inputs;
  typename Op::Attributes attributes;
  typename Op::Plan plan;
};

// Compares values, so that -0 equals +0.
void ExpectBounds(const cli::Case& vector, const std::string& name, DType dtype, std::int64_t first,
                  std::span<const CodeRange> bounds) {
  // An output that is stored without bounds has one admissible value.
  const bool open = vector.lower_bounds.contains(name);
  const internal::Elements low{(open ? vector.lower_bounds : vector.outputs).at(name).data(),
                               dtype};
  const internal::Elements high{(open ? vector.upper_bounds : vector.outputs).at(name).data(),
                                dtype};
  for (std::int64_t i = 0; i < std::ssize(bounds); ++i) {
    ASSERT_EQ(Decode(dtype, bounds[i].low), ReadFloat(low, first + i)) << name << " " << first + i;
    ASSERT_EQ(Decode(dtype, bounds[i].high), ReadFloat(high, first + i))
        << name << " " << first + i;
  }
}

// The codes at and around the ends of one element pass just if they lie within the bounds.
void ExpectSharpBounds(const cli::Case& vector, const std::string& name) {
  const auto check = [&](const TensorView& candidate) {
    internal::NamedTensors outputs = vector.outputs;
    outputs[name] = candidate;
    return vector.op->check(vector.call, outputs, {});
  };
  const oracle::OutputVerdict output = check(vector.outputs.at(name)).outputs[0];
  const DType dtype = output.spec.dtype;
  const internal::Elements lows{vector.lower_bounds.at(name).data(), dtype};
  const internal::Elements highs{vector.upper_bounds.at(name).data(), dtype};
  // An element whose interval is open, if there is one.
  std::int64_t index = 0;
  while (index + 1 < output.matched && ReadFloat(lows, index) == ReadFloat(highs, index)) ++index;
  std::vector<std::uint8_t> bytes = BytesOf(vector.outputs.at(name));
  for (const internal::Elements& end : {lows, highs}) {
    for (const int step : {-1, 0, 1}) {
      const std::uint32_t code =
          (internal::ReadCode(end.data, dtype, index) + step) & ((1U << BitWidth(dtype)) - 1);
      internal::WriteCode(bytes.data(), dtype, index, code);
      const float value = Decode(dtype, code);
      const bool inside = ReadFloat(lows, index) <= value && value <= ReadFloat(highs, index);
      EXPECT_EQ(check(bytes).passed(), inside) << name << " " << index << " as " << value;
    }
  }
}

TEST(OracleOnVectors, CatchesOneCodeJustOutsideItsBounds) {
  const int probed = ForEachVector(false, [](const cli::Case& vector) {
    const std::string name(vector.op->outputs[0]);
    if (!vector.lower_bounds.contains(name) || vector.outputs.at(name).num_elements() == 0)
      return false;
    ExpectSharpBounds(vector, name);
    return true;
  });
  EXPECT_GT(probed, 8);
}

TEST(OracleOnVectors, ReproducesTheBoundsOfDequantSwigluQuant) {
  const int compared = ForEachVector(false, [](const cli::Case& vector) {
    if (vector.op->key != "dequant_swiglu_quant" || vector.lower_bounds.empty()) return false;
    const Planned<internal::DequantSwigluQuantOp> call(vector);
    internal::swiglu::RowBounds bounds;
    ForEachGroup(call.plan, {0, call.plan.y_rows}, [&](const internal::SwigluRows& group) {
      for (std::int64_t row = group.rows.begin; row < group.rows.end; ++row) {
        bounds.Compute(call.plan, group.group, row);
        ExpectBounds(vector, "y", call.attributes.dst_type, row * call.plan.y_columns, bounds.y());
      }
    });
    return true;
  });
  EXPECT_GT(compared, 5);
}

TEST(OracleOnVectors, ReproducesTheBoundsOfFlatQuant) {
  const int compared = ForEachVector(false, [](const cli::Case& vector) {
    if (vector.op->key != "flat_quant" || vector.lower_bounds.empty()) return false;
    const Planned<internal::FlatQuantOp> call(vector);
    const internal::FlatQuantPlan& plan = call.plan;
    internal::flat::SliceBounds bounds(plan);
    std::vector<CodeRange> out(plan.slice_size());
    for (std::int64_t slice = 0; slice < internal::flat::SlicesInUse(plan); ++slice) {
      EXPECT_TRUE(bounds.Transform(slice));
      std::vector<CodeRange> scales;
      for (std::int64_t block = 0; plan.is_float4() && block < plan.scale_bytes; ++block) {
        scales.push_back(bounds.Float4Scale(block));
        bounds.Float4Elements(block, scales.back(), out);
      }
      if (!plan.is_float4()) {
        scales.push_back(bounds.Int4Scale({}));
        bounds.Int4Elements({}, out);
      }
      ExpectBounds(vector, "out", plan.is_float4() ? DType::kFloat4E2M1 : DType::kInt4,
                   slice * plan.slice_size(), out);
      ExpectBounds(vector, "quant_scale", plan.outputs[1].dtype, slice * std::ssize(scales),
                   scales);
    }
    return true;
  });
  EXPECT_GT(compared, 2);
}

}  // namespace
}  // namespace lowbit::testing
