#pragma once

// The test of success, for every method. With r = b − Ax, let wᵢ be the 1-norm of row i, and tᵢ = (|A||x| +
// |b|)ᵢ the size of its terms. The probe z solves Az = Wg for a random g, and so samples the rows of A⁻¹W.
//
//   max |r| / t             is the backward error, which no scaling of rows or columns changes (Oettli and
//                           Prager, Numer. Math. 6, 1964).
//   ρ = max (|r| + εt) / w  gives the error: |x − x*| ≤ ρ |A⁻¹| w, which is at most about ρ √n max |z|.
//   max |A||z| / w          samples a norm of |A||A⁻¹|. That is at least the condition number in the best of
//                           all units (Bauer, Numer. Math. 5, 1963), so no units can hide a singular matrix.

#include "batch/arithmetic.hpp"

namespace resolvent::detail::batch {

/// A backward error of so many ε is as good as the precision allows.
inline constexpr double rounding_level = 16;
/// The residual with its rows weighted may be so many times the tolerance.
inline constexpr double weighted_allowance = 10;
/// No tolerance allows a greater error.
inline constexpr double greatest_error = 0.1;
/// A matrix counts as singular if ε times its condition number, in the best units, is above this.
inline constexpr double singular_from = 1e-2;

struct Tolerances {
  double relative = 0;
  double absolute = 0;
  double least_error = 0;         ///< The error that is allowed however tight the tolerance is.
  double error_per_residual = 0;  ///< A looser one allows so many times itself.
  double spread = 0;  ///< About √n: how far ‖A⁻¹W‖ may be above the probe's largest entry.
};

/// The sums along one row.
template <class V>
struct RowSums {
  V residual{};
  RealOf<V> terms = 0;
  RealOf<V> probe_terms = 0;

  RV_KERNEL void add_rhs(V b) {
    residual += b;
    terms += size_of(b);
  }
  RV_KERNEL void add(V entry, V x, RealOf<V> probe) {
    subtract_product(residual, entry, x);
    terms += size_of(entry) * size_of(x);
    probe_terms += size_of(entry) * probe;
  }
  RV_KERNEL void operator+=(const RowSums& other) {
    residual += other.residual;
    terms += other.terms;
    probe_terms += other.probe_terms;
  }
};

/// What the test needs to know of one right-hand side, for a matrix of V.
template <class V>
struct Measures {
  Largest backward_error;
  Largest weighted_residual;  ///< ρ
  Largest weighted_rhs;
  Largest solution;
  Largest probe;
  Largest condition;
  double residual_squares = 0;
  double rhs_squares = 0;

  /// `unit` is that of b, and keeps the squares in range.
  template <class Sum>
  RV_KERNEL void add_row(const RowSums<Sum>& row, V b, double norm, double unit) {
    const double weight = quick_reciprocal(norm);
    const double residual = size_of(row.residual);
    const double underflow = std::numeric_limits<RealOf<V>>::min() * (1 + norm);
    backward_error.add(residual * quick_reciprocal(row.terms + underflow));
    weighted_residual.add((residual + epsilon<V> * row.terms) * weight);
    weighted_rhs.add(size_of(b) * weight);
    condition.add(row.probe_terms * weight);
    residual_squares += abs_squared(unit * widen(row.residual));
    rhs_squares += abs_squared(unit * widen(b));
  }

  RV_KERNEL void add_unknown(V x, double probe_entry) {
    solution.add(size_of(x));
    probe.add(probe_entry);
  }

  RV_KERNEL void operator+=(const Measures& other) {
    backward_error += other.backward_error;
    weighted_residual += other.weighted_residual;
    weighted_rhs += other.weighted_rhs;
    solution += other.solution;
    probe += other.probe;
    condition += other.condition;
    residual_squares += other.residual_squares;
    rhs_squares += other.rhs_squares;
  }
};

/// A shortfall is the factor by which a test is missed: it is passed at 1 or less, and never with NaN.
struct Judgement {
  double relative_residual;
  double tolerance;  ///< The relative one, or what the absolute one amounts to.
  double error;
  double allowed_error;
  double componentwise;  ///< The residual's shortfall, with each equation held to the size of its own terms.
  double normwise;       ///< The same against the largest weighted terms.
  double singularity;    ///< The shortfall of the evidence that the matrix is not singular.

  RV_KERNEL double error_shortfall() const {
    return greater(error * quick_reciprocal(allowed_error), singularity);
  }

  /// For factors with one probe. A random vector can be nearly orthogonal to a null vector, so double
  /// precision spends some of its digits on a margin, and leaves what is doubtful to a closer look.
  template <class V>
  RV_KERNEL bool is_beyond_doubt() const {
    constexpr double margin = sizeof(RealOf<V>) == 8 ? 64 : 1;
    return componentwise <= 1 && margin * error_shortfall() <= 1;
  }
};

template <class V>
RV_KERNEL Judgement judge(const Measures<V>& found, double unit, const Tolerances& tolerances) {
  const auto ratio = [](double a, double b) { return a == 0 ? 0 : a * quick_reciprocal(b); };
  const double residual = std::sqrt(ratio(found.residual_squares, found.rhs_squares));
  double tolerance = tolerances.relative;
  if (tolerances.absolute > 0)
    tolerance = greater(tolerance, lesser(tolerances.absolute * unit / std::sqrt(found.rhs_squares), 1.0));
  const double per_tolerance = quick_reciprocal(tolerance);
  const auto shortfall = [&](double weighted, double backward_error) {
    return lesser(greater(residual, weighted * (1 / weighted_allowance)) * per_tolerance,
                  backward_error * (1 / (rounding_level * epsilon<V>)));
  };
  const double against_b = ratio(found.weighted_residual.value(), found.weighted_rhs.value());
  const double against_x = ratio(found.weighted_residual.value(), found.solution.value());
  const double backward_error = found.backward_error.value();
  return {
      .relative_residual = residual,
      .tolerance = tolerance,
      .error = greater(tolerances.spread * found.probe.value() * against_x, against_b),
      .allowed_error =
          lesser(greater(tolerance * tolerances.error_per_residual, tolerances.least_error), greatest_error),
      .componentwise = shortfall(backward_error, backward_error),
      .normwise = shortfall(against_b, against_x),
      .singularity = ratio(epsilon<V> * tolerances.spread * found.condition.value(), tolerances.least_error)};
}

}  // namespace resolvent::detail::batch
