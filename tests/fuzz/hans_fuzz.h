// The bodies of HANS's two fuzz targets. Each returns the promise that was broken, or nothing.
#ifndef LOWBIT_TESTS_FUZZ_HANS_FUZZ_H_
#define LOWBIT_TESTS_FUZZ_HANS_FUZZ_H_

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/checks.h"
#include "core/elements.h"
#include "lowbit/hans.h"
#include "support/hans_sample.h"
#include "support/paths.h"

namespace lowbit::testing {
namespace hans_fuzz {

// Buffers of exactly their size, so that a sanitizer sees any access past them.
using Bytes = std::vector<std::uint8_t>;

// The fuzzer's input as a series of choices, which are all 0 once it is used up.
class Choices {
 public:
  explicit Choices(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

  std::int64_t Below(std::int64_t limit) {
    std::int64_t value = 0;
    for (std::int64_t reach = 1; reach < limit && !rest_.empty(); reach *= 256) {
      value += reach * rest_.front();
      rest_ = rest_.subspan(1);
    }
    return value % limit;
  }
  bool Flag() { return Below(2) == 1; }
  std::int32_t Word() { return static_cast<std::int32_t>(Below(std::int64_t{1} << 32)); }

  std::span<const std::uint8_t> rest() const { return rest_; }

 private:
  std::span<const std::uint8_t> rest_;
};

// Mostly a few tiles, since a second core takes 1024 groups.
inline HansSample ChooseSample(Choices& choices) {
  const DType dtype = internal::kWideTypes[choices.Below(3)];
  const std::int64_t groups = 1 + choices.Below(choices.Below(8) == 7 ? 2100 : 330);
  const int widest = 1 + choices.Below(8);
  const int narrowest = 1 + choices.Below(widest);
  Random random(choices.Below(256));
  return MakeHansSample(random, dtype, groups, narrowest, widest);
}

inline Bytes FirstBytes(const Tensor& tensor, std::size_t size) {
  return {tensor.data(), tensor.data() + size};
}
inline Bytes AllBytes(const Tensor& tensor) { return FirstBytes(tensor, tensor.byte_size()); }

struct Stream {
  HansDecodeAttributes attributes = {};
  HansPdf pdf = {};
  Bytes mantissa = {};
  Bytes fixed = {};
  Bytes var = {};

  bool operator==(const Stream& other) const {
    return pdf == other.pdf && mantissa == other.mantissa && fixed == other.fixed &&
           var == other.var;
  }

