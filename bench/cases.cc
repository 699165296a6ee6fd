#include "cases.h"

#include <algorithm>
#include <regex>

#include "catalog.h"
#include "machine.h"
#include "require.h"

namespace lowbit::bench {
namespace {

using internal::Format;

constexpr std::int64_t kLargeBytes = 256 << 20;
constexpr std::int64_t kTokenElements = 4096;

struct Size {
  std::string_view name;
  std::int64_t elements;  // 0: as many as fill kLargeBytes
};
constexpr Size kToken = {"token", 1};
constexpr Size kCache = {"cache", 64 * kTokenElements};    // the second-level cache, roughly
constexpr Size kLayer = {"layer", 1024 * kTokenElements};  // the last level; the peers' size
constexpr Size kLarge = {"large", 0};

std::int64_t RowsAt(const Size& size, const Variant& variant) {
  const std::int64_t elements =
      size.elements > 0 ? size.elements : kLargeBytes * 8 / BitWidth(variant.SourceType());
  return std::max<std::int64_t>(elements / variant.ShapeWith(1).num_elements(), 1);
}

bool IsFlatQuant(const Variant& variant) { return variant.op().key == "flat_quant"; }

// The share of the headline's traffic that a variant must reach; 0 for the two that are exempt.
double VariantBar(const Variant& variant) {
  if (variant.Text("round_mode") == "hybrid" || variant.Number("group_size", 32) < 32) return 0;
  const bool costly = variant.Mentions(DType::kHiFloat8) || variant.Mentions(DType::kFloat6E2M3) ||
                      variant.Mentions(DType::kFloat6E3M2) ||
                      (variant.op().key.starts_with("hans") && variant.Mentions(DType::kFloat16));
  return costly ? 1.0 / 3 : 1.0 / 2;
}

class Builder {
 public:
  void Request(const Variant& variant) {
    RequestSize(variant, kCache);
    RequestSize(variant, kLayer);
    if (!IsFlatQuant(variant)) RequestSize(variant, kLarge);
    if (!variant.IsRegular()) return;
    RequestTargets(variant);
    if (IsFlatQuant(variant) || variant.ShapeWith(1) == Shape{1, kTokenElements}) {
      Hold(Add(variant, kToken, best_),
           {"token", Add(variant, kCache, best_), &Work::elements, 0.6});
    }
    if (variant.IsHeadline()) RequestHeadline(variant);
  }

  const Cases& cases() const { return cases_; }

 private:
  using MakeJob = Job (*)(const Variant&, std::int64_t, Isa);

  // These three make a case known, and return its name.
  std::string Add(const Variant& variant, const Size& size, Isa isa, MakeJob make = CallJob,
                  std::string_view suffix = "") {
    std::string name = Format("{}/{}/{}{}", variant.Name(), size.name, isa, suffix);
    const std::int64_t rows = RowsAt(size, variant);
    cases_.insert({name,
                   {[=] { return make(variant, rows, isa); },
                    size.name == kLarge.name && !variant.IsHeadline()}});
    return name;
  }

  std::string AddMemcpy(const Size& size) {
    const std::int64_t bytes = size.elements > 0 ? 2 * size.elements : kLargeBytes;
    const std::string name = Format("memcpy/{}", size.name);
    return cases_.insert({name, {[=] { return MemcpyJob(bytes); }}}).first->first;
  }

  std::string AddFma(Isa isa) {
    return cases_.insert({Format("fma/{}", isa), {[=] { return FmaJob(isa); }}}).first->first;
  }

  // Requests a case, and holds it to the bar if there is one.
  void Hold(const std::string& name, const Bar& bar = {}) {
    Case& held = cases_.at(name);
    held.requested = true;
    if (bar.least > 0) held.bars.push_back(bar);
  }

  void RequestSize(const Variant& variant, const Size& size) {
    const std::string name = Add(variant, size, best_);
    if (!variant.IsRegular()) {
      Hold(name, {variant.Has("ragged") ? "ragged" : "unaligned",
                  Add(variant.Regular(), size, best_), &Work::elements, 1 / 1.25});
    } else if (IsFlatQuant(variant)) {
      Hold(name, {"fma", AddFma(best_), &Work::flops, 0.7});
    } else if (!variant.IsHeadline()) {
      Hold(name,
           {"variant", Add(variant.Headline(), size, best_), &Work::bytes, VariantBar(variant)});
    } else if (size.name == kLarge.name) {
      Hold(name, {"memcpy", AddMemcpy(kLarge), &Work::bytes, MemcpyBar(variant.op())});
    } else {
      Hold(name);
    }
  }

  void RequestTargets(const Variant& variant) {
    for (const Isa isa : {Isa::kAvx2, Isa::kAvx512}) {
      if (isa >= best_) continue;
      const std::string name = Add(variant, kCache, isa);
      Hold(name, IsFlatQuant(variant) ? Bar{"fma", AddFma(isa), &Work::flops, 0.7} : Bar{});
      if (isa != Isa::kAvx2) continue;
      Hold(name, {"avx2", Add(variant, kCache, Isa::kAvx512), &Work::elements, 0.4});
    }
  }

  void RequestHeadline(const Variant& variant) {
    Hold(AddMemcpy(kLayer));
    for (const Size& size : {kLayer, kLarge}) {
      if (IsFlatQuant(variant) && size.name == kLarge.name) continue;
      Hold(Add(variant, size, best_, TwoWorkersJob, "/two_workers"),
           {"workers", Add(variant, size, best_, TwoCallsJob, "/two_calls"), &Work::bytes, 0.85});
    }
    Hold(Add(variant, kCache, best_, VerdictJob, "/verdict"),
         {"oracle", Add(variant, kCache, Isa::kReference), &Work::elements,
          IsFlatQuant(variant) ? 1.0 / 8 : 1.0 / 3});
  }

  const Isa best_ = Require(ActiveIsa());
  Cases cases_;
};

}  // namespace

Cases MakeCases(const std::vector<Variant>& variants, const std::string& filter) {
  Builder builder;
  for (const Variant& variant : variants) builder.Request(variant);
  const std::regex pattern(filter);
  Cases chosen;
  for (const auto& [name, each] : builder.cases()) {
    if (!each.requested || !std::regex_search(name, pattern)) continue;
    chosen[name] = each;
    for (const Bar& bar : each.bars) {
      const Case& limit = builder.cases().at(bar.limit);
      chosen.insert({bar.limit, {limit.prepare, limit.few_repetitions}});
    }
  }
  return chosen;
}

}  // namespace lowbit::bench
