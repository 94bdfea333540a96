#pragma once

// Factor objects. Each keeps factors of its own, and so does not follow later changes to the matrix.
//
// The constructors block. They throw FactorisationError for an entry that is not finite, and for a pivot that
// is zero or no larger than the rounding error made in computing it.

#include <memory>

#include "resolvent/dense_matrix.hpp"

namespace resolvent {

namespace detail {
template <class T>
class Factors;
}

/// What all the factorisations of a dense matrix A offer. Copies share the factors.
///
/// A solve is backward stable. It does not compute the residual, and only that of QR blocks.
template <Scalar T>
class DenseFactorisation {
 public:
  Index rows() const;
  Index cols() const;

  /// Solves form(A) x = b. x may be b.
  void solve(const Vector<T>& b, Vector<T>& x, Form form = Form::plain) const;
  /// The same for each column.
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form = Form::plain) const;
  /// The same, into a view.
  void solve(const Vector<T>& b, Vector<T>&& x, Form form = Form::plain) const { solve(b, x, form); }
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>&& x, Form form = Form::plain) const {
    solve(b, x, form);
  }

  /// A must be square.
  DenseMatrix<T> inverse() const;

 protected:
  explicit DenseFactorisation(std::shared_ptr<const detail::Factors<T>> factors)
      : factors_(std::move(factors)) {}

 private:
  const detail::Factors<T>& factors() const;

  std::shared_ptr<const detail::Factors<T>> factors_;
};

/// P A = L U with partial pivoting, for a square matrix.
template <Scalar T>
class DenseLu : public DenseFactorisation<T> {
 public:
  explicit DenseLu(const DenseMatrix<T>& a);
};

/// A = L Lᴴ, for a Hermitian positive definite matrix, of which the lower triangle is enough. A matrix whose
/// upper triangle shows it to be complex symmetric is refused.
template <Scalar T>
class DenseCholesky : public DenseFactorisation<T> {
 public:
  explicit DenseCholesky(const DenseMatrix<T>& a);
};

/// P A Pᵀ = L D Lᵀ with Bunch and Kaufman's pivoting, for a symmetric matrix, of which the lower triangle
/// is enough. A complex one has A = Aᵀ, unless its upper triangle shows it to be Hermitian: that is factored
/// as by DenseLu, at twice the work.
template <Scalar T>
class DenseLdlt : public DenseFactorisation<T> {
 public:
  explicit DenseLdlt(const DenseMatrix<T>& a);
};

/// Householder's A = Q R, or Aᴴ = Q R if A is wide, for a matrix of full rank. A solve gives the
/// least-squares solution if form(A) is tall, and the solution of least norm if it is wide.
template <Scalar T>
class DenseQr : public DenseFactorisation<T> {
 public:
  explicit DenseQr(const DenseMatrix<T>& a);
};

}  // namespace resolvent
