#pragma once

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// What a cheap look tells of a matrix. Of an operator, it tells only whether it is Hermitian.
struct MatrixTraits {
  bool is_hermitian = false;
  /// It is also free of the plain signs of an indefinite matrix: a diagonal with a zero or with both signs,
  /// or |aᵢⱼ|² > |aᵢᵢ aⱼⱼ| in a sampled row.
  bool looks_definite = false;
  Index zero_diagonals = 0;
  double weak_share = 0;              ///< Of sampled rows, whose diagonal entry is far from dominant.
  double squared_lengths = 0;         ///< The products that AᴴA takes, or A Aᴴ if A is wide.
  bool is_complex_symmetric = false;  ///< And not Hermitian.
};

}  // namespace resolvent::detail
