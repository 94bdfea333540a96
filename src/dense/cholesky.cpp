#include "dense/factors.hpp"
#include "dense/symmetry.hpp"
#include "dense/triangular_solve.hpp"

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

  explicit CholeskyFactors(const DenseMatrix<T>& a) : Factors<T>(cholesky_kind, a) {
    if (complex_symmetry_of(a) == ComplexSymmetry::symmetric) {
      throw InputError(
          "Cholesky needs a Hermitian matrix, but this one is complex symmetric; take LDLᵀ or LU");
    }
    Operation operation = this->start(a, std::pow(a.rows(), 3) / 6);
    Backend& backend = operation.backend();
    const Panel<V> l = this->load(operation, a);
    if (l.empty()) return;

    const auto failed_column = blas_for<V>(backend).potrf(backend, l).failed_column;
    if (failed_column) this->refuse_lost_pivot(*failed_column);
    this->check_pivots(backend, CholeskyPivots<V>{l, read_panel(operation, a)});
  }

 private:
  void solve_in_place(Operation& operation, Panel<const V> l, bool /*adjoint*/, Panel<V> b) const override {
    solve_triangular(operation.backend(), Triangle::lower, l, Form::plain, b);
    solve_triangular(operation.backend(), Triangle::lower, l, Form::adjoint, b);
  }
};

}  // namespace

template <Scalar T>
DenseCholesky<T>::DenseCholesky(const DenseMatrix<T>& a)
    : DenseFactorisation<T>(std::make_shared<CholeskyFactors<T>>(a)) {}

#define RV_INSTANTIATE(T) template class DenseCholesky<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
