#pragma once

#include "resolvent/dense_matrix.hpp"

namespace resolvent::detail {

/// A complex lower triangle stands for two matrices, and only the upper one can say which is meant.
enum class ComplexSymmetry {
  unknown,    ///< The upper triangle is no image of the lower one, or it makes no difference.
  symmetric,  ///< A = Aᵀ, but for rounding, and A ≠ Aᴴ.
  hermitian,  ///< A = Aᴴ off the diagonal, but for rounding, and A ≠ Aᵀ.
};

/// It is unknown for a matrix that is real, not square, or distributed. Blocks.
template <class T>
ComplexSymmetry complex_symmetry_of(const DenseMatrix<T>& a);

}  // namespace resolvent::detail
