#include "oracle/random_calls.h"

#include <cstring>

#include "core/mx.h"
#include "support/formats.h"

namespace lowbit::testing {
namespace {

using enum DType;
using internal::kWideTypes;
using oracle::GenerateOptions;
using oracle::Values;

GenerateOptions Hostile(Random& random) {
  return {.seed = random.Seed(), .non_finite = random.OneIn(3)};
}

// Mostly ordinary values, since a product of hostile ones is rarely finite.
GenerateOptions Mostly(Values values, float magnitude, Random& random) {
  return random.OneIn(8) ? Hostile(random) : GenerateOptions{random.Seed(), values, magnitude};
}

Shape Matrix(Random& random) { return {random.Between(1, 70), 4 * random.Between(1, 25)}; }

TestCall RandomCast(Random& random) {
  static const std::vector<CastAttributes> casts = AllCasts();
  const CastAttributes cast = random.Pick(casts);
  TestCall call("cast");
  call.Input("x", {random.Pick(internal::kFormats), Matrix(random)}, Hostile(random));
  call.Set("dst_type", *cast.dst_type).Set("round_mode", *cast.round_mode);
  call.Set("saturate", *cast.saturate);
  return call;
}

TestCall RandomMx(Random& random, bool inverse) {
  const Shape shape{random.Between(1, 2), random.Between(1, 70), 4 * random.Between(1, 20)};
  const DynamicMxQuantAttributes blocks{.axis = random.Between(-2, 2),
                                        .dst_type = random.Pick(internal::kMxElementTypes),
                                        .blocksize = random.Pick({32, 32, 64})};
  TestCall call(inverse ? "anti_mx_quant" : "dynamic_mx_quant");
  call.Set("axis", blocks.axis).Set("blocksize", blocks.blocksize);
  call.Set("dst_type", inverse ? random.Pick(kWideTypes) : blocks.dst_type);
  call.Input("x", {inverse ? blocks.dst_type : random.Pick(kWideTypes), shape}, Hostile(random));
  if (inverse) {
    call.Input("mxscale", DynamicMxQuantSpecs({nullptr, 0, kFloat32, shape}, blocks)->mxscale,
               Hostile(random));
  } else if (BitWidth(blocks.dst_type) == 8) {
    call.Set("scale_alg", random.Between(0, 1));
  } else {
    call.Set("round_mode", random.Between(0, 2));
  }
  return call;
}

TestCall RandomAntiQuantize(Random& random) {
  const Shape shape = Matrix(random);
  const std::int64_t k_dim = random.Between(0, 1);
  const std::int64_t group_size = random.Pick({1, 7, 32, 128});
  Shape parameters = shape;
  parameters[k_dim] = internal::DivideUp(shape[k_dim], group_size);
  TestCall call("anti_quantize");
  call.Input("src", {random.Pick({kInt4, kInt8, kFloat6E2M3, kFloat8E5M2, kHiFloat8}), shape},
             Hostile(random));
  const bool e8m0 = random.OneIn(4);
  call.Input("scale", {e8m0 ? kFloat8E8M0 : random.Pick(kWideTypes), parameters}, Hostile(random));
  if (!e8m0 && random.OneIn(2)) call.Input("offset", {kFloat16, parameters}, Hostile(random));
  call.Set("policy", AntiQuantizePolicy::kPerGroup).Set("k_dim", k_dim);
  call.Set("group_size", group_size).Set("saturate", random.OneIn(2));
  return call;
}

// Returns the number of groups. The last row may belong to none.
std::int64_t AddGroups(std::int64_t rows, bool with_ids, Random& random, TestCall& call) {
  const std::int64_t groups = random.Between(1, 4);
  std::vector<std::int64_t> entries;
  for (std::int64_t group = 0; group < groups; ++group) {
    if (with_ids) entries.push_back(random.Between(0, groups - 1));
    entries.push_back(random.Between(group == 0 ? 1 : 0, rows));
    rows -= entries.back();
  }
  call.Input("group_index", Int64s(entries, with_ids ? Shape{groups, 2} : Shape{groups}));
  return groups;
}

TestCall RandomSwiglu(Random& random, bool plain) {
  const std::int64_t rows = 2 * random.Between(1, 5);
  const std::int64_t width = 4 * random.Length(80);
  const bool inner_axis = !plain && random.OneIn(5);
  TestCall call("dequant_swiglu_quant");
  const std::int64_t groups =
      !inner_axis && random.OneIn(2) ? AddGroups(rows, !plain && random.OneIn(2), random, call) : 1;
  const auto maybe = [&](const char* name, const TensorSpec& spec, Values values, float magnitude) {
    if (random.OneIn(2)) call.Input(name, spec, Mostly(values, magnitude, random));
  };
  if (random.OneIn(2)) {
    call.Input("x", {kInt32, {rows, width}}, Mostly(Values::kActivations, 3000, random));
    call.Input("weight_scale", {kFloat32, {groups, width}},
               Mostly(Values::kScales, random.Pick({1e-3F, 1e-3F, 1e-2F, 1e-23F}), random));
    maybe("activation_scale", {kFloat32, {rows}}, Values::kScales, 1);
    maybe("bias", {plain || random.OneIn(2) ? random.Pick(kWideTypes) : kInt32, {groups, width}},
          Values::kWeights, 2);
  } else {
    call.Input("x", {random.Pick({kFloat16, kBFloat16}), {rows, width}},
               Mostly(Values::kActivations, 2, random));
  }
  const Shape by_column{groups, inner_axis ? width : width / 2};
  maybe("quant_scale", {random.Pick(kWideTypes), by_column}, Values::kScales, 0.25);
  maybe("quant_offset", {random.Pick(kWideTypes), by_column}, Values::kWeights, 1);
  const DType dtype =
      random.Pick({kInt8, kHiFloat8, kFloat8E5M2, kFloat8E4M3FN, kFloat4E2M1, kFloat4E1M2});
  call.Set("dst_type", dtype).Set("round_mode", DefaultRoundMode(dtype));
  if (BitWidth(dtype) == 4) call.Set("round_mode", random.Between(0, 4));
  call.Set("activate_dim", std::int64_t{inner_axis ? 0 : 1}).Set("activate_left", random.OneIn(2));
  call.Set("quant_mode", random.Between(0, 1)).Set("swiglu_mode", random.Between(0, 3));
  return call;
}

TestCall RandomFlatQuant(Random& random, bool plain) {
  const std::int64_t k = random.Between(1, 3);
  const std::int64_t m = random.OneIn(5) ? 1 : random.Length(36);
  const std::int64_t n = random.Length(48, random.Pick({2, 8}));
  const DType dtype = random.Pick({kFloat16, kBFloat16});
  const bool float4 = random.OneIn(2);
  TestCall call("flat_quant");
  const float tiny = dtype == kFloat16 ? 1e-6F : 2e-38F;
  call.Input("x", {dtype, {k, m, n}},
             Mostly(Values::kActivations, random.Pick({1.0F, 1.0F, 1.0F, 1e3F, tiny}), random));
  call.Input("kronecker_p1", {dtype, {m, m}}, Mostly(Values::kWeights, 0.25, random));
  if (!float4 || !random.OneIn(4)) {
    call.Input("kronecker_p2", {dtype, {n, n}}, Mostly(Values::kWeights, 0.25, random));
  }
  if (float4) {
    call.Set("dst_dtype", kFloat4E2M1);
    call.Set("dst_type_max", plain ? random.Pick({0., 6.}) : random.Pick({0., 6., 7., 9.5}));
    return call;
  }
  call.Set("dst_dtype", n % 8 == 0 && random.OneIn(2) ? kInt32 : kInt4);
  call.Set("clip_ratio", random.Pick({1., 0.9, 0.37}));
  if (random.OneIn(4)) call.Input("group_list", Int64s({random.Between(1, k)}, {1}));
  return call;
}

TestCall RandomHansEncode(Random& random, DType dtype) {
  const std::int64_t count =
      64 * (random.OneIn(16) ? random.Between(1024, 1600) : random.Length(150));
  const bool reshuff = random.OneIn(2);
  TestCall call("hans_encode");
  call.Input("input_tensor", {dtype, {count}}, Mostly(Values::kWeights, 0.02, random));
  call.Input("pdf", {kInt32, {256}}, {random.Seed(), Values::kScales, 1000});
  call.Set("statistic", !random.OneIn(4)).Set("reshuff", reshuff);
  if (!reshuff && random.OneIn(2)) call.Set("fixed_bytes", random.Between(512, count + 9000));
  return call;
}

}  // namespace

Tensor Int64s(const std::vector<std::int64_t>& values, const Shape& shape) {
  Tensor tensor = *Tensor::Allocate({kInt64, shape});
  std::memcpy(tensor.data(), values.data(), tensor.byte_size());
  return tensor;
}

TestCall DecodingOf(const TestCall& encode, DType dtype) {
  Outputs stream = RunOn(Isa::kReference, encode);
  TestCall call("hans_decode");
  call.Input("pdf", std::move(stream[0])).Input("mantissa", std::move(stream[1]));
  call.Input("fixed", std::move(stream[2])).Input("var", std::move(stream[3]));
  call.Set("dtype", dtype).Set("reshuff", encode.named().attributes.at("reshuff"));
  return call;
}

TestCall RandomCall(std::string_view op, Random& random, bool plain) {
  if (op == "cast") return RandomCast(random);
  if (op.ends_with("mx_quant")) return RandomMx(random, op == "anti_mx_quant");
  if (op == "anti_quantize") return RandomAntiQuantize(random);
  if (op == "dequant_swiglu_quant") return RandomSwiglu(random, plain);
  if (op == "flat_quant") return RandomFlatQuant(random, plain);
  const DType dtype = random.Pick(kWideTypes);
  TestCall encode = RandomHansEncode(random, dtype);
  return op == "hans_encode" ? std::move(encode) : DecodingOf(encode, dtype);
}

}  // namespace lowbit::testing
