#include "sparse/split/host_readable.hpp"

#include <cstring>

#include "sparse/assembly/assembly.hpp"

namespace resolvent::detail {

HostReadable::HostReadable(Backend& backend, const void* data, Index size, int width, Memory where)
    : data_(data), size_(size), width_(width) {
  if (size <= 0) return;
  if (data == nullptr) throw InputError("an array of the sparse matrix is a null pointer");
  backend.require_location(data, where);
  if (where == Memory::host && reinterpret_cast<std::uintptr_t>(data) % std::min(width, 8) == 0) return;
  copy_.resize(ceil_div(size * width, sizeof(std::max_align_t)));
  if (where == Memory::host) {
    std::memcpy(copy_.data(), data, size * width);
  } else {
    backend.copy(copy_.data(), data, {size * width}, Direction::to_host);
  }
  data_ = copy_.data();
}

void HostReadable::require_below(Index limit, const char* what, bool skips_negative) const {
  for (Index k = 0; k < size_; ++k) {
    if (const Index index = (*this)[k]; (index < 0 && !skips_negative) || index >= limit)
      refuse_index(k, what, index, limit);
  }
}

}  // namespace resolvent::detail
