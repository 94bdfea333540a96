#pragma once

#include "resolvent/sparse_matrix.hpp"

namespace resolvent::detail {

/// Whether the matrix is square and finite, and each a(j, i) is exactly −a(i, j). Collective.
template <class T>
bool is_skew_symmetric(const SparseMatrix<T>& matrix);

}  // namespace resolvent::detail
