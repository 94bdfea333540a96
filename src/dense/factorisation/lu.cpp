#include "dense/factorisation/lu.hpp"

#include "dense/factorisation/triangular_solve.hpp"

namespace resolvent {

using namespace detail;

template <class T>
void LuFactors<T>::decompose(Operation& operation, Panel<V> lu) {
  Backend& backend = operation.backend();
  const Index n = lu.rows;
  auto [partners, failed_column] = blas_for<V>(backend).getrf(backend, lu);
  if (failed_column) this->refuse_lost_pivot(*failed_column);
  const SummedLines<double> noise(backend, {n, n, lanes_per_pivot, true}, LuNoise<V>{lu});
  for (Index k = 0; k < n; ++k) partners[k] = checked_partner(partners[k], k, n);
  this->set_permutation(partners);
  this->check_pivots(backend, LuPivots<V>{lu, noise.sums()});
}

template <class T>
void LuFactors<T>::solve_in_place(Operation& operation, Panel<const V> lu, bool adjoint, Panel<V> b) const {
  const Form form = adjoint ? Form::adjoint : Form::plain;
  solve_triangular(operation.backend(), adjoint ? Triangle::upper : Triangle::unit_lower, lu, form, b);
  solve_triangular(operation.backend(), adjoint ? Triangle::unit_lower : Triangle::upper, lu, form, b);
}

template <Scalar T>
DenseLu<T>::DenseLu(const DenseMatrix<T>& a) : DenseLu(factors_of<LuFactors>(a, FactorStorage::own)) {}

template <Scalar T>
DenseLu<T> DenseLu<T>::in_place(DenseMatrix<T>& a) {
  return DenseLu(factors_of<LuFactors>(a, FactorStorage::in_place));
}

#define RV_INSTANTIATE(T)              \
  template class detail::LuFactors<T>; \
  template class DenseLu<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
