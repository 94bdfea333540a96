#pragma once

// What a preconditioner for least squares is built from.

#include "resolvent/sparse_operations.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// AᴴA, or A Aᴴ if A is wide.
template <class T>
DerivedMatrix<T> normal_matrix(const SparseMatrix<T>& a) {
  return a.rows() < a.cols() ? multiply(a, adjoint(a)) : multiply(adjoint(a), a);
}

/// Its diagonal alone: the squared norms of the columns, or else of the rows.
template <class T>
Derived<T> derive_normal_diagonal(const SharedStorage<T>& a, bool of_rows) {
  const SharedStorage<T> diagonal =
      storage_of(SparseMatrix<T>::from_diagonal(Vector<T>(a->context(), of_rows ? a->rows() : a->cols())));
  const auto refresh = [a, diagonal, of_rows] {
    SparseStorage<T>& flipped = a->in_form(of_rows ? Form::plain : Form::adjoint);
    Vector<T> squares = flipped.values().duplicate();
    squares.abs();
    squares.pointwise_multiply(squares, squares);
    Vector<T> ones(a->context(), flipped.cols());
    ones.set(1);
    handle_on(flipped.with_values(std::move(squares), SparseFormat::csr)).multiply(ones, diagonal->values());
  };
  refresh();
  return {diagonal, refresh};
}

/// This rank's part of it. The off-rank block's sums for columns go to their owners. Collective.
template <class T>
Derived<T> derive_normal_diagonal(const SharedSplit<T>& a, bool of_rows) {
  const Derived<T> own = derive_normal_diagonal(a->local(), of_rows);
  const Derived<T> others = derive_normal_diagonal(a->off_rank(), of_rows);
  const auto add_others = [a, own, others, of_rows] {
    if (of_rows) return own.matrix->values().axpy(1, others.matrix->values());
    const auto ghosts = others.matrix->read_values();
    const auto sums = own.matrix->values().device_modify();
    GhostReturn<Native<T>>(a->plan(), 1, HaloUse::once)({reinterpret_cast<const Native<T>*>(ghosts.data())},
                                                        {reinterpret_cast<Native<T>*>(sums.data())}, {});
  };
  add_others();
  return {own.matrix, [own, others, add_others] {
            own.refresh();
            others.refresh();
            add_others();
          }};
}

}  // namespace resolvent::detail
