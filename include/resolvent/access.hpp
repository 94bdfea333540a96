#pragma once

// Guards: scoped accesses to an object's memory. While one lives, whatever conflicts with it throws
// AccessError.

#include <cstddef>
#include <optional>
#include <utility>

#include "resolvent/detail/window.hpp"

namespace resolvent {

/// Host memory, as a contiguous range.
template <class T>
class HostAccess {
 public:
  HostAccess(detail::Lease lease, Index size) : lease_(std::move(lease)), size_(size) {}

  T* data() const { return static_cast<T*>(lease_.data()); }
  std::size_t size() const { return static_cast<std::size_t>(size_); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](Index i) const { return data()[i]; }

 private:
  detail::Lease lease_;
  Index size_;
};

/// Device memory, for work on the context's stream.
template <class T>
class DeviceAccess {
 public:
  DeviceAccess(detail::Lease lease, Index size) : lease_(std::move(lease)), size_(size) {}

  T* data() const { return static_cast<T*>(lease_.data()); }
  std::size_t size() const { return static_cast<std::size_t>(size_); }

 private:
  detail::Lease lease_;
  Index size_;
};

/// While this lives, an object uses the user's memory, and the values in it, in place of its own.
/// When it ends, that memory holds the current values and the object has its own values back.
class [[nodiscard]] Borrowed {
 public:
  Borrowed(const detail::Window& window, void* data, Memory where);
  Borrowed(Borrowed&& other) noexcept
      : window_(std::exchange(other.window_, std::nullopt)), ticket_(other.ticket_) {}
  Borrowed& operator=(Borrowed&&) = delete;
  ~Borrowed();

  /// Ends it early. Blocks. Unlike the destructor, it can report a failure, or a guard that is still live.
  void hand_back();

 private:
  std::optional<detail::Window> window_;
  Index ticket_;
};

}  // namespace resolvent
