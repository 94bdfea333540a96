#pragma once

#include <string>

#include "ksp/criteria.hpp"
#include "ksp/differences.hpp"

namespace resolvent::petsc {

/// Keeps a KSP's monitors, history and convergence test informed through one KSPSolve(), and gives it the
/// outcome. A program's test may ask for more than the tolerances, so there can be several runs of the
/// solver.
class Watch {
 public:
  /// The floor is used, and kept up to date, only if the matrix is made of finite differences.
  Watch(KSP ksp, Mat matrix, double rhs_norm, DifferencingFloor& floor);

  /// Fills in the limits and the norm of the next run, and whether it starts from x.
  void set_goal(Request& request) const;

  /// Before each run. This object must last until detach().
  void attach(Solver<Number>& solver);
  static void detach(Solver<Number>& solver);

  /// After each run. Returns whether the KSP now has a reason to stop.
  bool conclude(const Report& report);

  /// Lines on the outcome if finite differences kept the solve from its tolerance, and else empty.
  const std::string& shortfall() const { return shortfall_; }

 private:
  void show(const Iterate& iterate);
  KSPConvergedReason judge_differences(const Report& report, double residual_norm);
  KSPConvergedReason stop_at_floor(const Report& report);
  KSPConvergedReason judge_by_test(const Report& report, double residual_norm);
  KSPConvergedReason aim_lower(const Report& report, double residual_norm);
  bool asks_test() const { return criteria_.asks_test(); }

  KSP ksp_;
  Criteria criteria_;
  double rhs_norm_;
  Limits goal_;  // The next run's.
  DifferencingFloor& floor_;
  Mat differenced_ = nullptr;     // The matrix, if its products are finite differences.
  bool is_confirming_ = false;    // Whether the test is content, and only the solver's own remains.
  Index earlier_iterations_ = 0;  // Of the runs that have ended.
  bool has_run_ = false;
  std::string shortfall_;
  KSPConvergedReason tests_answer_ = KSP_CONVERGED_ITERATING;  // To the method's latest estimate.
};

}  // namespace resolvent::petsc
