#include <fmt/core.h>

#include "dense/operands.hpp"
#include "dense/split/row_exchange.hpp"
#include "resolvent/exchange.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

template <Scalar T>
DenseMatrix<T> redistribute(const DenseMatrix<T>& a, const RowLayout& rows) {
  return ranks_of(rows.context()).together([&] {
    require_shared_or_whole("redistribute", rows.context(), a.context());
    require_size("redistribute", "the layout's number of rows", rows.rows(), a.rows());
    DenseMatrix<T> moved(rows, a.cols());
    moved.bind_to_cpu(a.bound_to_cpu());
    DenseMatrix<T> own = moved.local();
    fetch_rows(rows.context(), a, Form::plain, rows.first_row(), own);
    return moved;
  });
}

template <Scalar T>
DenseMatrix<T> collect(const DenseMatrix<T>& a, int rank) {
  const Communicator& ranks = ranks_among(a);
  return ranks.together([&] {
    ranks.require_same("collect: the rank", rank);
    if (rank < 0 || rank >= ranks.size())
      throw InputError(fmt::format("collect: there is no rank {}: the context has {}", rank, ranks.size()));
    return fetched_rows(a.context(), a, Form::plain, {0, rank == ranks.rank() ? a.rows() : 0});
  });
}

template <Scalar T>
Vector<T> redistribute(const Vector<T>& x, const RowLayout& rows) {
  return redistribute(as_matrix(x), rows).column(0);
}

template <Scalar T>
Vector<T> collect(const Vector<T>& x, int rank) {
  return collect(as_matrix(x), rank).column(0);
}

#define RV_INSTANTIATE(T)                                                        \
  template DenseMatrix<T> redistribute(const DenseMatrix<T>&, const RowLayout&); \
  template DenseMatrix<T> collect(const DenseMatrix<T>&, int);                   \
  template Vector<T> redistribute(const Vector<T>&, const RowLayout&);           \
  template Vector<T> collect(const Vector<T>&, int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
