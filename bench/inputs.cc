#include "inputs.h"

#include <algorithm>
#include <cstring>

#include "core/buffer.h"
#include "lowbit/dynamic_mx_quant.h"
#include "lowbit/hans.h"
#include "require.h"

namespace lowbit::bench {
namespace {

using oracle::Values;

constexpr float kWeightDeviation = 0.02F;

Shape MxScaleShape(const Variant& variant, const Shape& x) {
  const DynamicMxQuantAttributes attributes = {.axis = variant.Number("axis", -1),
                                               .dst_type = variant.Type("x"),
                                               .blocksize = variant.Number("blocksize", 32)};
  return Require(DynamicMxQuantSpecs({nullptr, 0, DType::kFloat32, x}, attributes)).mxscale.shape;
}

Shape AntiQuantizeScaleShape(const Variant& variant, Shape src) {
  const std::string_view policy = variant.Text("policy");
  if (policy != "per_group") {
    return {policy == "per_token" ? src[0] : 1, policy == "per_channel" ? src[1] : 1};
  }
  std::int64_t& length = src[variant.Number("k_dim", 1) == 0 ? 0 : 1];
  length = internal::DivideUp(length, std::max<std::int64_t>(variant.Number("group_size", 1), 1));
  return src;
}

Shape ShapeOf(std::string_view input, const Variant& variant, const Shape& x) {
  const std::int64_t groups = variant.Number("groups", 1);
  const auto by_column = [&](std::int64_t columns) {
    return variant.Has("group_index") ? Shape{groups, columns} : Shape{columns};
  };
  if (input == "mxscale") return MxScaleShape(variant, x);
  if (input == "scale" || input == "offset") return AntiQuantizeScaleShape(variant, x);
  if (input == "weight_scale" || input == "bias") return by_column(x.back());
  if (input == "activation_scale") return {x.num_elements() / x.back()};
  if (input == "quant_scale" || input == "quant_offset") {
    return by_column(variant.Has("activate_dim") ? x.back() : x.back() / 2);
  }
  if (input == "group_index" || input == "group_list") return {groups};
  if (input == "kronecker_p1") return {x[1], x[1]};
  if (input == "kronecker_p2") return {x.back(), x.back()};
  if (input == "pdf") return {HansPdf().size()};
  return x;
}

// Shares the rows out evenly.
void FillGroupSizes(const MutableTensorView& sizes, std::int64_t rows) {
  const std::int64_t groups = sizes.num_elements();
  const int width = BitWidth(sizes.dtype()) / 8;
  for (std::int64_t i = 0; i < groups; ++i) {
    const std::int64_t size = rows * (i + 1) / groups - rows * i / groups;
    std::memcpy(sizes.data() + i * width, &size, width);  // little-endian, as all tensors are
  }
}

// The magnitudes are chosen so that the products come out near 1.
void FillValues(std::string_view input, const MutableTensorView& tensor) {
  const DType type = tensor.dtype();
  if (input.ends_with("scale") || type == DType::kFloat8E8M0) {
    Fill(tensor, Values::kScales, 0.03F);
  } else if (BitWidth(type) <= 8) {  // quantized values fill their type's range
    Fill(tensor, Values::kWeights, std::min(LargestValue(type) / 3, 128.0F));
  } else if (input == "input_tensor") {
    Fill(tensor, Values::kWeights, kWeightDeviation);
  } else if (input.starts_with("kronecker")) {
    Fill(tensor, Values::kWeights, 0.1F);
  } else {
    Fill(tensor, input == "x" ? Values::kActivations : Values::kWeights,
         type == DType::kInt32 ? 1000 : 1);
  }
}

// HansDecode reads what HansEncode wrote.
internal::NamedTensors EncodeWeights(const Variant& variant, const Shape& shape, Arena& arena) {
  const MutableTensorView weights = arena.Take({variant.SourceType(), shape});
  FillValues("input_tensor", weights);
  const HansEncodeAttributes attributes = {.statistic = true,
                                           .reshuff = variant.Text("reshuff") == "true"};
  const auto specs = Require(HansEncodeSpecs({weights}, attributes));
  const HansEncodeOutputs<MutableTensorView> out = {arena.Take(specs.pdf),
                                                    arena.Take(specs.mantissa),
                                                    arena.Take(specs.fixed), arena.Take(specs.var)};
  Require(HansEncodeInto({weights}, attributes, out));
  return {{"mantissa", out.mantissa}, {"fixed", out.fixed}, {"var", out.var}, {"pdf", out.pdf}};
}

}  // namespace

internal::NamedCall MakeCall(const Variant& variant, std::int64_t rows, Arena& arena) {
  const Shape shape = variant.ShapeWith(rows);
  internal::NamedCall call = {.attributes = variant.Attributes()};
  if (variant.op().key == "hans_decode") {
    call.inputs = EncodeWeights(variant, shape, arena);
    return call;
  }
  for (const std::string_view input : variant.op().inputs) {
    if (!variant.Has(input)) continue;
    const TensorSpec spec = {variant.Type(input), ShapeOf(input, variant, shape)};
    Require(internal::CheckSpec(input, spec));
    const MutableTensorView tensor = arena.Take(spec);
    if (input.starts_with("group_")) {
      FillGroupSizes(tensor, rows);
    } else if (input == "pdf") {
      const HansPdf pdf = Require(HansHistogram(call.inputs.at("input_tensor")));
      std::memcpy(tensor.data(), pdf.data(), std::min(sizeof(pdf), tensor.byte_size()));
    } else {
      FillValues(input, tensor);
    }
    call.inputs.emplace(input, tensor);
  }
  return call;
}

}  // namespace lowbit::bench
