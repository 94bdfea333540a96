#include "core/buffer.hpp"

#include <utility>

namespace resolvent::detail {

Index bytes_for(Index count, Index size) {
  if (size > 0 && count > std::numeric_limits<Index>::max() / size) {
    throw OutOfMemoryError(std::to_string(count) + " × " + std::to_string(size) +
                           " bytes are more than any memory holds");
  }
  return count * size;
}

Allocation::Allocation(Backend& backend, Kind kind, Index count, Index size)
    : backend_(&backend),
      kind_(kind),
      bytes_(bytes_for(count, size)),
      data_(kind == Kind::device ? backend.allocate(bytes_) : backend.allocate_pinned(bytes_)) {}

Allocation::Allocation(Allocation&& other) noexcept { swap(other); }

Allocation& Allocation::operator=(Allocation&& other) noexcept {
  Allocation(std::move(other)).swap(*this);
  return *this;
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  if (kind_ == Kind::device) {
    backend_->deallocate(data_, bytes_);
  } else {
    backend_->deallocate_pinned(data_, bytes_);
  }
}

void Allocation::zero() const {
  if (data_ != nullptr) backend_->zero(data_, {.bytes = bytes_});
}

void Allocation::swap(Allocation& other) noexcept {
  std::swap(backend_, other.backend_);
  std::swap(kind_, other.kind_);
  std::swap(bytes_, other.bytes_);
  std::swap(data_, other.data_);
}

}  // namespace resolvent::detail
