#include "buffers.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <tuple>

#include "require.h"

namespace lowbit::bench {

Arena& Arena::Reuse(int index, std::size_t misalignment) {
  // 256 MB of 4-bit codes become 2 GB of float32. Pages that no job touches cost nothing.
  constexpr std::int64_t kCapacity = std::int64_t{3} << 30;
  static std::array<Arena, 2> arenas;
  Arena& arena = arenas.at(index);
  if (!arena.memory_.has_value()) {
    arena.memory_ = Require(Tensor::Allocate({DType::kUint8, {kCapacity}}));
  }
  arena.used_ = 0;
  arena.misalignment_ = misalignment;
  return arena;
}

MutableTensorView Arena::Take(const TensorSpec& spec) {
  constexpr std::size_t kPage = 4096;
  const std::size_t to_page = -reinterpret_cast<std::uintptr_t>(memory_.data() + used_) % kPage;
  const std::size_t start = used_ + to_page + misalignment_;
  used_ = start + spec.byte_size();
  if (used_ > memory_.byte_size()) throw std::runtime_error("the call needs more than 3 GB");
  if (used_ > touched_) {
    std::memset(memory_.data() + touched_, 1, used_ - touched_);
    touched_ = used_;
  }
  return {memory_.data() + start, spec.byte_size(), spec.dtype, spec.shape};
}

void Fill(const MutableTensorView& tensor, oracle::Values values, float magnitude) {
  static std::map<std::tuple<DType, oracle::Values, float>, Tensor> tiles;
  Tensor& tile = tiles[{tensor.dtype(), values, magnitude}];
  if (!tile.has_value()) {
    tile = Require(
        oracle::Generate({tensor.dtype(), {64, 4096}}, {.values = values, .magnitude = magnitude}));
  }
  for (std::size_t done = 0; done < tensor.byte_size(); done += tile.byte_size()) {
    std::memcpy(tensor.data() + done, tile.data(),
                std::min(tile.byte_size(), tensor.byte_size() - done));
  }
}

}  // namespace lowbit::bench
