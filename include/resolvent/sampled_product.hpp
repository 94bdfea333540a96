#pragma once

// The entries of a product of two dense matrices at a sparse pattern, without forming that product. This is
// how the gradient of a solve reaches a sparse matrix: for x = A⁻¹b and y = A⁻ᵀ ∂f/∂x, ∂f/∂A is −y xᵀ.

#include "resolvent/dense_matrix.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

/// values(k, 0) = (left rightᵀ)(i, j), where the pattern's entry k is at (i, j). Nothing is conjugated, and
/// the pattern's own values are not read. For one rank.
///
/// If `values` has several columns, those of `left` and `right` are cut into as many equal groups, and each
/// group gives one of them.
template <Scalar T>
void sampled_product(const SparseMatrix<T>& pattern, const DenseMatrix<T>& left, const DenseMatrix<T>& right,
                     DenseMatrix<T>& values);

/// The same at (rows[k], columns[k]), which may be in any order and may repeat. They are checked. Blocks.
template <Scalar T>
void sampled_product(IndexSpan rows, IndexSpan columns, const DenseMatrix<T>& left,
                     const DenseMatrix<T>& right, DenseMatrix<T>& values, Memory where = Memory::host);

}  // namespace resolvent
