#include "mpi/chunk_allocator.hpp"

#include <algorithm>
#include <iterator>

namespace resolvent::detail {

Index ChunkAllocator::padded(Index bytes) {
  return ((std::max<Index>(bytes, 1) - 1) / alignment + 1) * alignment;
}

void ChunkAllocator::add_chunk(Index bytes) { gaps_.emplace(ChunkPlace{chunks_++, 0}, bytes); }

std::optional<ChunkPlace> ChunkAllocator::allocate(Index bytes) {
  const Index length = padded(bytes);
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& entry) { return entry.second >= length; });
  if (gap == gaps_.end()) return std::nullopt;
  const ChunkPlace place = gap->first;
  if (gap->second > length) gaps_.emplace(place + length, gap->second - length);
  gaps_.erase(gap);
  return place;
}

void ChunkAllocator::release(ChunkPlace place, Index bytes) {
  const auto absorb_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == gaps_.end() || next->first != gap->first + gap->second) return;
    gap->second += next->second;
    gaps_.erase(next);
  };
  const auto freed = gaps_.emplace(place, padded(bytes)).first;
  absorb_next(freed);
  if (freed != gaps_.begin()) absorb_next(std::prev(freed));
}

}  // namespace resolvent::detail
