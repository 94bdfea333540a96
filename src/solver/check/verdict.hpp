#pragma once

#include <optional>

#include "krylov/progress.hpp"
#include "krylov/steering.hpp"
#include "resolvent/report.hpp"

namespace resolvent::detail {

/// From this relative error on, no digit is certain.
inline constexpr double no_digit = 0.1;

/// The norms of a vector like b. W equilibrates the rows.
struct ResidualNorms {
  double plain = 0;     ///< ‖r‖
  double weighted = 0;  ///< ‖W r‖
};

/// Of a residual near the level of rounding.
struct BackwardError {
  /// max |rᵢ| / (|A| u + |b|)ᵢ, where u is the size of each unknown's field (after Oettli and Prager).
  double componentwise = 0;
  /// Of r without the rows that are down to their rounding, if the noise in those would drown the others.
  std::optional<ResidualNorms> unresolved{};
};

/// What was recomputed from the matrix.
struct TrueResidual {
  ResidualNorms norms;
  double largest = 0;    ///< Of W r, in modulus.
  double x_largest = 0;  ///< Of x.
  double rounding = 0;   ///< A bound on what the rounding of its own sums may have taken from ‖W r‖.
  std::optional<double> largest_term{};  ///< Of W |A| |x|, if it was asked for.
  std::optional<double> slope{};         ///< For least squares: ‖Aᴴr‖ / (‖A‖ ‖r‖).
  std::optional<BackwardError> backward{};

  /// Of what the next run starts from.
  const ResidualNorms& open_part() const {
    return backward && backward->unresolved ? *backward->unresolved : norms;
  }
};

enum class Criterion {
  residual,   ///< ‖r‖ alone, or the slope.
  error,      ///< ‖r‖, ‖W r‖ and the estimated error.
  auxiliary,  ///< For the solves that estimate an error: ‖W r‖ alone, or as far as rounding lets it fall.
};

/// Judges one right-hand side by its true residuals and by estimates of its error: whether it is solved,
/// whether another run of the method may help, and what that run should aim for. Nothing else in the library
/// reports success.
class Verdict {
 public:
  struct Rules {
    double relative_tolerance;
    double absolute_tolerance;
    Index max_iterations;
    double epsilon;  ///< Of the scalar type.
    Criterion criterion;
    double matrix_norm = 0;  ///< For least squares, and else 0.
    RateTest rate_test{};
    bool must_run = false;  ///< A direct solve applies its factors to any guess.
    bool has_complete_factors = false;
    bool only_measures = false;  ///< There is no method to run, or to estimate an error with.
  };

  Verdict(const Rules& rules, const ResidualNorms& rhs);

  /// Whether it wants that residual's backward error along with it.
  bool needs_backward_error(const TrueResidual& residual) const;
  /// The same for its largest term.
  bool needs_largest_term(const TrueResidual& residual) const;
  /// Whether that residual would end the iteration.
  bool meets_tolerances(const TrueResidual& residual) const;

  /// Whether the present one meets the tolerances that the user gave.
  bool meets_requirements() const { return is_within(required_, residual_); }

  /// Takes the residual of an x that no run has just left: the first, or one that was measured again.
  void take(const TrueResidual& residual);
  /// Takes the outcome of a run, the norm of the residual that it started from (r, or on the left M⁻¹r), and
  /// the true residual that it left.
  void review(const Progress& outcome, double starting_norm, const TrueResidual& residual);

  /// The residual will do, and one of the next six calls must follow.
  bool awaits_estimate() const { return awaits_estimate_; }
  /// Succeeds, and returns true, if the error of every field is small enough. Errors are relative.
  bool accept(std::optional<double> error, double field_error);
  /// Goes on to that ‖W r‖, or else to the level of rounding. take() must follow.
  void demand(double weighted_norm, double error);
  /// Ends with an x that nothing improves. If its error is large, only a small residual makes it a success.
  void settle(double error, double field_error);
  /// Succeeds with an x that is right for A and b as they are stored, but that rounding them changes so much.
  void accept_as_stored(double sensitivity);
  /// Ends with one of a singular system's solutions, whose residual met the tolerances.
  void accept_singular(const TrueResidual& residual);
  void conclude(StopReason reason, std::optional<double> error = {});

