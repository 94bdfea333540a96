#pragma once

// The operations that make one sparse matrix from others. Each analyses the patterns on the device, and
// blocks. On several ranks each is collective, and a rank fetches only the rows that its own result needs.

#include <type_traits>

#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

/// A result that keeps its operands and the analysis of their patterns. Moving it into a SparseMatrix frees
/// both, unless a solver or another DerivedMatrix still uses it. Each row's columns ascend, and entries that
/// cancel stay in the pattern.
///
/// A Solver or a SparseFactorisation made from it refreshes it when an operand has changed, even after this
/// object is gone. If that would undo a change made to the result in place, it throws InputError instead.
template <Scalar T>
class DerivedMatrix : public SparseMatrix<T> {
 public:
  /// Computes the values again, from the operands' current ones. An operand that is itself derived, and out
  /// of date, is refreshed first. It analyses nothing, and on one rank does not block.
  void refresh();

 private:
  friend struct detail::Internals;
  explicit DerivedMatrix(SparseMatrix<T> matrix) : SparseMatrix<T>(std::move(matrix)) {}
};

/// Aᵀ, whose rows have A's column layout, and whose columns have its row layout. Like the adjoint, it keeps
/// repeated entries apart, unless they change rank; the other operations add them up.
template <Scalar T>
DerivedMatrix<T> transpose(const SparseMatrix<T>& a);

/// Aᴴ
template <Scalar T>
DerivedMatrix<T> adjoint(const SparseMatrix<T>& a);

/// Entry (i, j) is A(rows[i], cols[j]). A row may be listed more than once, but a column may not.
/// Each rank lists, by any global indices of A, the rows and the columns that it will own in the result.
template <Scalar T>
DerivedMatrix<T> submatrix(const SparseMatrix<T>& a, const IndexList& rows, const IndexList& cols);

/// The same, for lists that must each hold every index once, over all ranks.
template <Scalar T>
DerivedMatrix<T> permute(const SparseMatrix<T>& a, const IndexList& rows, const IndexList& cols);

/// alpha A + beta B, on the union of the patterns. Both must have the same layouts.
template <Scalar T>
DerivedMatrix<T> add(std::type_identity_t<T> alpha, const SparseMatrix<T>& a, std::type_identity_t<T> beta,
                     const SparseMatrix<T>& b);

/// A B. The layout of B's rows must be that of A's columns.
template <Scalar T>
DerivedMatrix<T> multiply(const SparseMatrix<T>& a, const SparseMatrix<T>& b);

/// PᵀAP, or PᴴAP with Form::adjoint. The layout of P's rows must be that of A's rows and columns.
template <Scalar T>
DerivedMatrix<T> galerkin_product(const SparseMatrix<T>& a, const SparseMatrix<T>& p,
                                  Form left = Form::transposed);

}  // namespace resolvent
