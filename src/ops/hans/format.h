// The HANS format: its sizes, its header, and where each core's work lies. See docs/hans_format.md.
#ifndef LOWBIT_OPS_HANS_FORMAT_H_
#define LOWBIT_OPS_HANS_FORMAT_H_

#include <cstdint>

#include "core/buffer.h"

namespace lowbit::internal::hans {

inline constexpr int kSymbols = 256;
inline constexpr int kMaxCores = 56;
inline constexpr int kMaxWidth = 8;
inline constexpr int kWordBits = 16;
inline constexpr std::int32_t kMagic = 12138;

inline constexpr std::int64_t kGroup = 64;       // elements that share a width
inline constexpr std::int64_t kTileGroups = 64;  // groups in a tile
inline constexpr std::int64_t kTile = kGroup * kTileGroups;

inline constexpr std::int64_t kHeaderBytes = 512;
inline constexpr std::int64_t kRowBytes = 128;  // one group's words, or one tile's widths
inline constexpr std::int64_t kStateBytes = kTileGroups * kRowBytes;
inline constexpr std::int64_t kTailBytes = kStateBytes + kTileGroups * sizeof(std::int32_t);
// What must be free besides a tile's words for it to be coded. The widths take only one row.
inline constexpr std::int64_t kReserveBytes = 2 * kRowBytes + kTailBytes;

// The start of `fixed`.
struct Header {
  std::int32_t magic = 0;  // kMagic times `cores`
  std::int32_t cores = 0;
  std::int32_t groups = 0;
  std::int32_t coded_groups = 0;
  std::int32_t spilled_groups = 0;
  std::int32_t unused[3] = {};
  std::int32_t length[kMaxCores] = {};  // of each core's stream, in bytes
  std::int32_t spill[kMaxCores] = {};   // how many of its elements are in `var`
  std::int32_t padding[8] = {};
};
static_assert(sizeof(Header) == kHeaderBytes);

// How the cores share the elements, and the bytes that follow the header.
struct Layout {
  std::int64_t count = 0;
  int cores = 1;
  std::int64_t space = 0;

  Range ElementsOf(int core) const {
    const std::int64_t share = count / kGroup / cores * kGroup;
    return {core * share, core + 1 == cores ? count : (core + 1) * share};
  }
  std::int64_t CountOf(int core) const { return ElementsOf(core).end - ElementsOf(core).begin; }

  // Where the core's slot starts in `fixed`, and its size.
  std::int64_t SlotOf(int core) const { return kHeaderBytes + core * (space / cores); }
  std::int64_t RoomOf(int core) const {
    return space / cores + (core + 1 == cores ? space % cores : 0);
  }
};

// Where a core's stream starts in `fixed`, and its spilled symbols in `var`.
std::int64_t StreamOffset(const Header& header, const Layout& layout, bool reshuff, int core);
std::int64_t SpillOffset(const Header& header, int core);

// Reads the header of a `fixed` of `size` bytes, and checks all that needs no other buffer.
Status ReadHeader(const std::uint8_t* fixed, std::int64_t size, bool reshuff, Header& header,
                  Layout& layout);

}  // namespace lowbit::internal::hans

#endif  // LOWBIT_OPS_HANS_FORMAT_H_
