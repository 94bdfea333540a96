#pragma once

// Right-hand sides and solutions, a few columns at a time.

#include <algorithm>

#include "core/memory/mirror.hpp"
#include "core/operation.hpp"
#include "resolvent/error.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The most columns that are solved together. They share their launches, and each reading of the matrix.
/// A work vector holds them all, in at most 128 MiB of doubles.
inline int widest_panel(Index rows) {
  constexpr Index entries_in_a_work_vector = Index{1} << 24;
  return static_cast<int>(std::clamp<Index>(entries_in_a_work_vector / std::max<Index>(rows, 1), 1, 16));
}

/// Up to `width` of a leased window's columns.
template <class Value>
Columns<Value> panel_of(const Lease& lease, const Window& window, Index first, int width) {
  const Index stride = window.rows() > 0 ? window.leading_dimension() : 0;
  return {static_cast<Value*>(lease.data()) + first * stride, stride,
          static_cast<int>(std::min<Index>(width, window.cols() - first))};
}

/// Throws unless b and x fit each other and a matrix, and x has memory of its own. The values are null if it
/// has none.
inline void require_system(const Context& context, Index rows, Index cols, const Window* matrix_values,
                           const Window& b, const Window& x) {
  require_same_context("solve", context, b.context());
  require_same_context("solve", context, x.context());
  require_size("solve", "the length of b", b.rows(), rows);
  require_size("solve", "the length of x", x.rows(), cols);
  require_size("solve", "the number of columns of x", x.cols(), b.cols());
  for (const Window* input : {&b, matrix_values}) {
    if (input != nullptr && x.mirror().aliases(x.region(), input->mirror(), input->region())) {
      throw AccessError("solve: x uses the same memory of the user's as b or the matrix");
    }
  }
}

}  // namespace resolvent::detail
