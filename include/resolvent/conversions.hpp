#pragma once

// Between sparse and dense storage, on the context's device.

#include "resolvent/dense_matrix.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

/// Repeated entries add up, in their order.
template <Scalar T>
DenseMatrix<T> to_dense(const SparseMatrix<T>& matrix);

/// Zeros are left out, and each row's columns ascend. Blocks.
template <Scalar T>
SparseMatrix<T> to_sparse(const DenseMatrix<T>& matrix);

}  // namespace resolvent
