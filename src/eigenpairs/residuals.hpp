#pragma once

// The test of an eigenpair. With D_A and D_B the sizes of the rows, α = xᴴD_A x and β = xᴴD_B x, the residual
// r = Ax − λBx is measured as ‖r‖_{W⁻¹} ‖x‖_W / |xᴴBx|, where W = D_A / α + D_B / β. That is ‖r‖ / ‖x‖ if all
// rows are alike, and no change of units alters it. A penalty row has a great weight, which forgives the
// rounding in its residual; but an x that is wrong in such a row raises α, and so loses that favour.

#include "eigenpairs/pencil.hpp"

namespace resolvent::detail {

struct RitzPair {
  /// Methods aim at so many times the rounding error, and accept the second if they can come no nearer.
  static constexpr double roundings_aimed_at = 4;
  static constexpr double roundings_accepted = 128;

  double value = 0;             ///< The Rayleigh quotient.
  double error = 0;             ///< The measure of the residual.
  double rounding = 0;          ///< ε (α + |λ| β) / |xᴴBx|
  double with_a = 0;            ///< xᴴAx
  double with_b = 0;            ///< xᴴBx
  bool has_negative_a = false;  ///< Beyond rounding.
  bool has_negative_b = false;

  double goal(double tolerance, double roundings = roundings_aimed_at) const {
    return tolerance * std::abs(value) + roundings * rounding;
  }
  bool is_zero() const { return std::isfinite(error) && std::abs(value) <= goal(0); }
  bool meets(double tolerance, double roundings = roundings_aimed_at) const {
    return std::isfinite(error) && error <= goal(tolerance, roundings);
  }
};

/// Measures each column of x, and leaves a multiple of its residual in r. Collective.
template <class T>
std::vector<RitzPair> measure_pairs(const Pencil<T>& pencil, const DenseMatrix<T>& x,
                                    const DenseMatrix<T>& ax, const DenseMatrix<T>& bx, DenseMatrix<T> r);

/// The same from new products.
template <class T>
std::vector<RitzPair> measure_pairs(const Pencil<T>& pencil, const DenseMatrix<T>& x);

/// For a vector whose square in the metric seems negative: refutes the metric if rounding cannot explain it.
template <class T>
void examine_negative_square(const Pencil<T>& pencil, const DenseMatrix<T>& x);

}  // namespace resolvent::detail
