#include <algorithm>
#include <array>
#include <cmath>

#include "cli/report/survey.h"
#include "core/message.h"

namespace lowbit::cli {
namespace {

using internal::Format;
using internal::Join;

std::string Line(const std::array<std::string, 9>& cells) {
  return Format("{:<19} {:<19} {:>5} {:>5} {:>6} {:>6} {:>6} {:>6} {:>6}\n", cells[0], cells[1],
                cells[2], cells[3], cells[4], cells[5], cells[6], cells[7], cells[8]);
}

std::string Quotient(double dividend, double divisor) {
  return dividend == 0 || divisor == 0 ? "-" : Format("{:.2f}", dividend / divisor);
}

std::string Decibels(double value) { return value == INFINITY ? "exact" : Format("{:.1f}", value); }

// Never rounds a part to all or to nothing.
std::string Share(std::int64_t part, std::int64_t whole) {
  if (part == 0 || part == whole) return part == 0 ? "0%" : "100%";
  const double percent = 100.0 * part / whole;
  return percent < 0.1 ? "<0.1%" : Format("{:.1f}%", std::min(percent, 99.9));
}

std::string RowLine(const Row& row, const std::string& error, const std::string& worst,
                    std::int64_t all_elements) {
  const Measures& total = row.total;
  const bool measured = total.elements > 0;
  return Line({row.name, row.format, Quotient(8.0 * total.stored_bytes, total.values),
               Quotient(total.source_bytes, total.stored_bytes), measured ? error : "-",
               measured ? worst : "-", Quotient(total.elements / 1e9, total.encode_seconds),
               Quotient(total.elements / 1e9, total.decode_seconds),
               Share(total.elements, all_elements)});
}

std::string Contents(const Survey& survey) {
  const auto describe = [](const auto& each) { return Format("{} {}", each.second, each.first); };
  return Format("Tensors: {}, with {} elements; {} of other types skipped\n",
                Join(survey.per_type, describe), survey.floats.elements, survey.other_tensors);
}

std::string Notes(const Survey& survey) {
  std::string notes =
      "Speeds are billions of elements a second, on warm buffers; AntiMxQuant decodes MX.\n";
  std::int64_t weights = survey.floats.elements;
  for (const auto& [cause, count] : survey.not_weights) {
    notes += Format("Left out of the lossy rows, {}: {} tensor{}, {} of the elements.\n", cause,
                    count.tensors, count.tensors == 1 ? "" : "s",
                    Share(count.elements, survey.floats.elements));
    weights -= count.elements;
  }
  for (const Row& row : survey.lossy) {
    if (row.total.elements == weights) continue;
    notes += Format("Left out of {} {}: {} elements, in tensors {}that overflow it.\n", row.name,
                    row.format, weights - row.total.elements,
                    row.trial == TryFlatQuant ? "whose rows have no factors up to 256, or " : "");
  }
  const Measures& hans = survey.hans.total;
  if (hans.elements > 0) {
    notes += hans.noise == 0 ? "HANS round trip verified: every byte came back.\n"
                             : "HANS round trip FAILED: the bytes differ.\n";
  }
  if (hans.elements < survey.floats.elements) {
    notes += Format("Left out of HANS: {} elements past a tensor's last multiple of 64.\n",
                    survey.floats.elements - hans.elements);
  }
  return notes;
}

}  // namespace

std::string Table(const Survey& survey) {
  std::string text = Contents(survey) + "\n";
  text += Line(
      {"operator", "format", "bits", "ratio", "SNR dB", "worst", "encode", "decode", "covers"});
  for (const Row& row : survey.lossy) {
    text += RowLine(row, Decibels(row.total.signal_to_noise_db()), Decibels(row.worst_db),
                    survey.floats.elements);
  }
  const std::string round_trip = survey.hans.total.noise == 0 ? "exact" : "WRONG";
  text += RowLine(survey.hans, round_trip, round_trip, survey.floats.elements);
  return text + "\n" + Notes(survey);
}

}  // namespace lowbit::cli
