#pragma once

#include <functional>
#include <span>
#include <string>

#include "krylov/progress.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Looks at a run between its iterations, while outcome() is up to date and preview() may be called.
struct Observer {
  std::function<bool()> look;    ///< Returns false to end the run, with columns still running. May be empty.
  bool every_iteration = false;  ///< Else it looks too seldom to slow the run.
};

/// Improves on x = 0 for A x = b with a b of norm 1, on several columns at once.
template <class V>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Where the caller puts b before a run, and finds x after it. The caller may use both between runs.
  virtual Columns<V> right_hand_sides() const = 0;
  virtual Columns<V> solutions() const = 0;

  /// Call it once the last run is over. It returns with its last kernels still on the stream.
  virtual void run(std::span<const Goal> goals, const Observer& observer) = 0;

  /// How a column's run ended. Read it after a wait.
  virtual Progress outcome(int column) const = 0;

  /// What solutions() would hold if the run ended now. It does not disturb the run.
  virtual void preview(Columns<V> x) const = 0;

  /// False if it keeps something that it learnt from the operators' values.
  virtual bool outlives_values() const { return true; }

  /// The method's own settings, in a few words.
  virtual std::string describe() const { return {}; }
};

}  // namespace resolvent::detail
