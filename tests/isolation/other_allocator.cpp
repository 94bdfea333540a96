// Stands for jemalloc or tcmalloc. It never reuses memory, and the C library's free() aborts on its blocks.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

struct Header {
  std::size_t bytes;
  std::size_t zero;  // The C library looks here for a block's size.
};

std::array<char, std::size_t{1} << 28> arena;
std::atomic<std::size_t> used;

}  // namespace

extern "C" {

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  alignment = std::max(alignment, sizeof(Header));
  const std::size_t room = sizeof(Header) + alignment + bytes;
  const std::size_t start = used.fetch_add(room);
  if (start + room > arena.size()) return nullptr;
  char* block = &arena[start + sizeof(Header)];
  block += -reinterpret_cast<std::uintptr_t>(block) % alignment;
  reinterpret_cast<Header*>(block)[-1].bytes = bytes;
  return block;
}

void* malloc(std::size_t bytes) noexcept { return aligned_alloc(1, bytes); }
void* calloc(std::size_t count, std::size_t bytes) noexcept { return aligned_alloc(1, count * bytes); }
void* memalign(std::size_t alignment, std::size_t bytes) noexcept { return aligned_alloc(alignment, bytes); }
void free(void* /*block*/) noexcept {}

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
  *block = aligned_alloc(alignment, bytes);
  return *block != nullptr ? 0 : 1;
}

void* realloc(void* old, std::size_t bytes) noexcept {
  void* block = aligned_alloc(1, bytes);
  if (old != nullptr && block != nullptr)
    std::memcpy(block, old, std::min(bytes, static_cast<Header*>(old)[-1].bytes));
  return block;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
