// HansEncode's rounds: count the symbols, pack the streams, close the gaps, spill and clear.
#include <atomic>
#include <cstring>

#include "ops/hans/op.h"
#include "ops/hans/rounds.h"

namespace lowbit {
namespace internal::hans {
namespace {

Status CountSymbols(const Source& x, Rounds& rounds, HansPdf& pdf) {
  const auto count = LOWBIT_CHOOSE(rounds.isa(), CountReference, CountKernel);
  pdf = {};
  return rounds.Run(rounds.Split(x.count / kGroup, x.count), [&](Range groups, int /*task*/) {
    HansPdf own = {};
    count(x, {groups.begin * kGroup, groups.end * kGroup}, own.data());
    for (int symbol = 0; symbol < kSymbols; ++symbol) {
      if (own[symbol] != 0) std::atomic_ref<std::int32_t>(pdf[symbol]) += own[symbol];
    }
  });
}

class Encoder {
 public:
  Encoder(const EncodePlan& plan, const OutputPointers<4>& outputs, Rounds& rounds)
      : plan_(plan),
        layout_(plan.layout),
        mantissa_(outputs[1]),
        fixed_(outputs[2]),
        var_(outputs[3]),
        rounds_(rounds),
        by_core_(rounds.Split(layout_.cores, layout_.count)) {}

  Status Run(const Table& table) {
    LOWBIT_TRY(rounds_.Run(by_core_, [&](Range cores, int /*task*/) { Pack(table, cores); }));
    const std::int64_t spill = SpillOffset(header_, layout_.cores);
    LOWBIT_REQUIRE_ELSE(kBufferTooSmall, spill <= plan_.var_bytes,
                        "var_bytes is {}, but {} symbols find no room in fixed; leave it out for "
                        "a size that suits any data",
                        plan_.var_bytes, spill);
    if (plan_.reshuff) LOWBIT_TRY(CloseGaps());
    WriteHeader(spill);
    return rounds_.Run(by_core_, [&](Range cores, int task) {
      Spill(cores);
      if (plan_.zero_unused) ZeroUnused(cores, task);
    });
  }

 private:
  // With reshuff, a stream's place depends on all that come before it. So each task writes its own
  // back to back from its first core's slot, and CloseGaps moves them.
  void Pack(const Table& table, Range cores) {
    const auto pack = LOWBIT_CHOOSE(rounds_.isa(), PackReference, PackKernel);
    std::int64_t offset = layout_.SlotOf(cores.begin);
    for (int core = cores.begin; core < cores.end; ++core) {
      const std::int64_t room = layout_.RoomOf(core);
      const Packed packed = room < kTailBytes ? Packed{}
                                              : pack(plan_.x, table, layout_.ElementsOf(core), room,
                                                     mantissa_, fixed_ + offset);
      header_.length[core] = packed.length;
      header_.spill[core] = layout_.CountOf(core) - packed.coded;
      offset += plan_.reshuff ? packed.length : room;
    }
  }

  Status CloseGaps() {
    for (int task = 1; task < by_core_.tasks; ++task) {
      const Range cores = by_core_.RangeOf(task);
      const std::int64_t to = Offset(cores.begin);
      LOWBIT_TRY(MoveDown(layout_.SlotOf(cores.begin), to, Offset(cores.end) - to));
    }
    return {};
  }

  // A piece no longer than the distance does not overlap its new place, so workers can share it.
  Status MoveDown(std::int64_t from, std::int64_t to, std::int64_t size) {
    const std::int64_t distance = from - to;
    if (distance < size / 4) {  // not worth that many rounds
      std::memmove(fixed_ + to, fixed_ + from, size);
      return {};
    }
    for (std::int64_t moved = 0; moved < size; moved += distance) {
      const std::int64_t piece = std::min(distance, size - moved);
      LOWBIT_TRY(rounds_.Run(rounds_.Split(piece, piece / 4), [&](Range bytes, int /*task*/) {
        std::uint8_t* place = fixed_ + to + moved + bytes.begin;
        std::memcpy(place, place + distance, bytes.end - bytes.begin);
      }));
    }
    return {};
  }

  void WriteHeader(std::int64_t spill) {
    header_.magic = kMagic * layout_.cores;
    header_.cores = layout_.cores;
    header_.groups = layout_.count / kGroup;
    header_.spilled_groups = spill / kGroup;
    header_.coded_groups = header_.groups - header_.spilled_groups;
    std::memcpy(fixed_, &header_, kHeaderBytes);
  }

