#include "backend/backend.hpp"

#include <algorithm>

#include "backend/cpu/host_memory.hpp"
#include "backend/grid.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

int Backend::max_teams() const { return teams(Index{1} << 60, max_occupancy); }

void* Backend::allocate(Index bytes) {
  if (bytes == 0) return nullptr;
  void* pointer = do_allocate(bytes);
  ++counters_.allocations;
  counters_.bytes_in_use += bytes;
  counters_.peak_bytes_in_use = std::max(counters_.peak_bytes_in_use, counters_.bytes_in_use);
  return pointer;
}

void Backend::deallocate(void* pointer, Index bytes) noexcept {
  if (pointer == nullptr) return;
  do_deallocate(pointer);
  counters_.bytes_in_use -= bytes;
}

void* Backend::allocate_pinned(Index bytes) { return allocate_host(bytes); }

void Backend::deallocate_pinned(void* pointer, Index /*bytes*/) noexcept { deallocate_host(pointer); }

void Backend::copy(void* target, const void* source, Extent extent, Direction direction) {
  if (extent.bytes == 0 || extent.count == 0) return;
  if (extent.bytes == extent.target_pitch && extent.bytes == extent.source_pitch) {
    extent = {.bytes = extent.bytes * extent.count};
  }
  do_copy(target, source, extent, direction);
  if (direction == Direction::on_device || !is_accelerator()) return;

  Copies& copies = direction == Direction::to_device ? counters_.to_device : counters_.to_host;
  ++copies.count;
  copies.bytes += extent.bytes * extent.count;
  wait();
}

Graph Backend::capture(std::function<void()> work) {
  std::unique_ptr<Profile> paused = std::move(profile);
  try {
    Graph graph = do_capture(std::move(work));
    profile = std::move(paused);
    return graph;
  } catch (...) {
    profile = std::move(paused);
    throw;
  }
}

void Backend::wait() {
  if (!is_accelerator()) return;
  ++counters_.waits;
  do_wait();
}

void Backend::wait_without_throwing() noexcept {
  try {
    wait();
  } catch (const Error&) {
  }
}

}  // namespace resolvent::detail
