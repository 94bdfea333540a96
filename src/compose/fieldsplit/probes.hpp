#pragma once

// Small experiments on a block A with the diagonal D, from which the defaults are chosen. None depends on the
// signs or the units of the unknowns. All are collective, and block.

#include "compose/fieldsplit/field_blocks.hpp"

namespace resolvent::detail {

/// Whether D⁻¹A has a condition number of about 20 or less, as for a mass matrix. CG then gains more than two
/// digits in a dozen steps, which on an elliptic operator it does not.
template <class T>
bool is_near_its_diagonal(MatrixSource<T>& matrix);

/// `jacobi` if it is, and else `gamg`.
template <class T>
Preconditioner suitable_preconditioner(MatrixSource<T>& matrix) {
  return is_near_its_diagonal(matrix) ? Preconditioner::jacobi : Preconditioner::gamg;
}

/// Whether CG gains more than two digits in two dozen steps with this preconditioner.
template <class T>
bool converges_with(MatrixSource<T>& matrix, const Operator<Native<T>>& inverse);

/// About the least modulus of an eigenvalue of D⁻¹A, by inverse iteration with an approximate inverse.
template <class T>
double least_scaled_eigenvalue(MatrixSource<T>& matrix, const Operator<Native<T>>& inverse);

/// ‖(A − Aᴴ) x‖ / ‖x‖ for a random x, with A scaled to a unit diagonal: about a cell's Péclet number.
/// Rows of the identity are left out, since they may have kept their columns.
template <class T>
double skewness(MatrixSource<T>& matrix);

/// |xᴴA x| / xᴴ|D| x for a random x, where D is another matrix's diagonal: the mean eigenvalue of |D|⁻¹A.
template <class V>
double mean_scaled_eigenvalue(const Operator<V>& matrix, const V* diagonal, const RowLayout& layout);

/// Whether A₁₀ is nearly −A₀₁ᴴ, as in a saddle point whose constraints are negated.
template <class T>
bool has_skew_couplings(FieldBlocks<T>& blocks);

/// 1 or −1: the sign of xᴴ M⁻¹x for a random x, and so of a definite M.
template <class V>
double sign_of_definite(const Operator<V>& inverse, const RowLayout& layout);

}  // namespace resolvent::detail
