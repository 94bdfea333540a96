#include "backend/cpu/host_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "backend/portable.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

constexpr Index cache_line = 64;
constexpr Index page = 4096;
constexpr Index huge_page = Index{2} << 20;

/// Calls `visit(run, offset, bytes)` on pieces that cover the extent, in parallel if it is large.
template <class Visit>
void for_each_piece(Extent extent, int threads, Visit visit) {
  constexpr Index piece = Index{1} << 18;
  if (extent.bytes * extent.count <= piece) {
    // Even a parallel region of one thread costs more than a small copy.
    for (Index run = 0; run < extent.count && extent.bytes > 0; ++run) visit(run, 0, extent.bytes);
    return;
  }
  const Index pieces = ceil_div(extent.bytes, piece);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (Index k = 0; k < pieces * extent.count; ++k) {
    const Index offset = k % pieces * piece;
    visit(k / pieces, offset, std::min(extent.bytes - offset, Index{piece}));
  }
}

}  // namespace

void prefer_huge_pages(void* pointer, Index bytes) {
  if (bytes >= 2 * huge_page) {
    const auto to_next_page = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(pointer) % page);
    madvise(static_cast<char*>(pointer) + to_next_page, bytes - page, MADV_HUGEPAGE);
  }
}

void* allocate_host(Index bytes) {
  void* pointer = nullptr;
  if (posix_memalign(&pointer, cache_line, std::max(bytes, Index{1})) != 0) {
    throw OutOfMemoryError(fmt::format("out of host memory: {} more were needed", format_bytes(bytes)));
  }
  prefer_huge_pages(pointer, bytes);
  return pointer;
}

void deallocate_host(void* pointer) noexcept { std::free(pointer); }

void copy_host(void* target, const void* source, Extent extent, int threads) {
  for_each_piece(extent, threads, [=](Index run, Index offset, Index bytes) {
    std::memcpy(static_cast<char*>(target) + run * extent.target_pitch + offset,
                static_cast<const char*>(source) + run * extent.source_pitch + offset, bytes);
  });
}

void fill_host(void* target, Extent extent, unsigned char byte, int threads) {
  for_each_piece(extent, threads, [=](Index run, Index offset, Index bytes) {
    std::memset(static_cast<char*>(target) + run * extent.target_pitch + offset, byte, bytes);
  });
}

std::string format_bytes(Index bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.1f} MB", size / 1e6);
  if (size >= 1e3) return fmt::format("{:.1f} kB", size / 1e3);
  return fmt::format("{} B", bytes);
}

}  // namespace resolvent::detail
