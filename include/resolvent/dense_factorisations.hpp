#pragma once

// Factor objects. None follows later changes to the matrix: call factor() again.
//
// The constructors, in_place() and factor() block. They throw FactorisationError for an entry that is not
// finite, and for a pivot that is zero or no larger than the rounding error made in computing it.
//
// A constructor leaves the matrix as it is. in_place() makes no copy, but overwrites the matrix with the
// factors, even if a pivot then fails, and keeps it alive. After a write to it, solves throw InputError until
// the next factor().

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

  /// Factors a matrix of the same size, into the same storage. That may be the matrix given to in_place(),
  /// once it has new values. If a pivot fails, solves throw InputError until a factorisation succeeds. A
  /// wrong size or an entry that is not finite leaves the factors as they were.
  void factor(const DenseMatrix<T>& a);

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
  explicit DenseFactorisation(std::shared_ptr<detail::Factors<T>> factors) : factors_(std::move(factors)) {}

 private:
  detail::Factors<T>& factors() const;

  std::shared_ptr<detail::Factors<T>> factors_;
};

/// P A = L U with partial pivoting, for a square matrix.
template <Scalar T>
class DenseLu : public DenseFactorisation<T> {
 public:
  explicit DenseLu(const DenseMatrix<T>& a);
  static DenseLu in_place(DenseMatrix<T>& a);
  static DenseLu in_place(DenseMatrix<T>&& a) { return in_place(a); }

 private:
  explicit DenseLu(std::shared_ptr<detail::Factors<T>> factors) : DenseFactorisation<T>(std::move(factors)) {}
};

/// A = L Lᴴ, for a Hermitian positive definite matrix, of which the lower triangle is enough. A matrix whose
/// upper triangle shows it to be complex symmetric is refused.
template <Scalar T>
class DenseCholesky : public DenseFactorisation<T> {
 public:
  explicit DenseCholesky(const DenseMatrix<T>& a);
  static DenseCholesky in_place(DenseMatrix<T>& a);
  static DenseCholesky in_place(DenseMatrix<T>&& a) { return in_place(a); }

 private:
  explicit DenseCholesky(std::shared_ptr<detail::Factors<T>> factors)
      : DenseFactorisation<T>(std::move(factors)) {}
};

/// P A Pᵀ = L D Lᵀ with Bunch and Kaufman's pivoting, for a symmetric matrix, of which the lower triangle
/// is enough. A complex one has A = Aᵀ, unless its upper triangle shows it to be Hermitian: that is factored
/// as by DenseLu, at twice the work.
template <Scalar T>
class DenseLdlt : public DenseFactorisation<T> {
 public:
  explicit DenseLdlt(const DenseMatrix<T>& a);
  static DenseLdlt in_place(DenseMatrix<T>& a);
  static DenseLdlt in_place(DenseMatrix<T>&& a) { return in_place(a); }

 private:
  explicit DenseLdlt(std::shared_ptr<detail::Factors<T>> factors)
      : DenseFactorisation<T>(std::move(factors)) {}
};

/// Householder's A = Q R, or Aᴴ = Q R if A is wide, for a matrix of full rank. A solve gives the
/// least-squares solution if form(A) is tall, and the solution of least norm if it is wide.
template <Scalar T>
class DenseQr : public DenseFactorisation<T> {
 public:
  explicit DenseQr(const DenseMatrix<T>& a);
  /// A must not be wide.
  static DenseQr in_place(DenseMatrix<T>& a);
  static DenseQr in_place(DenseMatrix<T>&& a) { return in_place(a); }

 private:
  explicit DenseQr(std::shared_ptr<detail::Factors<T>> factors) : DenseFactorisation<T>(std::move(factors)) {}
};

}  // namespace resolvent
