// The judges of HansEncode and HansDecode. Each has one unit: a stream is made as a whole.
#include <algorithm>
#include <optional>

#include "core/elements.h"
#include "ops/hans/op.h"
#include "oracle/check.h"
#include "oracle/comparison.h"
#include "oracle/diagnosis.h"

namespace lowbit {
namespace internal {
namespace {

using oracle::InputValue;

constexpr std::size_t kPdf = 0;
constexpr std::size_t kMantissa = 1;
constexpr std::size_t kFixed = 2;
constexpr std::size_t kVar = 3;

// The first two words of the header both tell. If one is wrong, the other keeps that a mismatch of
// one word, and not of every stream.
std::optional<std::int64_t> CoresIn(const TensorView& fixed) {
  const std::size_t size = std::min(fixed.byte_size(), fixed.spec().byte_size());
  if (fixed.data() == nullptr || size < sizeof(hans::Header)) return std::nullopt;
  const auto header = ReadAs<hans::Header>(fixed.data(), 0);
  const std::int32_t by_magic = header.magic % hans::kMagic == 0 ? header.magic / hans::kMagic : 0;
  for (const std::int32_t cores : {by_magic, header.cores}) {
    if (1 <= cores && cores <= hans::kMaxCores) return cores;
  }
  return std::nullopt;
}

class HansEncodeJudge final : public Judge {
 public:
  explicit HansEncodeJudge(const Call<HansEncodeOp>& call)
      : Judge(call.outputs), inputs_(call.inputs), attributes_(call.attributes) {}

  Status Prepare() override {
    LOWBIT_TRY(PlanRun<HansEncodeOp>(inputs_, CompletedAttributes(), plan_));
    plan_.zero_unused = false;
    OutputPointers<4> pointers;
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      expected_[i] = RoomFor(plan_.outputs[i]);
      pointers[i] = expected_[i].get();
    }
    LOWBIT_TRY(HansEncodeOp::Run(plan_, pointers, {.isa = Isa::kReference}));
    header_ = ReadAs<hans::Header>(pointers[kFixed], 0);
    // With one slot per core, a decoder finds the streams from the size of `fixed`.
    const bool may_be_cut = plan_.reshuff || header_.cores == 1;
    outputs_[kFixed].spec = plan_.outputs[kFixed];
    if (may_be_cut) FitSize(kFixed, Stream(header_.cores - 1).end);
    FitSize(kVar, IsSpillKnown() ? SpilledBytes() : 0);
    return {};
  }

  std::int64_t Units() const override { return 1; }
  std::int64_t UnitOf(std::size_t /*output*/, std::int64_t /*index*/) const override { return 0; }

  void Examine(std::int64_t /*unit*/, Comparison& comparison) override {
    std::int64_t defined_end = 0;
    const auto define = [&](std::size_t output, Range bytes) {
      comparison.Exact(output, bytes, expected_[output].get(), NaNs::kBitForBit);
      defined_end = bytes.end;
    };
    define(kPdf, {0, SizeOf(kPdf)});
    define(kMantissa, {0, SizeOf(kMantissa)});
    define(kFixed, {0, hans::kHeaderBytes});
    for (int core = 0; core < header_.cores; ++core) {
      comparison.Skipped(kFixed, {defined_end, Stream(core).begin}, Skip::kUndefined);
      define(kFixed, Stream(core));
    }
    comparison.Skipped(kFixed, {defined_end, SizeOf(kFixed)}, Skip::kUndefined);
    if (!IsSpillKnown()) return comparison.Skipped(kVar, {0, SizeOf(kVar)}, Skip::kUnbounded);
    define(kVar, {0, SpilledBytes()});
    comparison.Skipped(kVar, {defined_end, SizeOf(kVar)}, Skip::kUndefined);
  }

  // A byte of `fixed` has no one element behind it; its place is told as a pattern.
  std::vector<InputValue> InputsBehind(std::size_t output, std::int64_t index) const override {
    if (output == kPdf && !attributes_.statistic) return {InputAt("pdf", inputs_.pdf, index)};
    if (output != kMantissa && output != kVar) return {};
    const std::int64_t element =
        output == kVar ? SpilledElement(index) : index / (plan_.x.element_bytes - 1);
    return {InputAt("input_tensor", inputs_.input_tensor, element)};
  }

  Places PlacesOf(std::size_t output) const override {
    if (output == kPdf) return {{{"symbol", 1, hans::kSymbols}}};
    if (output != kFixed) return {{{"byte", 1, output == kVar ? SpilledBytes() : SizeOf(output)}}};
    Places places{.regions = {{"the header", {0, hans::kHeaderBytes}}}};
    for (int core = 0; core < header_.cores; ++core) {
      const Range stream = Stream(core);
      const std::int64_t tail = std::max(stream.begin, stream.end - hans::kTailBytes);
      places.regions.push_back({Format("the stream of core {}", core), stream});
      places.regions.push_back({"its tail", {tail, stream.end}});
    }
    return places;
  }

