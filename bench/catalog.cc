// To add a variant, add a pattern to its operator. variant.h explains the words.
#include "catalog.h"

#include <algorithm>
#include <functional>
#include <string>

#include "require.h"

namespace lowbit::bench {
namespace {

struct Entry {
  std::string_view op;
  double memcpy_bar;
  std::string headline;  // its first word gives the type that sizes are counted in
  std::vector<std::string> patterns;
};

const std::string kWide = "float32|float16|bfloat16";
const std::string kMx = "float4_e2m1|float4_e1m2|float6_e2m3|float6_e3m2|float8_e4m3fn|float8_e5m2";
const std::string kNarrow = kMx + "|hifloat8|int8|int4";
const std::string kRagged = "ragged=4304|1000";
const std::string kUnaligned = "unaligned=1";

// Blocks that run across rows, down to a handful of columns.
const std::string kInnerAxis = "axis=1 row=64x4096|256x128|256x32|256x8|256x2";

// The factor sizes of Llama, Qwen and DeepSeek models.
const std::string kModelShapes =
    "row=32x48|32x64|56x64|64x64|64x80|64x112|64x128|86x128|96x128|108x128|112x128|128x128|128x144|"
    "128x148|128x224|144x192|160x160|168x176";

const std::string kUnscaledX = "weight_scale=none activation_scale=none";

const Entry kEntries[] = {
    {"cast",
     0.90,
     "x=float32 dst_type=float8_e4m3fn",
     {
         "x=" + kWide + " dst_type=" + kWide + "|" + kNarrow + "|float8_e8m0",
         "x=" + kNarrow + "|float8_e8m0 dst_type=" + kWide,
         "x=float8_e4m3fn|float4_e2m1 dst_type=float8_e5m2|float6_e2m3|int4",
         "round_mode=round|floor|ceil|trunc",
         "dst_type=float16|bfloat16|float4_e2m1|int8 round_mode=round|floor",
         "x=float32|bfloat16 dst_type=hifloat8 round_mode=hybrid",
         "dst_type=float8_e4m3fn|float16 saturate=true",
         kRagged,
         kUnaligned,
         "x=bfloat16 dst_type=float4_e2m1 " + kUnaligned,
     }},
    {"dynamic_mx_quant",
     0.75,
     "x=bfloat16 dst_type=float4_e2m1",
     {
         "x=" + kWide + " dst_type=" + kMx,
         "blocksize=64|96|128|1024",
         "dst_type=float4_e2m1|float6_e2m3 round_mode=round|floor",
         "x=" + kWide + " dst_type=float8_e4m3fn scale_alg=round_up",
         "x=" + kWide + " scale_alg=adjustable dst_type_max=7",
         "dst_type=float4_e2m1|float8_e4m3fn " + kInnerAxis,
         "x=float32|float16 axis=1 row=64x4096",
         "row=32|96",
         kRagged,
         kUnaligned,
         "x=float32 dst_type=float8_e4m3fn " + kRagged,
         "axis=1 row=64x4096 " + kRagged,
     }},
    {"anti_mx_quant",
     0.90,
     "x=float4_e2m1 mxscale=float8_e8m0 dst_type=float32",
     {
         "x=" + kMx + " dst_type=" + kWide,
         "blocksize=64|96|1024",
         "dst_type=float32|bfloat16 " + kInnerAxis,
         "row=32|96",
         kRagged,
         kUnaligned,
         "x=float8_e4m3fn dst_type=bfloat16 " + kRagged,
     }},
    {"anti_quantize",
     0.90,
     "src=int8 scale=bfloat16 offset=scale policy=per_group group_size=128",
     {
         "src=" + kNarrow + " scale=" + kWide,
         "src=int8|int4 policy=per_tensor|per_channel|per_token",
         "src=int8|int4 group_size=16|32|48|64|256",
         "k_dim=0 group_size=32|128",
         "offset=none",
         "src=float4_e2m1 scale=float8_e8m0 offset=none group_size=32 dst_type=bfloat16|float16",
         "scale=float32 dst_type=float16 saturate=true",
         kRagged,
         kUnaligned,
         "src=int4 policy=per_channel " + kRagged,
     }},
    {"dequant_swiglu_quant",
     0.70,
     "x=int32 weight_scale=float32 activation_scale=float32 quant_mode=dynamic",
     {
         "x=float16|bfloat16 " + kUnscaledX + " quant_mode=dynamic|static",
         "dst_type=float8_e4m3fn|float8_e5m2|float4_e2m1|float4_e1m2",
         "dst_type=hifloat8 round_mode=round",
         "dst_type=float4_e2m1 round_mode=round|floor|ceil|trunc",
         "swiglu_mode=interleaved|clamped|clamped_gate",
         "x=bfloat16 " + kUnscaledX + " swiglu_mode=interleaved",
         "activate_left=true",
         "bias=int32|" + kWide,
         "quant_scale=" + kWide,
         "quant_mode=static quant_scale=float32 quant_offset=none|float32",
         "group_index=int64 groups=8|64 quant_scale=float32 bias=none|int32",
         "activate_dim=1 row=8x4096",
         "row=256|28672",
         kRagged,
         kUnaligned,
     }},
    {"flat_quant",
     0,
     "x=float16 kronecker_p1=x kronecker_p2=x row=64x64",
     {
         "x=float16|bfloat16 " + kModelShapes,
         "x=float16|bfloat16 dst_dtype=float4_e2m1 row=64x64|112x128",
         "x=float16|bfloat16 dst_dtype=float4_e2m1 kronecker_p2=none row=32x128",
         "dst_dtype=float4_e2m1 dst_type_max=7",
         "dst_dtype=int32 clip_ratio=0.9",
         "group_list=int64 group_list_type=sizes groups=8",
         kUnaligned,
     }},
    {"hans_encode",
     0.60,
     "input_tensor=bfloat16 statistic=true",
     {
         "input_tensor=" + kWide,
         "input_tensor=" + kWide + " reshuff=true",
         "statistic=false pdf=int32",
         "max_cores=1|56",
         kUnaligned,
     }},
    {"hans_decode",
     0.90,
     "dtype=bfloat16",
     {
         "dtype=" + kWide,
         "dtype=" + kWide + " reshuff=true",
         kUnaligned,
     }},
};

const Entry& EntryOf(const internal::Operator& op) {
  const Entry* entry = std::ranges::find(kEntries, op.key, &Entry::op);
  if (entry != std::end(kEntries)) return *entry;
  throw std::runtime_error(internal::Format("bench/catalog.cc has no entry for {}", op.key));
}

void Append(const internal::Operator& op, std::string_view pattern, std::vector<Variant>& list) {
  const Words headline = Expand(EntryOf(op).headline).front();
  for (Words& changes : Expand(pattern)) list.emplace_back(op, headline, std::move(changes));
}

}  // namespace

std::vector<Variant> AllVariants() {
  std::vector<Variant> variants;
  for (const internal::Operator& op : internal::AllOperators()) {
    Append(op, "", variants);
    for (const std::string& pattern : EntryOf(op).patterns) Append(op, pattern, variants);
  }
  std::erase_if(variants, std::mem_fn(&Variant::RepeatsHeadline));
  return variants;
}

std::vector<Variant> ParseVariants(std::string_view text) {
  const std::string_view key = text.substr(0, text.find(' '));
  std::vector<Variant> variants;
  Append(*Require(internal::FindOperator(key)), text.substr(key.size()), variants);
  return variants;
}

double MemcpyBar(const internal::Operator& op) { return EntryOf(op).memcpy_bar; }

}  // namespace lowbit::bench
