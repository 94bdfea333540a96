#include "mpi/symmetric_heap.hpp"

#include <algorithm>

#include "backend/gpu/device_guard.hpp"

namespace resolvent::detail {

namespace {

constexpr Index smallest_chunk = Index{64} << 20;

}  // namespace

SymmetricHeap& SymmetricHeap::of(const Communicator& ranks, int gpu) {
  const gpu::DeviceGuard current(gpu);
  const NvshmemWorld& world = NvshmemWorld::of(ranks, gpu);
  static auto& heap = *new SymmetricHeap(world);  // Never destroyed, like the world.
  // The first chunk shows whether the ranks can reach each other.
  if (heap.chunks_.empty()) heap.grow(ranks, smallest_chunk);
  return heap;
}

ChunkPlace SymmetricHeap::allocate(Backend& backend, const Communicator& ranks, Index bytes) {
  const std::optional<ChunkPlace> place = find_room(bytes);
  try {
    const Index lacking = ranks.max(place ? 0 : ChunkAllocator::padded(bytes));
    if (lacking > 0) {
      backend.release_unused_memory();  // What the pool keeps would not count as free.
      grow(ranks, std::max(lacking, smallest_chunk));
    }
  } catch (...) {
    if (place) release(*place, bytes);
    throw;
  }
  return place ? *place : find_room(bytes).value();
}

void SymmetricHeap::release(ChunkPlace place, Index bytes) {
  const std::scoped_lock lock(mutex_);
  allocator_.release(place, bytes);
}

std::optional<ChunkPlace> SymmetricHeap::find_room(Index bytes) {
  const std::scoped_lock lock(mutex_);
  return allocator_.allocate(bytes);
}

void SymmetricHeap::grow(const Communicator& ranks, Index bytes) {
  chunks_.push_back(world_.allocate(ranks, bytes));
  const std::scoped_lock lock(mutex_);
  allocator_.add_chunk(bytes);
}

SymmetricBlock::SymmetricBlock(gpu::GpuBackend& backend, const Communicator& ranks, SymmetricHeap& heap,
                               Index bytes)
    : backend_(backend), heap_(heap), bytes_(bytes) {
  const gpu::DeviceGuard current(backend.ordinal());
  place_ = heap.allocate(backend, ranks, bytes);
  backend.zero(data(), {bytes});
}

/// The block's next user may have another stream.
SymmetricBlock::~SymmetricBlock() {
  backend_.wait_without_throwing();
  heap_.release(place_, bytes_);
}

}  // namespace resolvent::detail
