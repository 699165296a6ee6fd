// Verdicts, case files and generated inputs.
#include "cli/case.h"
#include "lowbit/generate.h"
#include "python/bindings.h"

namespace lowbit::python {
namespace {

using internal::Operator;

// Builds the records of lowbit/_verdict.py, whose fields are in the order of lowbit/verdict.h.
class Records {
 public:
  nb::object Of(const oracle::Verdict& verdict) const {
    return module_.attr("Verdict")(verdict.op, Name(verdict.outcome), OfEach(verdict.outputs),
                                   OfEach(verdict.causes), verdict.ToString());
  }

 private:
  nb::object Of(const oracle::OutputVerdict& output) const {
    return module_.attr("OutputVerdict")(
        output.name, Name(output.spec.dtype), ToTuple(output.spec.shape), output.left_out,
        output.matched, output.mismatched, output.undefined, output.not_judged, output.misfit,
        OfEach(output.first_mismatches), output.pattern);
  }
  nb::object Of(const oracle::Mismatch& mismatch) const {
    return module_.attr("Mismatch")(ToTuple(mismatch.index), Of(mismatch.got), Of(mismatch.low),
                                    Of(mismatch.high), OfEach(mismatch.inputs));
  }
  nb::object Of(const oracle::InputValue& input) const {
    return module_.attr("InputValue")(input.name, ToTuple(input.index), input.value, input.role);
  }
  nb::object Of(const oracle::Coded& coded) const {
    return module_.attr("Coded")(coded.code, coded.value);
  }
  nb::object Of(const oracle::Cause& cause) const {
    return module_.attr("Cause")(Name(cause.mistake), cause.description);
  }

  template <class T>
  nb::tuple OfEach(const std::vector<T>& items) const {
    nb::list records;
    for (const T& item : items) records.append(Of(item));
    return nb::tuple(records);
  }

  nb::module_ module_ = nb::module_::import_("lowbit._verdict");
};

// A whole number that is not negative. None keeps the default.
template <class Unsigned>
void ReadCount(std::string_view name, nb::handle value, Unsigned& target) {
  if (value.is_none() || nb::try_cast(value, target)) return;
  throw nb::value_error(
      internal::Format("{} must be an integer from 0 to {}", name, ~Unsigned{0}).c_str());
}

nb::object Check(const Operator& op, const nb::dict& inputs, const nb::dict& attributes,
                 const nb::dict& outputs, nb::handle max_mismatches) {
  const internal::NamedCall call = ToCall(inputs, attributes);
  const internal::NamedTensors candidate = ToViews(outputs);
  oracle::CheckOptions options;
  ReadCount("max_mismatches", max_mismatches, options.max_mismatches);
  const oracle::Verdict verdict = WithoutGil([&] { return op.check(call, candidate, options); });
  RaiseIfFailed(verdict.refusal);
  return Records().Of(verdict);
}

void SaveCase(const Operator& op, const nb::dict& inputs, const nb::dict& attributes,
              const nb::dict& outputs, const nb::bytes& path) {
  const internal::NamedCall call = ToCall(inputs, attributes);
  const internal::NamedTensors candidate = ToViews(outputs);
  // The oracle can take an attribute from the outputs, so it accepts calls that cannot be run.
  if (!op.specs(call).ok()) RaiseIfFailed(op.check(call, candidate, {}).refusal);
  for (const auto& [name, view] : candidate) RaiseIfFailed(internal::CheckSpec(name, view.spec()));
  cli::Safetensors file = cli::StoreCall(op, call);
  RaiseIfFailed(cli::StoreOutputs(candidate, file));
  const std::string destination(path.c_str(), path.size());
  const Status written = WithoutGil([&] { return cli::WriteSafetensors(file, destination); });
  if (written.ok()) return;
  PyErr_Format(PyExc_OSError, "%s", written.message().c_str());
  nb::raise_python_error();
}

nb::object Generate(nb::handle dtype, const nb::tuple& shape, nb::handle allocate, nb::handle seed,
                    nb::handle values, nb::handle magnitude, nb::handle non_finite) {
  oracle::GenerateOptions options;
  ReadCount("seed", seed, options.seed);
  ReadOption("values", values, options.values);
  ReadOption("magnitude", magnitude, options.magnitude);
  ReadOption("non_finite", non_finite, options.non_finite);
  const NewArray output = Allocate(allocate, ToSpec("the tensor", dtype, shape));
  RaiseIfFailed(WithoutGil([&] { return oracle::GenerateInto(output.view, options); }));
  return output.array;
}

}  // namespace

void BindOracle(nb::module_& module, nb::class_<Operator>& operators) {
  using nb::arg;
  operators.def("check", &Check, arg(), arg(), arg(), arg().none()).def("save_case", &SaveCase);
  module.def("generate", &Generate, arg(), arg(), arg(), arg().none(), arg().none(), arg().none(),
             arg().none());
}

}  // namespace lowbit::python
