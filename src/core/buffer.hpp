#pragma once

// Uninitialised memory with one owner. The back end must outlive it.

#include <limits>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

/// count × size, refused if it overflows.
Index bytes_for(Index count, Index size);

/// What a Buffer or a Mailbox owns. It has no type, so that its code is compiled only once.
class Allocation {
 public:
  enum class Kind { device, pinned };

  Allocation() = default;
  Allocation(Backend& backend, Kind kind, Index count, Index size);
  Allocation(Allocation&& other) noexcept;
  Allocation& operator=(Allocation&& other) noexcept;
  ~Allocation();

  void* data() const { return data_; }
  Index bytes() const { return bytes_; }
  void zero() const;

 private:
  void swap(Allocation& other) noexcept;

  Backend* backend_ = nullptr;
  Kind kind_ = Kind::device;
  Index bytes_ = 0;
  void* data_ = nullptr;
};

/// Device memory, freed in stream order.
template <class V>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Backend& backend, Index size) : memory_(backend, Allocation::Kind::device, size, sizeof(V)) {}

  V* data() const { return static_cast<V*>(memory_.data()); }
  Index size() const { return bytes() / Index{sizeof(V)}; }
  Index bytes() const { return memory_.bytes(); }
  void zero() const { memory_.zero(); }

 private:
  Allocation memory_;
};

/// Host memory into which kernels write their results, with no copy. Read it after a wait.
template <class V>
class Mailbox {
 public:
  Mailbox(Backend& backend, Index size) : memory_(backend, Allocation::Kind::pinned, size, sizeof(V)) {}

  V* data() const { return static_cast<V*>(memory_.data()); }
  V& operator[](Index i) const { return data()[i]; }

 private:
  Allocation memory_;
};

}  // namespace resolvent::detail
