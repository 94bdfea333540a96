#pragma once

#include <compare>
#include <map>
#include <optional>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// An address that means the same to every process that has the same chunks.
struct ChunkPlace {
  Index chunk = 0;
  Index offset = 0;

  ChunkPlace operator+(Index bytes) const { return {chunk, offset + bytes}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison that is generated.
  auto operator<=>(const ChunkPlace&) const = default;
};

/// Deals out blocks of chunks, from the first gap that fits. It keeps only the accounts, and no memory.
class ChunkAllocator {
 public:
  /// Of every block within its chunk. Blocks are at least this long, so no two have the same place.
  static constexpr Index alignment = 256;

  /// What a block of this size takes up.
  static Index padded(Index bytes);

  /// Chunks are numbered from 0.
  void add_chunk(Index bytes);
  /// Nothing, if no chunk has room.
  std::optional<ChunkPlace> allocate(Index bytes);
  void release(ChunkPlace place, Index bytes);

 private:
  Index chunks_ = 0;
  std::map<ChunkPlace, Index> gaps_;  // With their lengths. No two touch.
};

}  // namespace resolvent::detail
