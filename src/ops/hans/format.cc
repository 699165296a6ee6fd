#include "ops/hans/format.h"

#include <cstring>
#include <numeric>

#include "core/boundary.h"
#include "core/checks.h"
#include "core/elements.h"
#include "lowbit/hans.h"

namespace lowbit {
namespace internal::hans {
namespace {

Status CheckTotals(const Header& header) {
  LOWBIT_REQUIRE_ELSE(kDamagedData, 1 <= header.cores && header.cores <= kMaxCores,
                      "the header of fixed counts {} cores; it must be from 1 to {}", header.cores,
                      kMaxCores);
  LOWBIT_REQUIRE_ELSE(kDamagedData, header.magic == kMagic * header.cores,
                      "the header of fixed starts with {}; for {} cores it must be {}",
                      header.magic, header.cores, kMagic * header.cores);
  LOWBIT_REQUIRE_ELSE(kDamagedData,
                      header.cores <= header.groups && header.groups <= kHansMaxElements / kGroup,
                      "the header of fixed counts {} groups; it must be from {} to {}",
                      header.groups, header.cores, kHansMaxElements / kGroup);
  LOWBIT_REQUIRE_ELSE(
      kDamagedData, std::int64_t{header.coded_groups} + header.spilled_groups == header.groups,
      "the header of fixed counts {} coded and {} spilled groups; they must add up to {}",
      header.coded_groups, header.spilled_groups, header.groups);
  const std::int64_t spill = SpillOffset(header, header.cores);
  LOWBIT_REQUIRE_ELSE(
      kDamagedData, spill == header.spilled_groups * kGroup,
      "the header of fixed counts {} spilled groups, but its cores spill {} elements",
      header.spilled_groups, spill);
  return {};
}

Status CheckUnusedWords(const std::uint8_t* fixed, int cores) {
  const Range unused[] = {{5, 8}, {8 + cores, 64}, {64 + cores, 128}};
  for (const Range& words : unused) {
    for (std::int64_t i = words.begin; i < words.end; ++i) {
      const auto word = ReadAs<std::int32_t>(fixed, i);
      LOWBIT_REQUIRE_ELSE(kDamagedData, word == 0,
                          "word {} of the header of fixed is {}; unused words must be 0", i, word);
    }
  }
  return {};
}

Status CheckCore(const Header& header, const Layout& layout, bool reshuff, int core) {
  const std::int64_t count = layout.CountOf(core);
  const std::int64_t spill = header.spill[core];
  const std::int64_t length = header.length[core];
  LOWBIT_REQUIRE_ELSE(
      kDamagedData, spill == 0 || (0 < spill && spill <= count && (count - spill) % kTile == 0),
      "in fixed, core {} spills {} of its {} elements; a spill must start at one of its tiles",
      core, spill, count);
  LOWBIT_REQUIRE_ELSE(kDamagedData, length != 0 || spill == count,
                      "in fixed, core {} has no stream for its {} coded elements", core,
                      count - spill);
  LOWBIT_REQUIRE_ELSE(
      kDamagedData, length == 0 || (length >= kTailBytes && length % kRowBytes == 0),
      "in fixed, the stream of core {} has {} bytes; it must be a multiple of {}, at least {}",
      core, length, kRowBytes, kTailBytes);
  const std::int64_t room =
      reshuff ? kHeaderBytes + layout.space - StreamOffset(header, layout, reshuff, core)
              : layout.RoomOf(core);
  LOWBIT_REQUIRE_ELSE(kDamagedData, length <= room,
                      "the stream of core {} has {} bytes, but with reshuff {} a fixed of {} bytes "
                      "leaves it {}",
                      core, length, reshuff, kHeaderBytes + layout.space, room);
  return {};
}

}  // namespace

std::int64_t StreamOffset(const Header& header, const Layout& layout, bool reshuff, int core) {
  return reshuff ? std::accumulate(header.length, header.length + core, kHeaderBytes)
                 : layout.SlotOf(core);
}

std::int64_t SpillOffset(const Header& header, int core) {
  return std::accumulate(header.spill, header.spill + core, std::int64_t{0});
}

Status ReadHeader(const std::uint8_t* fixed, std::int64_t size, bool reshuff, Header& header,
                  Layout& layout) {
  LOWBIT_REQUIRE_ELSE(kDamagedData, size >= kHeaderBytes,
                      "fixed has {} bytes; its header alone takes {}", size, kHeaderBytes);
  std::memcpy(&header, fixed, kHeaderBytes);
  LOWBIT_TRY(CheckTotals(header));
  LOWBIT_TRY(CheckUnusedWords(fixed, header.cores));
  layout = {.count = header.groups * kGroup, .cores = header.cores, .space = size - kHeaderBytes};
  for (int core = 0; core < header.cores; ++core) {
    LOWBIT_TRY(CheckCore(header, layout, reshuff, core));
  }
  return {};
}

}  // namespace internal::hans

Result<HansSizes> HansSizesToKeep(const TensorView& fixed, bool reshuff) {
  namespace hans = internal::hans;
  return internal::AtBoundary("HansSizesToKeep", [&]() -> Result<HansSizes> {
    LOWBIT_REQUIRE(fixed.has_value(), "fixed is missing");
    LOWBIT_TRY(internal::CheckSpec("fixed", fixed.spec()));
    LOWBIT_TRY(internal::CheckBuffer("fixed", fixed.spec(), fixed.data(), fixed.byte_size()));
    HansSizes sizes = {.fixed_bytes = fixed.spec().byte_size()};
    hans::Header header;
    hans::Layout layout;
    LOWBIT_TRY(hans::ReadHeader(fixed.data(), sizes.fixed_bytes, reshuff, header, layout));
    // Otherwise the decoder finds the slots from the size of `fixed`.
    if (reshuff || header.cores == 1) {
      sizes.fixed_bytes = hans::StreamOffset(header, layout, /*reshuff=*/true, header.cores);
    }
    sizes.var_bytes = hans::SpillOffset(header, header.cores);
    return sizes;
  });
}

}  // namespace lowbit