  // Each rerun encodes everything, so only those are tried that could explain what is wrong.
  void TryMistakes(Diagnosis& diagnosis) override {
    const auto wrong = [&](std::size_t output) {
      return diagnosis.mismatches(output).count() > 0 || outputs_[output].misfits();
    };
    const bool streams_wrong = wrong(kFixed) || wrong(kVar);
    const bool table_wrong = wrong(kPdf) || (streams_wrong && !outputs_[kPdf].readable());
    const std::optional<std::int64_t> cores = CoresIn(outputs_[kFixed].given);
    const bool cores_wrong = cores.has_value() && cores != header_.cores;
    if (wrong(kMantissa)) return;
    if (table_wrong) {
      diagnosis.Try(attributes_.statistic, !attributes_.statistic,
                    {Mistake::kStatistic,
                     attributes_.statistic ? "statistic is ignored: the given pdf is used"
                                           : "the given pdf is replaced by the input's histogram"});
    }
    if (wrong(kPdf)) return;
    if (cores_wrong) {
      diagnosis.Try(
          attributes_.max_cores, cores,
          {Mistake::kCoreCount, Format("the core count is {}, not {}", *cores, header_.cores)});
      return;
    }
    const HansEncodeAttributes other{attributes_.statistic, !attributes_.reshuff,
                                     attributes_.max_cores};
    diagnosis.Try(attributes_, other,
                  {Mistake::kReshuff, Format("the stream is written with reshuff {}, not {}",
                                             other.reshuff, attributes_.reshuff)});
  }

 private:
  // The only capacity that changes any byte is that of `fixed` without reshuff.
  HansEncodeAttributes CompletedAttributes() const {
    HansEncodeAttributes attributes = attributes_;
    const Output& fixed = outputs_[kFixed];
    if (!attributes.fixed_bytes.has_value() && !attributes.reshuff && fixed.given.has_value()) {
      attributes.fixed_bytes = fixed.given_bytes();
    }
    return attributes;
  }

  // The spill depends on the core count and the room, which without `fixed` must be given.
  bool IsSpillKnown() const {
    return outputs_[kFixed].given.has_value() ||
           ((attributes_.max_cores.has_value() || header_.cores == 1) &&
            (attributes_.fixed_bytes.has_value() || attributes_.reshuff));
  }

  // The buffer may be cut or padded anywhere after the bytes in use.
  void FitSize(std::size_t index, std::int64_t in_use) {
    Output& output = outputs_[index];
    output.spec.shape = {output.given.has_value() ? std::max(output.given_bytes(), in_use)
                                                  : in_use};
  }

  std::int64_t SizeOf(std::size_t output) const {
    return outputs_[output].spec.shape.num_elements();
  }
  std::int64_t SpilledBytes() const { return hans::SpillOffset(header_, header_.cores); }

  Range Stream(int core) const {
    const std::int64_t start = hans::StreamOffset(header_, plan_.layout, plan_.reshuff, core);
    return {start, start + header_.length[core]};
  }

  // Each core spills the end of its elements.
  std::int64_t SpilledElement(std::int64_t byte) const {
    int core = 0;
    for (; byte >= header_.spill[core]; ++core) byte -= header_.spill[core];
    return plan_.layout.ElementsOf(core).end - header_.spill[core] + byte;
  }

  const HansEncodeInputs& inputs_;
  HansEncodeAttributes attributes_;
  hans::EncodePlan plan_;
  std::array<std::unique_ptr<std::uint8_t[]>, 4> expected_;
  hans::Header header_;
};

class HansDecodeJudge final : public Judge {
 public:
  explicit HansDecodeJudge(const Call<HansDecodeOp>& call)
      : Judge(call.outputs), plan_(call.plan), expected_(RoomFor(plan_.outputs[0])) {}

  Status Prepare() override {
    return HansDecodeOp::Run(plan_, {expected_.get()}, {.isa = Isa::kReference});
  }

  std::int64_t Units() const override { return 1; }
  std::int64_t UnitOf(std::size_t /*output*/, std::int64_t /*index*/) const override { return 0; }

  void Examine(std::int64_t /*unit*/, Comparison& comparison) override {
    comparison.Exact(0, {0, plan_.count}, expected_.get(), NaNs::kBitForBit);
  }

  std::vector<InputValue> InputsBehind(std::size_t /*output*/, std::int64_t index) const override {
    std::vector<InputValue> values;
    const int bytes = plan_.element_bytes - 1;
    for (std::int64_t i = index * bytes; i < (index + 1) * bytes; ++i) {
      values.push_back({"mantissa", {i}, static_cast<double>(plan_.mantissa[i])});
    }
    return values;
  }

  Places PlacesOf(std::size_t /*output*/) const override {
    Places places{{{"element", 1, plan_.count}}};
    const hans::Layout layout{plan_.count, ReadAs<hans::Header>(plan_.fixed, 0).cores};
    for (int core = 0; layout.cores > 1 && core < layout.cores; ++core) {
      places.regions.push_back({Format("the elements of core {}", core), layout.ElementsOf(core)});
    }
    return places;
  }

  // The decoder refuses a stream with the other `reshuff`, so no rerun could imitate one.
  void TryMistakes(Diagnosis& /*diagnosis*/) override {}

 private:
  hans::DecodePlan plan_;
  std::unique_ptr<std::uint8_t[]> expected_;
};

}  // namespace
}  // namespace internal

namespace oracle {

Verdict CheckHansEncode(const HansEncodeInputs& inputs, const HansEncodeAttributes& attributes,
                        const HansEncodeOutputs<TensorView>& outputs, const CheckOptions& options) {
  // First of all, because the capacities that are valid depend on it.
  HansEncodeAttributes completed = attributes;
  if (!completed.max_cores.has_value()) completed.max_cores = internal::CoresIn(outputs.fixed);
  return internal::Check<internal::HansEncodeOp, internal::HansEncodeJudge>(
      inputs, completed, {outputs.pdf, outputs.mantissa, outputs.fixed, outputs.var}, options);
}

Verdict CheckHansDecode(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                        const TensorView& output, const CheckOptions& options) {
  HansDecodeAttributes typed = attributes;
  if (!typed.dtype.has_value() && output.has_value()) typed.dtype = output.dtype();
  return internal::Check<internal::HansDecodeOp, internal::HansDecodeJudge>(inputs, typed, {output},
                                                                            options);
}

}  // namespace oracle
}  // namespace lowbit
