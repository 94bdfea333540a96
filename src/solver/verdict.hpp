#pragma once

#include <optional>

#include "krylov/progress.hpp"
#include "resolvent/report.hpp"

namespace resolvent::detail {

/// What was recomputed from the matrix.
struct TrueResidual {
  double norm = 0;
  std::optional<double> slope{};  ///< For least squares: ‖Aᴴr‖ / (‖A‖ ‖r‖).
};

/// Judges one right-hand side by its true residuals: whether it is solved, whether another run of the method
/// may help, and what that run should aim for. Nothing else in the library reports success.
class Verdict {
 public:
  struct Rules {
    double relative_tolerance;
    double absolute_tolerance;
    Index max_iterations;
    double epsilon;          ///< Of the scalar type.
    double matrix_norm = 0;  ///< For least squares, and else 0.
    Pace pace{};
  };

  Verdict(const Rules& rules, double rhs_norm, const TrueResidual& residual);

  /// Whether the residual is small enough.
  static bool accepts(const Rules& rules, double rhs_norm, const TrueResidual& residual);

  /// Takes the outcome of a run, the norm of the residual that it started from (r, or on the left M⁻¹r), and
  /// the true residual that it left.
  void review(const Progress& outcome, double starting_norm, const TrueResidual& residual);

  /// Takes the true residual that a solve with factors left.
  void review_direct(const TrueResidual& residual);

  /// The user wants no further run.
  void interrupt() { reason_ = reason_.value_or(StopReason::interrupted); }

  /// Empty while there should be another run.
  const std::optional<StopReason>& reason() const { return reason_; }
  Goal next_goal() const;

  Index iterations() const { return iterations_; }
  double residual_norm() const { return residual_norm_; }
  double rhs_norm() const { return rhs_norm_; }
  double relative_residual() const { return relative(residual_norm_); }
  double first_relative_residual() const { return relative(first_residual_norm_); }
  std::optional<double> slope() const { return slope_; }

 private:
  double relative(double norm) const { return rhs_norm_ == 0 ? norm : norm / rhs_norm_; }
  bool is_behind() const;
  std::optional<StopReason> reason_to_give_up(const Progress& outcome, double starting_norm);

  Rules rules_;
  double rhs_norm_;
  double first_residual_norm_;
  double residual_norm_;
  double best_residual_norm_;
  std::optional<double> slope_;
  double best_slope_;
  double best_starting_norm_ = std::numeric_limits<double>::infinity();
  Index iterations_ = 0;
  double margin_ = 1;
  int fruitless_runs_ = 0;
  std::optional<StopReason> reason_;
};

}  // namespace resolvent::detail
