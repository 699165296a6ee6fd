// HansEncode's checks, and the capacities that it picks.
#include "ops/hans/op.h"

namespace lowbit::internal {
namespace hans {
namespace {

constexpr std::int64_t kLeastPerCore = 32768;
constexpr std::int64_t kDefaultMaxCores = 40;  // what every chip can decode

// The capacity that the device asks for. It is too little for data that does not compress.
std::int64_t Bound(const Layout& layout) {
  return kHeaderBytes + layout.count + layout.count / 64 + kTailBytes * layout.cores;
}

// A tile adds at most a byte for each element, and a row of widths.
std::int64_t RoomForAnyData(std::int64_t count) {
  return count + count / (kTile / kRowBytes) + kReserveBytes;
}

// No data makes the cores spill more than this.
std::int64_t WorstSpill(const Layout& layout) {
  std::int64_t spill = 0;
  for (int core = 0; core < layout.cores; ++core) {
    const std::int64_t count = layout.CountOf(core);
    const std::int64_t room = layout.RoomOf(core);
    if (room >= RoomForAnyData(count)) continue;
    const std::int64_t tiles =
        std::max<std::int64_t>(room - kReserveBytes, 0) / (kTile + kRowBytes);
    spill += count - tiles * kTile;
  }
  return spill;
}

Status CheckCapacity(std::string_view name, std::int64_t bytes, std::int64_t least) {
  LOWBIT_REQUIRE(0 <= bytes && bytes <= kHansMaxCapacity, "{} is {}; it must be from {} to {}",
                 name, bytes, least, kHansMaxCapacity);
  LOWBIT_REQUIRE_ELSE(kBufferTooSmall, bytes >= least, "{} is {}; it must be at least {}", name,
                      bytes, least);
  return {};
}

Status PlanCapacities(const HansEncodeAttributes& attributes, EncodePlan& plan) {
  Layout& layout = plan.layout;
  const std::int64_t bound = Bound(layout);
  const std::int64_t never_spills =
      kHeaderBytes + layout.cores * RoomForAnyData(layout.CountOf(layout.cores - 1));
  plan.fixed_bytes = attributes.fixed_bytes.value_or(plan.reshuff ? bound : never_spills);
  LOWBIT_TRY(CheckCapacity("fixed_bytes", plan.fixed_bytes, plan.reshuff ? bound : kHeaderBytes));
  layout.space = (plan.reshuff ? bound : plan.fixed_bytes) - kHeaderBytes;

  plan.var_bytes =
      attributes.var_bytes.value_or(std::max(WorstSpill(layout), bound - plan.fixed_bytes));
  LOWBIT_TRY(CheckCapacity("var_bytes", plan.var_bytes, 0));
  LOWBIT_REQUIRE_ELSE(kBufferTooSmall, plan.fixed_bytes + plan.var_bytes >= bound,
                      "fixed_bytes is {} and var_bytes is {}; together they must be at least {}",
                      plan.fixed_bytes, plan.var_bytes, bound);
  return {};
}

}  // namespace
}  // namespace hans

Status HansEncodeOp::MakePlan(const Inputs& inputs, const Attributes& attributes, Plan& plan) {
  const TensorView& x = inputs.input_tensor;
  const std::int64_t count = x.num_elements();
  LOWBIT_TRY(RequireOneOf("the type of input_tensor", x.dtype(), kWideTypes));
  LOWBIT_REQUIRE(count > 0 && count % hans::kGroup == 0 && count <= kHansMaxElements,
                 "input_tensor has {} elements; it must be a positive multiple of {}, at most {}",
                 count, hans::kGroup, kHansMaxElements);
  LOWBIT_REQUIRE(inputs.pdf.has_value() || attributes.statistic,
                 "pdf is missing; it may be left out only if statistic is true");
  const TensorSpec pdf =
      inputs.pdf.has_value() ? inputs.pdf.spec() : TensorSpec{DType::kInt32, {hans::kSymbols}};
  LOWBIT_TRY(hans::CheckPdfSpec(pdf));
  const std::int64_t max_cores = attributes.max_cores.value_or(hans::kDefaultMaxCores);
  LOWBIT_REQUIRE(1 <= max_cores && max_cores <= hans::kMaxCores,
                 "max_cores is {}; it must be from 1 to {}", max_cores, hans::kMaxCores);

  plan.x = {x.data(), count, BitWidth(x.dtype()) / 8};
  plan.pdf = attributes.statistic ? nullptr : inputs.pdf.data();
  plan.reshuff = attributes.reshuff;
  plan.layout.count = count;
  plan.layout.cores = std::clamp<int>(count / hans::kLeastPerCore, 1, max_cores);
  LOWBIT_TRY(hans::PlanCapacities(attributes, plan));
  plan.outputs = {pdf, TensorSpec{DType::kUint8, {count * (plan.x.element_bytes - 1)}},
                  TensorSpec{DType::kUint8, {plan.fixed_bytes}},
                  TensorSpec{DType::kUint8, {plan.var_bytes}}};
  return {};
}

}  // namespace lowbit::internal
