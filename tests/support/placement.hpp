#pragma once

// Puts an operand into each state of coherence that an operation can find it in.

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "core/internals.hpp"
#include "core/memory/mirror.hpp"
#include "resolvent/vector.hpp"

namespace resolvent::testing {

/// Where an object's values are up to date. A fresh one has never been used, and is all zeros.
enum class Placement { fresh, host, device, both };

inline constexpr std::array placements{Placement::fresh, Placement::host, Placement::device, Placement::both};

inline std::string to_string(Placement placement) {
  return std::array{"fresh", "host", "device", "both"}[static_cast<int>(placement)];
}

/// The uploads that reading an operand on the context's device must cost.
inline Index uploads_to_read(const Context& context, Placement placement) {
  return context.device() != Device::cpu && placement == Placement::host ? 1 : 0;
}

/// The downloads that reading an operand on the host must cost.
inline Index downloads_to_read(const Context& context, Placement placement) {
  return context.device() != Device::cpu && placement == Placement::device ? 1 : 0;
}

/// Gives a fresh vector or dense matrix these column-major, unpadded values, up to date only where the
/// placement says. A host side that is out of date is filled with NaN, so that reading it shows.
/// Returns what the object now holds: zeros, if it stays fresh.
template <class Container, class T>
std::vector<T> place(Container& container, const std::vector<T>& values, Placement placement) {
  if (placement == Placement::fresh || values.empty()) return std::vector<T>(values.size());
  const detail::Window& window = detail::window_of(container);
  const auto column_bytes = static_cast<std::size_t>(window.rows()) * sizeof(T);
  T* host = nullptr;
  {
    const auto writing = container.host_overwrite();
    host = writing.data();
    for (Index col = 0; col < window.cols(); ++col) {
      std::memcpy(host + col * window.leading_dimension(), &values[col * window.rows()], column_bytes);
    }
  }
  if (placement == Placement::both) container.device_read();
  if (placement == Placement::device) container.device_modify();
  if (!window.mirror().is_available(Memory::host, window.region())) {
    for (Index col = 0; col < window.cols(); ++col) {
      std::memset(static_cast<void*>(host + col * window.leading_dimension()), 0xFF, column_bytes);
    }
  }
  return values;
}

/// A vector that holds these values, unless it is to be fresh.
template <class T>
Vector<T> placed(const Context& context, const std::vector<T>& values, Placement placement) {
  Vector<T> vector(context, std::ssize(values));
  place(vector, values, placement);
  return vector;
}

}  // namespace resolvent::testing
