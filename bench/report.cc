#include "report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <vector>

#include "require.h"

namespace lowbit::bench {
namespace {

using internal::Format;

struct Row {
  bool passes() const { return share >= bar.least; }

  std::string name;
  Bar bar;
  double share;
};

std::vector<Row> WorstFirst(const Cases& cases, const Rates& rates) {
  std::vector<Row> rows;
  for (const auto& [name, each] : cases) {
    for (const Bar& bar : each.bars) {
      rows.push_back({name, bar, rates.at(name).*bar.unit / rates.at(bar.limit).*bar.unit});
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return row.share / row.bar.least; });
  return rows;
}

std::string Columns(const Work& rate) {
  std::string text;
  for (const double value : {rate.elements, rate.bytes, rate.flops}) {
    text += Format("{:>8}", value > 0 ? Format("{:.2f}", value / 1e9) : "");
  }
  return text;
}

}  // namespace

void PrintTable(const Cases& cases, const Rates& rates, std::ostream& out) {
  constexpr std::string_view kRates = " Gelem/s    GB/s GFLOP/s  case\n";
  out << kRates;
  for (const auto& [name, each] : cases) {
    if (each.bars.empty()) out << Format("{}  {}\n", Columns(rates.at(name)), name);
  }
  const std::vector<Row> rows = WorstFirst(cases, rates);
  out << "\n     share  bar rule     " << kRates;
  for (const Row& row : rows) {
    out << Format("{} {:4.0f}% {:3.0f}% {:9}{}  {}\n", row.passes() ? "pass" : "MISS",
                  100 * row.share, 100 * row.bar.least, row.bar.rule, Columns(rates.at(row.name)),
                  row.name);
  }
  out << Format("\n{} of {} bars reached\n", std::ranges::count_if(rows, &Row::passes),
                rows.size());
}

void PrintJson(const Cases& cases, const Rates& rates, std::ostream& out) {
  nlohmann::ordered_json json = {{"target", Name(Require(ActiveIsa()))}};
  for (const auto& [name, rate] : rates) {
    json["per_second"][name] = {
        {"elements", rate.elements}, {"bytes", rate.bytes}, {"flops", rate.flops}};
  }
  for (const Row& row : WorstFirst(cases, rates)) {
    json["bars"].push_back({{"case", row.name},
                            {"rule", row.bar.rule},
                            {"limit", row.bar.limit},
                            {"share", row.share},
                            {"bar", row.bar.least},
                            {"passes", row.passes()}});
  }
  out << json.dump(1) << '\n';
}

}  // namespace lowbit::bench
