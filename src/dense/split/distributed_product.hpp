#pragma once

#include "resolvent/dense_matrix.hpp"

namespace resolvent::detail {

/// C = alpha left(A) right(B) + beta C, for a distributed A. Call it inside together(), with sizes checked.
///
/// A's columns stand for the rows from `first` on: of right(B), or of C if `left` transposes.
template <class T>
void multiply_across_ranks(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& c,
                           const MatrixProduct<T>& product, Index first);

}  // namespace resolvent::detail
