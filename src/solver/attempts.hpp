#pragma once

#include "solver/automatic/escalation.hpp"
#include "solver/set_up.hpp"

namespace resolvent::detail {

/// The solve of one panel of right-hand sides: one attempt after another, until the planner or the columns
/// run out.
template <class T>
class Attempts {
 public:
  using V = Native<T>;

  struct Panel {
    Columns<const V> b;
    Columns<V> x;
    Index first_column;
    int width;  ///< Of the workspace.
    Orientation orientation;
  };

  /// Both tolerances are multiplied by the share. `guesses` is memory that outlives the solve, for the next.
  Attempts(SetUp<T>& set_up, const Panel& panel, double tolerance_share, Buffer<V>& guesses);

  /// The set-up is ready for the first attempt. Collective, and blocks.
  std::vector<Report> run();
  /// In place of that, if the set-up was interrupted: x is the guess, or zero.
  std::vector<Report> without_set_up();

 private:
  std::optional<AttemptFailure> attempt(bool is_first);
  CheckedSolve<V> checked_solve(Index iterations_left, const Watchers& watchers);
  MethodFacts<V> method_facts();
  bool factors_may_add_digits() const;
  Report report_of(const Verdict& verdict, Index iterations_left) const;
  Diagnosis diagnosis_of(const Report& report, const Verdict& verdict, const V* b, const V* x, bool is_first);

  SetUp<T>& set_up_;
  const SolverInputs<T>& inputs_;
  OrientedSystem<T>& system_;
  Panel panel_;
  double relative_tolerance_;
  double absolute_tolerance_;
  bool factors_added_nothing_;  // In an earlier solve with these values.
  std::vector<Escalation<V>> columns_;
};

}  // namespace resolvent::detail
