#include "dense/launch.hpp"
#include "dense/norm_kernels.hpp"
#include "dense/operands.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class V>
SummedLines<SumOfSquares> squares_by_column(Backend& backend, Panel<const V> a) {
  return {backend, {a.cols, a.rows, warp_size}, SquareInColumn<V>{a}};
}

/// Each column's sum over the rows of all ranks.
template <class Sum>
std::vector<Sum> column_totals(const Communicator& ranks, Backend& backend, LineSums<Sum> own) {
  ranks.require_same("the number of columns", own.lines);
  std::vector<Sum> partials(own.lines * own.pieces);
  backend.copy(partials.data(), own.partials, {std::ssize(partials) * Index{sizeof(Sum)}},
               Direction::to_host);
  own.partials = partials.data();
  std::vector<Sum> totals(own.lines);
  for (Index col = 0; col < own.lines; ++col) totals[col] = own(col);
  ranks.add_up(std::span(totals));
  return totals;
}

/// `work(ranks, backend, panel)` for this rank's rows. Collective.
template <class T, class Work>
auto measure_panel(const char* name, double multiply_adds, const DenseMatrix<T>& a, Work work) {
  const Communicator& ranks = ranks_among(a);
  return ranks.together([&] {
    const DenseMatrix<T> own = a.local();
    Operation operation(name, entrywise_cost(own, multiply_adds, 1), own);
    return work(ranks, operation.backend(), read_panel(operation, own));
  });
}

}  // namespace

template <Scalar T>
Real<T> DenseMatrix<T>::norm() const {
  return measure_panel("dense norm", 1, *this, [](const Communicator& ranks, Backend& backend, auto a) {
    const auto squares = squares_by_column(backend, a);
    const auto& sums = squares.sums();
    const SumOfSquares own = reduce(backend, sums.lines * sums.pieces, TotalOfSquares{sums.partials});
    return static_cast<Real<T>>(ranks.total(own).root());
  });
}

template <Scalar T>
Real<T> DenseMatrix<T>::norm_1() const {
  return measure_panel("dense 1-norm", 0.5, *this, [](const Communicator& ranks, Backend& backend, auto a) {
    const SummedLines<double> moduli(backend, {a.cols, a.rows, warp_size},
                                     ModulusInLine<Native<T>>{a.data, a.stride, 1});
    LargestLineSum::Sum sum;
    if (ranks.is_alone()) {
      sum = reduce(backend, a.cols, LargestLineSum{moduli.sums()});
    } else {
      for (const double total : column_totals(ranks, backend, moduli.sums())) sum += {total};
    }
    return static_cast<Real<T>>(sum.largest);
  });
}

template <Scalar T>
Real<T> DenseMatrix<T>::norm_infinity() const {
  const auto work = [](const Communicator& ranks, Backend& backend, auto a) {
    const SummedLines<double> moduli(backend, {a.rows, a.cols, 1},
                                     ModulusInLine<Native<T>>{a.data, 1, a.stride});
    const LargestLineSum::Sum own = reduce(backend, a.rows, LargestLineSum{moduli.sums()});
    return static_cast<Real<T>>(ranks.total(own).largest);
  };
  return measure_panel("dense infinity-norm", 0.5, *this, work);
}

template <Scalar T>
Vector<Real<T>> DenseMatrix<T>::column_norms() const {
  const auto work = [&](const Communicator& ranks, Backend& backend, auto a) {
    auto norms = made_from<Vector<Real<T>>>(local(), a.cols);
    const auto squares = squares_by_column(backend, a);
    if (ranks.is_alone()) {
      const Lease out = window_of(norms).lease(backend.memory(), Intent::overwrite);
      generate(backend, a.cols, static_cast<Real<T>*>(out.data()), RootOfLineSum<Real<T>>{squares.sums()});
    } else {
      std::ranges::transform(column_totals(ranks, backend, squares.sums()), norms.host_overwrite().data(),
                             [](const SumOfSquares& total) { return static_cast<Real<T>>(total.root()); });
    }
    return norms;
  };
  return measure_panel("dense column norms", 1, *this, work);
}

#define RV_INSTANTIATE(T)                                 \
  template Real<T> DenseMatrix<T>::norm() const;          \
  template Real<T> DenseMatrix<T>::norm_1() const;        \
  template Real<T> DenseMatrix<T>::norm_infinity() const; \
  template Vector<Real<T>> DenseMatrix<T>::column_norms() const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
