#pragma once

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// What sampled rows say of the spectrum. B is A scaled to a unit diagonal, and a row's sum is relative to
/// its diagonal entry. Rows and columns with a zero on the diagonal are left out.
struct RowSample {
  double off_diagonal_sum = 1;      ///< The mean of Σⱼ |bᵢⱼ| over j ≠ i. It is 1 for a Laplacian.
  double off_diagonal_squares = 0;  ///< The mean of Σⱼ |bᵢⱼ|².
  /// The geometric mean of the rows' sums. It is the eigenvalue of a smooth vector, as a mass term raises it.
  double smooth_eigenvalue = 1e-8;
  /// If nearly all sums are negative, as in Helmholtz's equation, minus their mean. Else 0.
  double negative_shift = 0;
  /// Most rows are neither dominant nor add up to zero, so constants are not the slow modes.
  bool lacks_constants = false;

  /// On average, and to within a twentieth.
  bool is_dominant() const { return off_diagonal_sum <= 1.05; }
};

/// What a cheap look tells of a matrix. Of an operator, it tells only whether it is Hermitian.
struct MatrixTraits {
  bool is_hermitian = false;
  /// It is also free of the plain signs of an indefinite matrix: a diagonal with a zero or with both signs,
  /// or |aᵢⱼ|² > |aᵢᵢ aⱼⱼ| in a sampled row.
  bool looks_definite = false;
  Index zero_diagonals = 0;
  Index opposite_diagonals = 0;       ///< Those of the rarer sign.
  double weak_share = 0;              ///< Of sampled rows, whose diagonal entry is far from dominant.
  double squared_lengths = 0;         ///< The products that AᴴA takes, or A Aᴴ if A is wide.
  bool is_complex_symmetric = false;  ///< And not Hermitian.
  RowSample rows{};
};

/// How the matrix's graph grows around a row.
struct Growth {
  static constexpr int expander = 4;

  int dimension = 3;    ///< A ball of radius r holds about r^dimension rows. At most `expander`.
  double frontier = 0;  ///< The rows on the rim of a ball that holds them all. 0 if that is not known.
};

}  // namespace resolvent::detail
