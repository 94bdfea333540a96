#pragma once

#include "ksp_hooks.hpp"
#include "resolvent/solver.hpp"
#include "system.hpp"

namespace resolvent::petsc {

/// Keeps a KSP's monitors, history and convergence test informed through one KSPSolve(), and gives it the
/// outcome. A program's test may ask for more than the tolerances, so there can be several runs of the
/// solver.
class Watch {
 public:
  Watch(KSP ksp, double rhs_norm);

  /// Fills in the tolerances, the iteration limit and the norm of the next run.
  void set_goal(Request& request) const;

  /// Before each run. This object must last through it.
  void attach(Solver<Number>& solver);

  /// After each run. Returns whether the KSP now has a reason to stop.
  bool conclude(const Report& report);

 private:
  void show(const Iterate& iterate);
  KSPConvergedReason reason_for(const Report& report, double residual_norm) const;
  KSPConvergedReason judge_by_test(const Report& report, double residual_norm);
  KSPConvergedReason aim_lower(const Report& report, double residual_norm);
  bool asks_test() const { return test_ == Test::variant || test_ == Test::programs; }

  KSP ksp_;
  Test test_;
  double rhs_norm_;
  NormType norm_type_;
  Tolerances tolerances_;  // The KSP's.
  Tolerances goal_;        // The next run's.
  Index max_iterations_ = 0;
  bool is_confirming_ = false;    // Whether the test is content, and only the solver's own remains.
  Index earlier_iterations_ = 0;  // Of the runs that have ended.
  bool has_run_ = false;
  KSPConvergedReason tests_answer_ = KSP_CONVERGED_ITERATING;  // To the method's latest estimate.
};

}  // namespace resolvent::petsc