  Result<Bytes> Decode(const Context& context) const {
    const Result<Tensor> output = HansDecode({mantissa, fixed, var, pdf}, attributes, context);
    if (!output.ok()) return output.status();
    return AllBytes(*output);
  }
};

// Only the bytes worth keeping.
inline Result<Stream> Encode(const HansSample& sample, const HansEncodeAttributes& attributes,
                             const Context& context) {
  const Result<HansEncoded> encoded = HansEncode({sample.x, sample.pdf}, attributes, context);
  if (!encoded.ok()) return encoded.status();
  return Stream{{sample.x.dtype(), attributes.reshuff},
                internal::ReadAs<HansPdf>(encoded->pdf.data(), 0),
                AllBytes(encoded->mantissa),
                FirstBytes(encoded->fixed, encoded->keep.fixed_bytes),
                FirstBytes(encoded->var, encoded->keep.var_bytes)};
}

// Whether call(context) gives `expected`, or its very refusal, on every vector path.
template <class T, class Call>
std::string FaultInKernels(const Result<T>& expected, const Call& call) {
  class Eager final : public Executor {
    int NumWorkers() const override { return 3; }
    std::int64_t MinTaskSize() const override { return 1; }
    void Run(int count, Task task) override {
      while (count > 0) task(--count);
    }
  } executor;
  for (const Isa isa : AllPaths()) {
    if (isa == Isa::kReference) continue;
    const Result<T> got = call(Context{&executor, isa});
    if (got.status().message() != expected.status().message() || (got.ok() && *got != *expected)) {
      return internal::Format("{} ({}) differs from the reference ({})", isa,
                              got.status().message(), expected.status().message());
    }
  }
  return "";
}

// The input itself as `fixed`, with the other buffers as its header wants them.
inline Stream RawStream(Choices& choices) {
  Stream stream = {{internal::kWideTypes[choices.Below(3)], choices.Flag()}};
  stream.fixed.assign(choices.rest().begin(), choices.rest().end());
  const auto groups = [&](std::size_t word) -> std::size_t {
    if (stream.fixed.size() < 4 * word + 4) return 1;
    return internal::ReadAs<std::uint32_t>(stream.fixed.data(), word) % 4096;
  };
  stream.mantissa.resize(64 * groups(2) * (BitWidth(*stream.attributes.dtype) / 8 - 1));
  stream.var.resize(64 * groups(4));
  return stream;
}

// Aimed at what the decoder checks: the header, the end of the last stream, and the sizes.
inline void Damage(Choices& choices, Stream& stream) {
  Bytes& fixed = stream.fixed;
  if (fixed.size() < 512) return;
  const auto add_to_word = [&](std::int64_t word, std::uint32_t step) {
    internal::WriteAs(fixed.data(), word,
                      internal::ReadAs<std::uint32_t>(fixed.data(), word) + step);
  };
  const auto from_end = [&](std::int64_t skipped, std::int64_t reach) -> std::uint8_t& {
    return fixed[fixed.size() - 1 - (skipped + choices.Below(reach)) % fixed.size()];
  };
  const std::int64_t kind = choices.Below(9);
  const std::int64_t small = choices.Below(20) - 2;
  switch (kind) {
    case 0: from_end(0, 256) = small; break;     // a count
    case 1: from_end(8448, 128) = small; break;  // a width of the last tile
    case 2: from_end(0, fixed.size()) = small; break;
    case 3: from_end(0, fixed.size()) ^= 1 + choices.Below(255); break;
    case 4: {
      const std::int64_t word = choices.Below(128);
      return add_to_word(word, choices.Word());
    }
    case 5: return add_to_word(8 + choices.Below(3), -128 * small);  // a length
    case 6:                                                          // whole tiles into the spill
      add_to_word(3, -64 * small);
      add_to_word(4, 64 * small);
      add_to_word(64, 4096 * small);
      return stream.var.resize(stream.mantissa.size());
    case 7: stream.attributes.reshuff = !stream.attributes.reshuff; break;
    default: {
      Bytes& buffer = choices.Flag() ? fixed : (choices.Flag() ? stream.var : stream.mantissa);
      buffer = Bytes(buffer.begin(), buffer.end() - choices.Below(buffer.size() + 1));
    }
  }
}

inline Stream DamagedStream(Choices& choices) {
  const HansSample sample = ChooseSample(choices);
  HansEncodeAttributes attributes = {.reshuff = choices.Flag()};
  if (!attributes.reshuff && choices.Flag()) attributes.fixed_bytes = 512 + choices.Below(1 << 16);
  Stream stream = *Encode(sample, attributes, {});
  for (int edits = 1 + choices.Below(3); edits > 0; --edits) Damage(choices, stream);
  return stream;
}

}  // namespace hans_fuzz

// Any bytes are decoded or refused as damaged, and alike on every path.
inline std::string FuzzHansDecode(std::span<const std::uint8_t> input) {
  hans_fuzz::Choices choices(input);
  const hans_fuzz::Stream stream =
      choices.Below(8) == 7 ? RawStream(choices) : DamagedStream(choices);
  const auto decode = [&](const Context& context) { return stream.Decode(context); };
  const auto expected = decode({.max_isa = Isa::kReference});
  if (!expected.ok() && expected.status().code() != StatusCode::kDamagedData) {
    return "the wrong code for: " + expected.status().message();
  }
  return hans_fuzz::FaultInKernels(expected, decode);
}

// With any table and capacities, a tensor is refused for them or comes back, alike on every path.
inline std::string FuzzHansRoundTrip(std::span<const std::uint8_t> input) {
  hans_fuzz::Choices choices(input);
  HansSample sample = ChooseSample(choices);
  HansEncodeAttributes attributes = {choices.Flag(), choices.Flag(), 1 + choices.Below(56)};
  const std::int64_t ample = 2 * sample.x.num_elements() + 20'000;
  if (choices.Flag()) attributes.fixed_bytes = choices.Below(ample);
  if (choices.Flag()) attributes.var_bytes = choices.Below(ample);
  const int edits = choices.Below(8);
  for (int i = 0; i < edits; ++i) sample.pdf[choices.Below(256)] = choices.Word();
  std::copy_n(choices.rest().begin(), std::min(choices.rest().size(), sample.x.byte_size()),
              sample.x.data());

  const auto encode = [&](const Context& context) {
    return hans_fuzz::Encode(sample, attributes, context);
  };
  const auto stream = encode({.max_isa = Isa::kReference});
  if (std::string fault = hans_fuzz::FaultInKernels(stream, encode); !fault.empty()) return fault;
  if (!stream.ok()) {
    const bool invited = stream.status().code() == StatusCode::kBufferTooSmall
                             ? attributes.fixed_bytes || attributes.var_bytes
                             : edits > 0 && !attributes.statistic;
    return invited ? "" : "refused without cause: " + stream.status().message();
  }
  const auto decode = [&](const Context& context) { return stream->Decode(context); };
  const auto back = decode({.max_isa = Isa::kReference});
  if (!back.ok()) return "its own stream is refused: " + back.status().message();
  if (*back != hans_fuzz::AllBytes(sample.x)) return "other bytes came back";
  return hans_fuzz::FaultInKernels(back, decode);
}

}  // namespace lowbit::testing

#endif  // LOWBIT_TESTS_FUZZ_HANS_FUZZ_H_
