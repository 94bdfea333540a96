#include "dense/entrywise.hpp"
#include "dense/factorisation/factors.hpp"
#include "dense/factorisation/symmetry.hpp"
#include "dense/factorisation/triangular_solve.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr FactorisationKind cholesky_kind{
    .name = "Cholesky",
    .factor_operation = "dense Cholesky",
    .solve_operation = "dense Cholesky solve",
    .cause_of_lost_pivot = FactorisationError::Cause::not_positive_definite,
    .is_symmetric = true};

template <class T>
class CholeskyFactors final : public Factors<T> {
 public:
  using V = Native<T>;

  CholeskyFactors(const DenseMatrix<T>& a, FactorStorage storage) : Factors<T>(cholesky_kind, a, storage) {}

 private:
  FactorisationKind kind_for(const DenseMatrix<T>& a) const override {
    if (complex_symmetry_of(a) == ComplexSymmetry::symmetric) {
      throw InputError(
          "Cholesky needs a Hermitian matrix, but this one is complex symmetric; take LDLᵀ or LU");
    }
    return cholesky_kind;
  }

  void decompose(Operation& operation, Panel<V> l) override {
    Backend& backend = operation.backend();
    const Scratch<V> diagonal(backend, 1, l.cols);
    copy_panel(backend, diagonal_of(l), Form::plain, diagonal.panel());
    const auto failed_column = blas_for<V>(backend).potrf(backend, l).failed_column;
    if (failed_column) this->refuse_lost_pivot(*failed_column);
    this->check_pivots(backend, CholeskyPivots<V>{l, diagonal.panel().data});
  }

  void solve_in_place(Operation& operation, Panel<const V> l, bool /*adjoint*/, Panel<V> b) const override {
    solve_triangular(operation.backend(), Triangle::lower, l, Form::plain, b);
    solve_triangular(operation.backend(), Triangle::lower, l, Form::adjoint, b);
  }
};

}  // namespace

template <Scalar T>
DenseCholesky<T>::DenseCholesky(const DenseMatrix<T>& a)
    : DenseCholesky(factors_of<CholeskyFactors>(a, FactorStorage::own)) {}

template <Scalar T>
DenseCholesky<T> DenseCholesky<T>::in_place(DenseMatrix<T>& a) {
  return DenseCholesky(factors_of<CholeskyFactors>(a, FactorStorage::in_place));
}

#define RV_INSTANTIATE(T) template class DenseCholesky<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
