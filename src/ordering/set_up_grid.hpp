#pragma once

#include "core/launch.hpp"

namespace resolvent::detail {

/// An analysis is hundreds of light kernels, after each of which a CPU's threads wait for one another. That
/// is slow on a busy machine, so it takes more items than usual to earn a thread.
inline Index weight_in_set_up(const Backend& backend, Index items) {
  constexpr Index items_as_one = 16;
  return backend.is_accelerator() ? items : items / items_as_one;
}

inline Grid grid_in_set_up(const Backend& backend, Index items) {
  return grid_of_tiles(backend, weight_in_set_up(backend, items));
}

}  // namespace resolvent::detail
