#pragma once

#include "solver/check/checked_solve.hpp"

namespace resolvent::detail {

/// Estimates the error of each x whose residual will do, and gives the verdict that. It takes the cheapest
/// evidence that can be trusted:
///
/// 1. A bound from diagonal dominance, or an estimate from the rate of convergence where the matrix leaves no
///    room for an eigenvalue that the iteration has not met.
/// 2. A bound from a probe: one solve with a random right-hand side, for each set of values.
/// 3. For an x at the level of rounding, a step of refinement from a residual that is perturbed by its
///    rounding. Unless that step is tiny, a second solve tells the error of x from the perturbation's effect.
///
/// Least squares instead solves for a known vector along with the error. All calls are collective, and block.
template <class V>
class ErrorCheck {
 public:
  ErrorCheck(const CheckedSolve<V>& solve, Columns<const V> b, Columns<V> x, std::span<Verdict> verdicts)
      : solve_(solve), b_(b), x_(x), verdicts_(verdicts), histories_(verdicts.size()) {}

  /// Leaves no verdict waiting for an estimate. False if the user interrupted it.
  bool estimate();
  /// Once all have ended: goes back to a singular system's solution where going on has only spoilt it.
  void finish();

 private:
  /// max |x − x*|, and that over the size of each entry of x, where the evidence gives it.
  struct Estimate {
    double absolute = std::numeric_limits<double>::infinity();
    double entrywise = std::numeric_limits<double>::infinity();
  };

  /// What is nearly free while the method's vectors still hold the residual.
  struct CheapEvidence {
    Estimate by_dominance;
    Estimate by_rate;
    double reciprocal_of_x = std::numeric_limits<double>::infinity();  ///< Of its least entry.
  };

  /// Of a change to x: over the largest entry of x, and the most in any field, over that field's size.
  struct RelativeSize {
    double overall = 0;
    double in_a_field = 0;

    RelativeSize at_least(const RelativeSize& other) const {
      return {std::max(overall, other.overall), std::max(in_a_field, other.in_a_field)};
    }
  };

  /// What a solve for a correction has shown.
  struct CorrectionEstimate {
    StopReason outcome = StopReason::converged;
    RelativeSize error;
    double field_ratio = 1;  ///< How many times smaller than x its smallest field is.
  };

  struct History {
    Buffer<V> saved_x;
    std::optional<TrueResidual> saved_residual;
    bool saved_is_singular = false;
    int corrections = 0;
    double last_correction = std::numeric_limits<double>::infinity();
    RelativeSize sensitivity;  ///< The most that a perturbation by rounding has changed x.
  };

  const ResidualMeter<V>& meter() const { return solve_.meter; }
  Conditioning<V>& conditioning() const { return solve_.conditioning; }
  const RowStructure& structure() const { return conditioning().equilibration().structure(); }
  /// And its range is unknown, so that no solve for a random vector can converge.
  bool is_known_singular() const {
    return solve_.null_space != nullptr ? solve_.beyond_range == nullptr
                                        : structure().rows_sum_to_zero || solve_.facts.has_met_null_vectors;
  }
  double root_of_rows() const { return std::sqrt(static_cast<double>(meter().all_rows)); }
  Uniform<double> noise(std::uint64_t seed, Index own) const {
    return Uniform<double>(seed, meter().ranks().total_before(own));
  }

  std::vector<Verdict> solve_auxiliary(int column, Columns<V> b, Columns<V> x, double tolerance,
                                       Index iterations);
  Index budget(const Verdict& verdict) const;
  Verdict solve_for_noise(int column, double tolerance, Index iterations, V* v, bool with_residual);
  void save(int column, const TrueResidual& residual);
  void restore(int column);

  // In error_bounds.cpp.
  CheapEvidence cheap_evidence(int column);
  std::optional<double> condition_from_rate(const Verdict& verdict);
  bool accept(int column, const Estimate& estimate, double doubt, std::optional<double>& field_ratio);
  double short_probe(int column);
  bool purifies_to_null_vector(int column, V* v);
  void probe(int column);
  bool judge_by_bounds(int column, const CheapEvidence& cheap);
  void hold_if_compatible(int column);

  // In error_refinement.cpp.
  void refine(const std::vector<int>& columns);
  double refinement_tolerance(int column) const;
  CorrectionEstimate estimate_from(int column, const V* correction);
  StopReason resolve_small_fields(int column, const V* rhs, V* correction);
  CorrectionEstimate complete_correction(int column, const V* rhs, V* correction, const Verdict& outcome);
  bool matrix_limits_digits(int column, double error);
  bool accept_refined(int column, const RelativeSize& error);
  void apply_correction(int column, const V* correction, const RelativeSize& error);
  void blame_method(int column);
  bool judge_as_stored(int column, V* perturbed);
  bool rounding_hides_a_load(int column);
  void judge_correction(int column, V* correction, const CorrectionEstimate& estimate);
  void judge_least_squares(int column);

  const CheckedSolve<V>& solve_;
  Columns<const V> b_;
  Columns<V> x_;
  std::span<Verdict> verdicts_;
  std::vector<History> histories_;
  bool has_used_method_ = false;
  bool is_interrupted_ = false;
};

}  // namespace resolvent::detail
