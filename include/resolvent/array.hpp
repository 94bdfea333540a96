#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "resolvent/access.hpp"

namespace resolvent {

/// An array that lives on the host, the device or both, and moves only when a side that is out of date is
/// used.
///
/// Every access states its intent. `read` and `modify` first bring that side up to date; `overwrite` skips
/// the copy, and the caller must then set every entry. Host guards block until their data has arrived.
template <class T>
class Array {
 public:
  /// All zeros.
  Array(const Context& context, Index size) : window_(context, layout(size)) {}

  /// A copy of host values.
  Array(const Context& context, std::span<const T> values) : Array(context, std::ssize(values)) {
    std::ranges::copy(values, host_overwrite().data());
  }

  explicit Array(detail::Window window) : window_(std::move(window)) {}
  Array(Array&&) noexcept = default;
  /// Not for temporaries: `v.view(0, 3) = …` would look like a copy, and be none.
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  const Context& context() const { return window_.context(); }
  Index size() const { return window_.rows(); }

  HostAccess<const T> host_read() const {
    return {window_.lease(Memory::host, detail::Intent::read), size()};
  }
  HostAccess<T> host_modify() { return {window_.lease(Memory::host, detail::Intent::modify), size()}; }
  HostAccess<T> host_overwrite() { return {window_.lease(Memory::host, detail::Intent::overwrite), size()}; }

  DeviceAccess<const T> device_read() const {
    return {window_.lease(Memory::device, detail::Intent::read), size()};
  }
  DeviceAccess<T> device_modify() { return {window_.lease(Memory::device, detail::Intent::modify), size()}; }
  DeviceAccess<T> device_overwrite() {
    return {window_.lease(Memory::device, detail::Intent::overwrite), size()};
  }

  std::vector<T> to_host() const {
    const auto values = host_read();
    return {values.begin(), values.end()};
  }

 protected:
  static detail::Layout layout(Index size) { return {size, 1, size, sizeof(T)}; }
  const detail::Window& window() const { return window_; }

 private:
  friend struct detail::Internals;
  detail::Window window_;
};

}  // namespace resolvent
