#pragma once

// A Dirichlet condition is often imposed by clearing a row but for its diagonal. With those unknowns last,
//
//   A = [ K  C ]      and the decoupled matrix is   [ K  0 ]
//       [ 0  D ]                                    [ 0  D ]
//
// which is Hermitian if the problem is, though A is not.

#include "operator/matrix_source.hpp"

namespace resolvent::detail {

/// It shares A's pattern, and has values of its own. Its calls are collective.
template <class T>
class DecoupledMatrix {
 public:
  using V = Native<T>;

  /// A must be square, have entries, and outlive this.
  explicit DecoupledMatrix(MatrixSource<T>& original);

  /// After A has. False if that replaced this rank's operators.
  bool follow_values();

  MatrixSource<T>& source() const { return *source_; }
  /// For each own row, its entry of D, or 0 if it is a row of K. The array never moves.
  const V* fixed_diagonal() const { return fixed_diagonal_.data(); }

 private:
  MatrixSource<T>& original_;
  Buffer<V> fixed_diagonal_;
  std::unique_ptr<MatrixSource<T>> source_;
};

}  // namespace resolvent::detail
