// More than 2^32 elements and 2^32 bytes through each operator. It takes 13 GB: ./run large.
#include <sys/mman.h>

#include <cstring>
#include <deque>
#include <thread>

#include "embedding/samples.h"
#include "lowbit/lowbit.h"

namespace lowbit::testing {
namespace {

Context OnAllCores() {
  static ThreadPool pool(static_cast<int>(std::thread::hardware_concurrency()));
  return {&pool};
}

// A tensor of zeros whose pages take no memory until they are written.
class Mapping {
 public:
  explicit Mapping(const TensorSpec& spec) {
    void* data = mmap(nullptr, spec.byte_size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
    madvise(data, spec.byte_size(), MADV_HUGEPAGE);
    view = {data, spec.byte_size(), spec.dtype, spec.shape};
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(view.data(), view.byte_size()); }

  std::uint8_t* Last(std::size_t bytes) const { return view.data() + view.byte_size() - bytes; }

  MutableTensorView view;
};

// How often a job must be stacked for its last copy to lie past 2^32 elements.
std::int64_t CopiesOf(const Job& job) {
  return (std::int64_t{1} << 32) / job.outputs()[0].num_elements() + 2;
}

TensorSpec Stacked(TensorSpec spec, std::int64_t copies) {
  spec.shape[0] *= copies;
  return spec;
}

using LastRows = ::testing::TestWithParam<Sample>;

TEST_P(LastRows, EqualThoseComputedAlone) {
  const Job alone(GetParam());
  ASSERT_TRUE(alone.Run({}).ok());
  const std::int64_t copies = CopiesOf(alone);

  std::deque<Mapping> inputs;
  internal::NamedCall call = alone.call();
  for (const std::string& name : InputsWithRows(GetParam())) {
    TensorView& view = call.inputs[name];
    const Mapping& input = inputs.emplace_back(Stacked(view.spec(), copies));
    std::memcpy(input.Last(view.byte_size()), view.data(), view.byte_size());
    view = input.view;
  }
  std::deque<Mapping> outputs;
  std::vector<MutableTensorView> views;
  for (const MutableTensorView& view : alone.outputs()) {
    views.push_back(outputs.emplace_back(Stacked(view.spec(), copies)).view);
  }

  const Status status = alone.op().run_into(call, views, OnAllCores());
  ASSERT_TRUE(status.ok()) << status.message();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const MutableTensorView& wanted = alone.outputs()[i];
    EXPECT_EQ(std::memcmp(outputs[i].Last(wanted.byte_size()), wanted.data(), wanted.byte_size()),
              0)
        << alone.op().outputs[i];
  }
}

std::vector<Sample> SamplesWithRows() {
  std::vector<Sample> samples(AllSamples().begin(), AllSamples().end());
  std::erase_if(samples, std::mem_fn(&Sample::is_hans));
  return samples;
}

INSTANTIATE_TEST_SUITE_P(, LastRows, ::testing::ValuesIn(SamplesWithRows()),
                         [](const auto& each) { return std::string(each.param.name); });

// The input is a pattern, repeated, so that it need not be kept beside the output.
void ExpectHansRoundTrip(const TensorSpec& spec) {
  const Tensor pattern =
      *oracle::Generate({spec.dtype, {1000003}}, {.values = oracle::Values::kWeights});
  const auto for_each_copy = [&](const MutableTensorView& tensor, const auto& visit) {
    for (std::size_t at = 0; at < tensor.byte_size(); at += pattern.byte_size()) {
      visit(tensor.data() + at, std::min(pattern.byte_size(), tensor.byte_size() - at));
    }
  };
  const Result<HansCompressed> compressed = [&] {
    const Mapping x(spec);
    for_each_copy(x.view, [&](void* copy, auto size) { std::memcpy(copy, pattern.data(), size); });
    return HansCompress(x.view, OnAllCores());
  }();
  EXPECT_LT(compressed->byte_size(), spec.byte_size());
  Tensor back = *HansDecompress(*compressed, OnAllCores());
  ASSERT_TRUE(back.spec() == spec);
  std::int64_t wrong = 0;
  for_each_copy(
      back, [&](void* copy, auto size) { wrong += std::memcmp(copy, pattern.data(), size) != 0; });
  EXPECT_EQ(wrong, 0);
}

TEST(LargeHans, TakesItsMostElements) {
  ExpectHansRoundTrip({DType::kBFloat16, {kHansMaxElements}});
}

TEST(LargeHans, TakesAMantissaOfMoreThan4GB) {
  ExpectHansRoundTrip({DType::kFloat32, {1376, 1 << 20}});
}

}  // namespace
}  // namespace lowbit::testing