  void Spill(Range cores) const {
    const auto spill = LOWBIT_CHOOSE(rounds_.isa(), SpillReference, SpillKernel);
    for (int core = cores.begin; core < cores.end; ++core) {
      if (header_.spill[core] == 0) continue;
      const std::int64_t end = layout_.ElementsOf(core).end;
      spill(plan_.x, {end - header_.spill[core], end}, mantissa_,
            var_ + SpillOffset(header_, core));
    }
  }

  // Clears the rest of the task's slots, and its share of the ends of both buffers.
  void ZeroUnused(Range cores, int task) const {
    const int last = layout_.cores - 1;
    for (int core = cores.begin; core < cores.end && core < last; ++core) {
      Zero(fixed_, {Offset(core) + header_.length[core], Offset(core + 1)});
    }
    const auto share = [&](std::int64_t begin, std::int64_t end) {
      const Range part = Round{end - begin, by_core_.tasks}.RangeOf(task);
      return Range{begin + part.begin, begin + part.end};
    };
    Zero(fixed_, share(Offset(last) + header_.length[last], plan_.fixed_bytes));
    Zero(var_, share(header_.spilled_groups * kGroup, plan_.var_bytes));
  }

  static void Zero(std::uint8_t* buffer, Range bytes) {
    std::fill(buffer + bytes.begin, buffer + bytes.end, 0);
  }

  std::int64_t Offset(int core) const {
    return StreamOffset(header_, layout_, plan_.reshuff, core);
  }

  const EncodePlan& plan_;
  const Layout& layout_;
  std::uint8_t* mantissa_;
  std::uint8_t* fixed_;
  std::uint8_t* var_;
  Rounds& rounds_;
  Round by_core_;
  Header header_;
};

}  // namespace
}  // namespace internal::hans

using Op = internal::HansEncodeOp;

Status Op::Run(const Plan& plan, const OutputPointers<4>& outputs, const Runner& runner) {
  hans::Rounds rounds(runner);
  HansPdf pdf;
  LOWBIT_TRY(plan.pdf == nullptr ? hans::CountSymbols(plan.x, rounds, pdf)
                                 : hans::ReadPdf(plan.pdf, pdf));
  LOWBIT_TRY(hans::Encoder(plan, outputs, rounds).Run(hans::RankSymbols(pdf)));
  if (outputs[0] != plan.pdf) std::memcpy(outputs[0], pdf.data(), sizeof(pdf));
  return {};
}

Result<HansPdf> HansHistogram(const TensorView& input_tensor, const Context& context) {
  return internal::AtBoundary("HansHistogram", [&]() -> Result<HansPdf> {
    Op::Plan plan;
    LOWBIT_TRY(internal::PlanRun<Op>({input_tensor}, {.statistic = true}, plan));
    internal::Runner runner{.executor = context.executor};
    LOWBIT_TRY(internal::ChooseIsa(context.max_isa, runner.isa));
    internal::hans::Rounds rounds(runner);
    HansPdf pdf;
    LOWBIT_TRY(internal::hans::CountSymbols(plan.x, rounds, pdf));
    return pdf;
  });
}

Result<HansEncoded> HansEncode(const HansEncodeInputs& inputs,
                               const HansEncodeAttributes& attributes, const Context& context) {
  auto outputs =
      internal::RunAllocating<Op, HansEncodeOutputs<Tensor>>(inputs, attributes, context);
  if (!outputs.ok()) return outputs.status();
  const HansSizes keep = *HansSizesToKeep(outputs->fixed, attributes.reshuff);
  return HansEncoded{std::move(*outputs), keep};
}

Status HansEncodeInto(const HansEncodeInputs& inputs, const HansEncodeAttributes& attributes,
                      const HansEncodeOutputs<MutableTensorView>& outputs, const Context& context) {
  HansEncodeAttributes sized = attributes;
  const auto default_to = [](const MutableTensorView& view, std::optional<std::int64_t>& bytes) {
    if (!bytes.has_value() && view.has_value()) bytes = view.spec().byte_size();
  };
  default_to(outputs.fixed, sized.fixed_bytes);
  default_to(outputs.var, sized.var_bytes);
  return internal::RunInto<Op>(
      inputs, sized, {&outputs.pdf, &outputs.mantissa, &outputs.fixed, &outputs.var}, context);
}

Result<HansEncodeOutputs<TensorSpec>> HansEncodeSpecs(const HansEncodeInputs& inputs,
                                                      const HansEncodeAttributes& attributes) {
  return internal::QuerySpecs<Op, HansEncodeOutputs<TensorSpec>>(inputs, attributes);
}

}  // namespace lowbit
