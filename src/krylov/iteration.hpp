#pragma once

#include <span>

#include "krylov/progress.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Improves on x = 0 for A x = b with ‖b‖ = 1, on several columns at once.
template <class V>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Where the caller puts b before a run, and finds x after it. The caller may use both between runs.
  virtual Columns<V> right_hand_sides() const = 0;
  virtual Columns<V> solutions() const = 0;

  /// Call it once the last run is over. It returns with its last kernels still on the stream.
  virtual void run(std::span<const Goal> goals) = 0;

  /// How a column's run ended. Read it after a wait.
  virtual Progress outcome(int column) const = 0;
};

}  // namespace resolvent::detail
