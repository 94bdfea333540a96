#pragma once

#include <functional>
#include <span>
#include <string>

#include "krylov/progress.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Hears of a column's progress after each of its iterations.
using Observer = std::function<void(int column, const Progress&)>;

/// Improves on x = 0 for A x = b with ‖b‖ = 1, on several columns at once.
template <class V>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Where the caller puts b before a run, and finds x after it. The caller may use both between runs.
  virtual Columns<V> right_hand_sides() const = 0;
  virtual Columns<V> solutions() const = 0;

  /// Call it once the last run is over. It returns with its last kernels still on the stream.
  /// The observer may be empty.
  virtual void run(std::span<const Goal> goals, const Observer& observer) = 0;

  /// How a column's run ended. Read it after a wait.
  virtual Progress outcome(int column) const = 0;

  /// False if it keeps something that it learnt from the operators' values.
  virtual bool outlives_values() const { return true; }

  /// The method's own settings, in a few words.
  virtual std::string describe() const { return {}; }
};

}  // namespace resolvent::detail
