// The bytes that are promised to be the same on every CPU and with every compiler.
#include <map>
#include <set>

#include "embedding/samples.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace {

using Digests = std::map<std::string_view, std::uint64_t>;

const Digests kOfTheReference = {
    {"cast_to_float16", 0xF2CAA6879E0FE14A},
    {"cast_to_hifloat8", 0xF61D62AAA7FC3975},
    {"cast_to_int4", 0x2E9526A693A62C5D},
    {"cast_from_float8", 0x378F6A5D29C455B0},
    {"mx_rows", 0x5455DC992C96F195},
    {"mx_rows_adjustable", 0x61BDC8AF3157D920},
    {"mx_columns", 0xF61247D280147706},
    {"mx_few_columns", 0x495D123624A35ED6},
    {"anti_mx_rows", 0x8B9C196766B74314},
    {"anti_mx_columns", 0xCBC48B23193E67BF},
    {"anti_quantize_groups", 0xFB48EB5D2AA869FF},
    {"anti_quantize_channels", 0x871A615337B04F04},
    {"swiglu_dynamic", 0x8BC63C059B9391A3},
    {"swiglu_static", 0xFBEFECE759075F3E},
    {"flat_int4", 0xF6BAC1F61E15965D},
    {"flat_float4", 0x685BE0C6017F783C},
    {"hans_encode", 0x42655E239F913BB9},
    {"hans_decode", 0xB20309782A110261},
};

// DequantSwigluQuant's kernels need not equal the reference, but they equal each other.
const Digests kOfTheKernels = {
    {"swiglu_dynamic", 0x7D39DDC7CF2CCB74},
    {"swiglu_static", 0xFBEFECE759075F3E},
};

LOWBIT_PATH_SUITE(Digest);

TEST_P(Digest, IsTheRecordedOne) {
  const bool kernels = GetParam() != Isa::kReference;
  for (const Sample& sample : AllSamples()) {
    const Job job(sample);
    if (kernels && job.op().key == "flat_quant") continue;  // its sums' order is the target's
    const bool own = kernels && job.op().key == "dequant_swiglu_quant";
    const std::uint64_t digest = job.DigestOn(context());
    EXPECT_EQ(digest, (own ? kOfTheKernels : kOfTheReference).at(sample.name))
        << internal::Format("{{\"{}\", 0x{:016X}}},", sample.name, digest);
  }
}

TEST(Samples, CoverEveryOperator) {
  std::set<std::string> keys;
  for (const Sample& sample : AllSamples()) keys.insert(sample.make(kSampleRows).op());
  for (const auto& op : internal::AllOperators()) EXPECT_THAT(keys, ::testing::Contains(op.key));
}

}  // namespace
}  // namespace lowbit::testing
