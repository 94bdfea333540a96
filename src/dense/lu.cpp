#include "dense/lu.hpp"

#include "dense/triangular_solve.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr FactorisationKind lu_kind{.name = "LU",
                                    .factor_operation = "dense LU",
                                    .solve_operation = "dense LU solve",
                                    .cause_of_lost_pivot = FactorisationError::Cause::zero_pivot};

template <class T>
class LuFactors final : public Factors<T> {
 public:
  using V = Native<T>;

  explicit LuFactors(const DenseMatrix<T>& a) : Factors<T>(lu_kind, a) {
    const Index n = a.rows();
    Operation operation = this->start(a, std::pow(n, 3) / 3);
    Backend& backend = operation.backend();
    const Panel<V> lu = this->load(operation, a);
    if (n == 0) return;

    auto [partners, failed_column] = blas_for<V>(backend).getrf(backend, lu);
    if (failed_column) this->refuse_lost_pivot(*failed_column);
    const SummedLines<double> noise(backend, {n, n, lanes_per_pivot, true}, LuNoise<V>{lu});
    for (Index k = 0; k < n; ++k) partners[k] = checked_partner(partners[k], k, n);
    this->set_permutation(partners);
    this->check_pivots(backend, LuPivots<V>{lu, noise.sums()});
  }

 private:
  void solve_in_place(Operation& operation, Panel<const V> lu, bool adjoint, Panel<V> b) const override {
    const Form form = adjoint ? Form::adjoint : Form::plain;
    solve_triangular(operation.backend(), adjoint ? Triangle::upper : Triangle::unit_lower, lu, form, b);
    solve_triangular(operation.backend(), adjoint ? Triangle::unit_lower : Triangle::upper, lu, form, b);
  }
};

}  // namespace

template <class T>
std::shared_ptr<const Factors<T>> detail::lu_factors_of(const DenseMatrix<T>& a) {
  return std::make_shared<LuFactors<T>>(a);
}

template <Scalar T>
DenseLu<T>::DenseLu(const DenseMatrix<T>& a) : DenseFactorisation<T>(lu_factors_of(a)) {}

#define RV_INSTANTIATE(T)                                                                  \
  template std::shared_ptr<const Factors<T>> detail::lu_factors_of(const DenseMatrix<T>&); \
  template class DenseLu<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
