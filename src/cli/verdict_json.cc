#include "cli/verdict_json.h"

namespace lowbit::cli {
namespace {

Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json{std::string(text)}; }

Json CodedAsJson(const oracle::Coded& coded) {
  return {Json::Object{{"code", {std::int64_t{coded.code}}}, {"value", {coded.value}}}};
}

Json InputAsJson(const oracle::InputValue& input) {
  return {Json::Object{{"name", TextOrNull(input.name)},
                       {"index", ArrayOf(input.index)},
                       {"value", {input.value}},
                       {"role", TextOrNull(input.role)}}};
}

Json MismatchAsJson(const oracle::Mismatch& mismatch) {
  return {Json::Object{{"index", ArrayOf(mismatch.index)},
                       {"got", CodedAsJson(mismatch.got)},
                       {"low", CodedAsJson(mismatch.low)},
                       {"high", CodedAsJson(mismatch.high)},
                       {"inputs", ArrayOf(mismatch.inputs, InputAsJson)}}};
}

Json OutputAsJson(const oracle::OutputVerdict& output) {
  return {Json::Object{{"name", TextOrNull(output.name)},
                       {"dtype", TextOrNull(Name(output.spec.dtype))},
                       {"shape", ArrayOf(output.spec.shape)},
                       {"left_out", {output.left_out}},
                       {"matched", {output.matched}},
                       {"mismatched", {output.mismatched}},
                       {"undefined", {output.undefined}},
                       {"not_judged", {output.not_judged}},
                       {"misfit", TextOrNull(output.misfit)},
                       {"pattern", TextOrNull(output.pattern)},
                       {"first_mismatches", ArrayOf(output.first_mismatches, MismatchAsJson)}}};
}

Json CauseAsJson(const oracle::Cause& cause) {
  return {Json::Object{{"mistake", TextOrNull(Name(cause.mistake))},
                       {"description", {cause.description}}}};
}

}  // namespace

Json VerdictAsJson(const std::string& case_name, const oracle::Verdict& verdict) {
  return {Json::Object{{"case", TextOrNull(case_name)},
                       {"op", TextOrNull(verdict.op)},
                       {"outcome", TextOrNull(Name(verdict.outcome))},
                       {"refusal", TextOrNull(verdict.refusal.message())},
                       {"outputs", ArrayOf(verdict.outputs, OutputAsJson)},
                       {"causes", ArrayOf(verdict.causes, CauseAsJson)}}};
}

}  // namespace lowbit::cli
