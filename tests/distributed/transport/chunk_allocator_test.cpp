#include "mpi/chunk_allocator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace resolvent::detail {
namespace {

constexpr Index unit = ChunkAllocator::alignment;

TEST(ChunkAllocator, HasRoomOnlyInItsChunks) {
  ChunkAllocator allocator;
  EXPECT_EQ(allocator.allocate(1), std::nullopt);
  allocator.add_chunk(3 * unit);
  EXPECT_EQ(allocator.allocate(3 * unit + 1), std::nullopt);
  EXPECT_EQ(allocator.allocate(unit + 1), (ChunkPlace{0, 0}));
  EXPECT_EQ(allocator.allocate(0), (ChunkPlace{0, 2 * unit}));
  EXPECT_EQ(allocator.allocate(0), std::nullopt);
  allocator.add_chunk(unit);
  EXPECT_EQ(allocator.allocate(unit), (ChunkPlace{1, 0}));
}

TEST(ChunkAllocator, NoBlockSpansTwoChunks) {
  ChunkAllocator allocator;
  allocator.add_chunk(unit);
  allocator.add_chunk(unit);
  const ChunkPlace first = allocator.allocate(unit).value();
  const ChunkPlace second = allocator.allocate(unit).value();
  allocator.release(first, unit);
  allocator.release(second, unit);
  EXPECT_EQ(allocator.allocate(2 * unit), std::nullopt);
}

TEST(ChunkAllocator, BlocksNeverOverlapAndGapsJoinUpAgain) {
  constexpr Index units = 64;
  ChunkAllocator allocator;
  allocator.add_chunk(units * unit);
  std::vector<std::pair<ChunkPlace, Index>> blocks;
  std::vector<bool> is_taken(units);
  const auto mark = [&](ChunkPlace place, Index bytes, bool takes) {
    ASSERT_EQ(place.offset % unit, 0);
    for (Index offset = place.offset; offset < place.offset + bytes; offset += unit) {
      ASSERT_NE(is_taken.at(offset / unit), takes);
      is_taken[offset / unit] = takes;
    }
  };
  std::minstd_rand random(1);
  for (int step = 0; step < 2000; ++step) {
    const auto bytes = static_cast<Index>(1 + random() % (6 * unit));
    if (const auto place = allocator.allocate(bytes)) {
      mark(*place, bytes, true);
      blocks.emplace_back(*place, bytes);
    } else {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      mark(blocks.back().first, blocks.back().second, false);
      allocator.release(blocks.back().first, blocks.back().second);
      blocks.pop_back();
    }
  }
  for (const auto& [place, bytes] : blocks) allocator.release(place, bytes);
  EXPECT_EQ(allocator.allocate(units * unit), (ChunkPlace{0, 0}));
}

}  // namespace
}  // namespace resolvent::detail