  /// Empty while there should be another run, or an estimate.
  const std::optional<StopReason>& reason() const { return reason_; }
  Goal next_goal() const;
  /// Each norm's distance from its target, over the greater of the two distances.
  NormShares distances() const;
  /// Whether a residual that is small enough in the plain norm is likely to be so in the weighted one.
  bool plain_norm_steers(double root_mean_square_weight) const;
  /// A later run, in which the method may blow up, gets no more than so many further iterations.
  void limit_iterations(Index more) {
    rules_.max_iterations = std::min(rules_.max_iterations, iterations_ + more);
  }

  const Rules& rules() const { return rules_; }
  const ResidualNorms& rhs() const { return rhs_; }
  const TrueResidual& residual() const { return residual_; }
  Index iterations() const { return iterations_; }
  double tolerance() const { return tolerance_; }
  double allowed_error() const;
  double relative_residual() const { return relative(residual_.norms).plain; }
  double equilibrated_residual() const { return relative(residual_.norms).weighted; }
  /// The plain one, unless the equilibrated one is far greater. It ranks attempts.
  double worst_residual() const { return worst_of(residual_.norms); }
  double first_relative_residual() const { return relative(first_).plain; }
  double first_worst_residual() const { return worst_of(first_); }
  /// By how much ‖W r‖ has fallen.
  double reduction() const { return residual_.norms.weighted / first_.weighted; }
  /// Whether x is as good as the precision allows, going by its residual.
  bool is_backward_stable() const { return is_stable_; }
  /// The same, without the allowance for a backward error that has only stopped falling.
  bool has_least_backward_error() const;
  /// Whether the residual met the tolerances at some time, but the error could not be shown to be small.
  bool was_in_doubt() const { return was_in_doubt_; }
  const std::optional<double>& estimated_error() const { return error_; }

  /// That of the worst field, where nothing could make it small enough. Else 0.
  double field_error() const { return field_error_; }
  /// What accept_as_stored() was given. Else 0.
  double sensitivity() const { return sensitivity_; }

 private:
  ResidualNorms relative(const ResidualNorms& norms) const;
  double worst_of(const ResidualNorms& norms) const;
  bool is_least_squares() const { return rules_.matrix_norm > 0; }
  bool is_within(const ResidualNorms& targets, const TrueResidual& residual) const;
  double wanted_reduction(const ResidualNorms& from) const;
  bool is_down_to_rounding(bool has_stalled) const;
  bool ends_iteration(bool has_stalled);
  bool is_behind() const;
  std::optional<StopReason> reason_to_give_up(const Progress& outcome, double starting_norm);

  Rules rules_;
  ResidualNorms rhs_;
  double tolerance_;        // Relative, with the absolute one counted in.
  ResidualNorms required_;  // By the tolerances.
  ResidualNorms targets_;   // Lower, once an estimate has asked for that.
  TrueResidual residual_;
  ResidualNorms first_;
  ResidualNorms best_;
  double best_slope_ = 1;
  double best_starting_norm_ = std::numeric_limits<double>::infinity();
  Index iterations_ = 0;
  double margin_ = 1;
  int fruitless_runs_ = 0;
  bool has_begun_ = false;
  bool is_stable_ = false;
  bool awaits_estimate_ = false;
  bool was_in_doubt_ = false;
  bool owes_a_run_ = false;
  std::optional<double> error_;
  double field_error_ = 0;
  double sensitivity_ = 0;
  std::optional<StopReason> reason_;
};

}  // namespace resolvent::detail
