#include "dense/launch.hpp"
#include "dense/norm_kernels.hpp"
#include "dense/operands.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class V>
SummedLines<SumOfSquares> squares_by_column(Backend& backend, Panel<const V> a) {
  return {backend, {a.cols, a.rows, warp_size}, SquareInColumn<V>{a}};
}

template <class V>
RealOf<V> largest_line_sum(Backend& backend, Lines lines, const ModulusInLine<V>& term) {
  const SummedLines<double> moduli(backend, lines, term);
  return static_cast<RealOf<V>>(reduce(backend, lines.count, LargestLineSum{moduli.sums()}).largest);
}

}  // namespace

template <Scalar T>
Real<T> DenseMatrix<T>::norm() const {
  Operation operation("dense norm", entrywise_cost(*this, 1, 1), *this);
  const auto squares = squares_by_column(operation.backend(), read_panel(operation, *this));
  const auto& sums = squares.sums();
  return static_cast<Real<T>>(
      reduce(operation.backend(), sums.lines * sums.pieces, TotalOfSquares{sums.partials}).root());
}

template <Scalar T>
Real<T> DenseMatrix<T>::norm_1() const {
  Operation operation("dense 1-norm", entrywise_cost(*this, 0.5, 1), *this);
  const auto a = read_panel(operation, *this);
  return largest_line_sum<Native<T>>(operation.backend(), {a.cols, a.rows, warp_size}, {a.data, a.stride, 1});
}

template <Scalar T>
Real<T> DenseMatrix<T>::norm_infinity() const {
  Operation operation("dense infinity-norm", entrywise_cost(*this, 0.5, 1), *this);
  const auto a = read_panel(operation, *this);
  return largest_line_sum<Native<T>>(operation.backend(), {a.rows, a.cols, 1}, {a.data, 1, a.stride});
}

template <Scalar T>
Vector<Real<T>> DenseMatrix<T>::column_norms() const {
  auto norms = made_from<Vector<Real<T>>>(*this, cols());
  Operation operation("dense column norms", entrywise_cost(*this, 1, 1), *this);
  const auto squares = squares_by_column(operation.backend(), read_panel(operation, *this));
  generate(operation.backend(), cols(), operation.overwrite(norms), RootOfLineSum<Real<T>>{squares.sums()});
  return norms;
}

#define RV_INSTANTIATE(T)                                 \
  template Real<T> DenseMatrix<T>::norm() const;          \
  template Real<T> DenseMatrix<T>::norm_1() const;        \
  template Real<T> DenseMatrix<T>::norm_infinity() const; \
  template Vector<Real<T>> DenseMatrix<T>::column_norms() const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
