// HansDecode's checks, and its one round over the cores.
#include "ops/hans/op.h"
#include "ops/hans/rounds.h"

namespace lowbit {
namespace internal::hans {
namespace {

std::int64_t SizeOf(const TensorView& bytes) {
  return bytes.has_value() ? bytes.spec().byte_size() : 0;
}

std::string Describe(const Damage& damage) {
  const auto& [kind, tile, group, value] = damage;
  switch (kind) {
    case Damage::kCount:
      return Format("its tail counts {} bits for group {}; it must be from 1 to {}, or 0 if unused",
                    value, group, kWordBits);
    case Damage::kState:
      return Format("its tail has the state {} in group {}, which is wider than the group's count",
                    value, group);
    case Damage::kWidth:
      return Format("group {} of tile {} has width {}; it must be from 1 to {}", group, tile, value,
                    kMaxWidth);
    case Damage::kAbsentWidth:
      return Format("tile {} has no group {}, but gives it width {}", tile, group, value);
    case Damage::kTooShort: return Format("it has too few bytes for tile {}", tile);
    case Damage::kTooLong: return Format("{} bytes are left before its first tile", value);
    case Damage::kFirstTile:
      return Format("group {} has {} bits left for the first tile, which is not its width", group,
                    value);
    case Damage::kNone: break;
  }
  return {};
}

Status CheckSizes(const DecodePlan& plan, const Header& header) {
  const std::int64_t count = header.groups * kGroup;
  LOWBIT_REQUIRE_ELSE(kDamagedData, count == plan.count,
                      "mantissa has {} bytes; for the {} elements in the header of fixed, as {}, "
                      "it must have {}",
                      plan.count * (plan.element_bytes - 1), count, plan.outputs[0].dtype,
                      count * (plan.element_bytes - 1));
  const std::int64_t spill = header.spilled_groups * kGroup;
  LOWBIT_REQUIRE_ELSE(kDamagedData, plan.var_bytes >= spill,
                      "var has {} bytes, but the header of fixed counts {} spilled symbols",
                      plan.var_bytes, spill);
  return {};
}

Status DecodeCores(const DecodePlan& plan, const Header& header, const Layout& layout,
                   const Table& table, std::uint8_t* output, Rounds rounds) {
  const auto unpack = LOWBIT_CHOOSE(rounds.isa(), UnpackReference, UnpackKernel);
  const auto unspill = LOWBIT_CHOOSE(rounds.isa(), UnspillReference, UnspillKernel);
  Damage damage[kMaxCores];
  LOWBIT_TRY(rounds.Run(rounds.Split(layout.cores, layout.count), [&](Range cores, int /*task*/) {
    for (int core = cores.begin; core < cores.end; ++core) {
      const Range all = layout.ElementsOf(core);
      const std::int64_t split = all.end - header.spill[core];
      if (header.length[core] != 0) {
        const std::uint8_t* stream = plan.fixed + StreamOffset(header, layout, plan.reshuff, core);
        damage[core] = unpack(plan, table, {all.begin, split}, stream, header.length[core], output);
        if (damage[core].kind != Damage::kNone) return;
      }
      if (split < all.end) {
        unspill(plan, {split, all.end}, plan.var + SpillOffset(header, core), output);
      }
    }
  }));
  for (int core = 0; core < layout.cores; ++core) {
    LOWBIT_REQUIRE_ELSE(kDamagedData, damage[core].kind == Damage::kNone,
                        "in fixed, read with reshuff {}, the stream of core {} is damaged: {}",
                        plan.reshuff, core, Describe(damage[core]));
  }
  return {};
}

}  // namespace
}  // namespace internal::hans

using Op = internal::HansDecodeOp;

Status Op::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  LOWBIT_REQUIRE(attributes.dtype.has_value(), "dtype is missing");
  const DType dtype = *attributes.dtype;
  LOWBIT_TRY(RequireOneOf("dtype", dtype, kWideTypes));
  LOWBIT_TRY(hans::CheckPdfSpec(inputs.pdf.spec()));

  // The output is sized by bytes that exist, and never by what a header claims.
  plan.element_bytes = BitWidth(dtype) / 8;
  const std::int64_t size = hans::SizeOf(inputs.mantissa);
  const std::int64_t unit = hans::kGroup * (plan.element_bytes - 1);
  plan.count = size / (plan.element_bytes - 1);
  LOWBIT_REQUIRE_ELSE(
      kDamagedData, size > 0 && size % unit == 0 && plan.count <= kHansMaxElements,
      "mantissa has {} bytes; for {} it must be a positive multiple of {}, at most {}", size, dtype,
      unit, kHansMaxElements / hans::kGroup * unit);

  plan.outputs[0] = {dtype, {plan.count}};
  plan.mantissa = inputs.mantissa.data();
  plan.fixed = inputs.fixed.data();
  plan.var = inputs.var.data();
  plan.pdf = inputs.pdf.data();
  plan.fixed_bytes = hans::SizeOf(inputs.fixed);
  plan.var_bytes = hans::SizeOf(inputs.var);
  plan.reshuff = attributes.reshuff;
  return {};
}

Status Op::Run(const Plan& plan, const OutputPointers<1>& outputs, const Runner& runner) {
  HansPdf pdf;
  LOWBIT_TRY(hans::ReadPdf(plan.pdf, pdf));
  hans::Header header;
  hans::Layout layout;
  LOWBIT_TRY(hans::ReadHeader(plan.fixed, plan.fixed_bytes, plan.reshuff, header, layout));
  LOWBIT_TRY(hans::CheckSizes(plan, header));
  return hans::DecodeCores(plan, header, layout, hans::RankSymbols(pdf), outputs[0],
                           hans::Rounds(runner));
}

Result<Tensor> HansDecode(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                          const Context& context) {
  return internal::RunAllocating<Op, Tensor>(inputs, attributes, context);
}

Status HansDecodeInto(const HansDecodeInputs& inputs, const HansDecodeAttributes& attributes,
                      const MutableTensorView& output, const Context& context) {
  const MutableTensorView flat(output.data(), output.byte_size(), output.dtype(),
                               {output.num_elements()});
  const bool usable = output.num_elements() > 0;  // any other is refused as it stands
  return internal::RunInto<Op>(inputs,
                               {attributes.dtype.value_or(output.dtype()), attributes.reshuff},
                               {usable ? &flat : &output}, context);
}

Result<TensorSpec> HansDecodeSpecs(const HansDecodeInputs& inputs,
                                   const HansDecodeAttributes& attributes) {
  return internal::QuerySpecs<Op, TensorSpec>(inputs, attributes);
}

}  // namespace lowbit
