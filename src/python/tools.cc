// The library's calls that are not operators.
#include <cstring>

#include "lowbit/hans.h"
#include "lowbit/packing.h"
#include "python/bindings.h"
#include "python/workers.h"

namespace lowbit::python {
namespace {

nb::object PackCodes(nb::handle codes, nb::handle dtype) {
  const TensorView view = ToView("codes", codes);
  DType packed_type = {};
  ReadOption("dtype", dtype, packed_type);
  return Adopt(ValueOrRaise(WithoutGil([&] { return Pack(view, packed_type); })));
}

nb::object UnpackCodes(nb::handle packed) {
  const TensorView view = ToView("packed", packed);
  return Adopt(ValueOrRaise(WithoutGil([&] { return Unpack(view); })));
}

nb::object ToArray(const HansPdf& pdf, nb::handle allocate) {
  const NewArray table = Allocate(allocate, {DType::kInt32, {pdf.size()}});
  std::memcpy(table.view.data(), pdf.data(), sizeof(pdf));
  return table.array;
}

nb::object Histogram(nb::handle input, nb::handle allocate, nb::handle threads,
                     nb::handle reference) {
  const Workers workers(threads, reference);
  const TensorView view = ToView("input_tensor", input);
  return ToArray(ValueOrRaise(WithoutGil([&] { return HansHistogram(view, workers.context()); })),
                 allocate);
}

nb::tuple Compress(nb::handle input, nb::handle allocate, nb::handle threads,
                   nb::handle reference) {
  const Workers workers(threads, reference);
  const TensorView view = ToView("input_tensor", input);
  HansCompressed result =
      ValueOrRaise(WithoutGil([&] { return HansCompress(view, workers.context()); }));
  return nb::make_tuple(Name(result.spec.dtype), ToTuple(result.spec.shape),
                        ToArray(result.pdf, allocate), Adopt(std::move(result.mantissa)),
                        Adopt(std::move(result.fixed)), Adopt(std::move(result.var)));
}

// HansDecompress takes tensors that own their memory, so calling it would mean copying.
nb::object Decompress(nb::handle dtype, const nb::tuple& shape, const nb::dict& buffers,
                      nb::handle allocate, nb::handle threads, nb::handle reference) {
  const Workers workers(threads, reference);
  internal::NamedTensors views = ToViews(buffers);
  const HansDecodeInputs inputs = {views["mantissa"], views["fixed"], views["var"], views["pdf"]};
  const NewArray output = Allocate(allocate, ToSpec("the tensor", dtype, shape));
  RaiseIfFailed(WithoutGil(
      [&] { return HansDecodeInto(inputs, {.reshuff = true}, output.view, workers.context()); }));
  return output.array;
}

nb::tuple SizesToKeep(nb::handle fixed, nb::handle reshuff) {
  bool back_to_back = false;
  ReadOption("reshuff", reshuff, back_to_back);
  const HansSizes sizes = ValueOrRaise(HansSizesToKeep(ToView("fixed", fixed), back_to_back));
  return nb::make_tuple(sizes.fixed_bytes, sizes.var_bytes);
}

}  // namespace

void BindTools(nb::module_& module) {
  module.def("active_isa", [] { return Name(ValueOrRaise(ActiveIsa())); });
  module.def("pack", &PackCodes);
  module.def("unpack", &UnpackCodes);
  module.def("hans_histogram", &Histogram);
  module.def("hans_compress", &Compress);
  module.def("hans_decompress", &Decompress);
  module.def("hans_sizes_to_keep", &SizesToKeep);
}

}  // namespace lowbit::python
