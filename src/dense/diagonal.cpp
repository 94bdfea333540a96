// DenseMatrix's operations on its diagonal, and with diagonal matrices.

#include "dense/entrywise.hpp"
#include "dense/launch.hpp"
#include "dense/operands.hpp"
#include "dense/split/row_exchange.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class T>
Index diagonal_length(const DenseMatrix<T>& a) {
  return std::min(a.rows(), a.cols());
}

template <class T>
Cost diagonal_cost(const DenseMatrix<T>& a, double additions) {
  const auto n = static_cast<double>(diagonal_length(a));
  return {n * additions * (is_complex<T> ? 2 : 1), n * 2 * sizeof(T)};
}

template <class V>
Panel<V> as_row(V* data, Index size) {
  return {data, 1, size, 1};
}

template <class T>
void scale_by_diagonal(const char* name, DenseMatrix<T>& a, const Vector<T>& d, bool scales_rows) {
  Operation operation(name, entrywise_cost(a, 0.5, 2), a, d);
  const auto* diagonal = operation.read(d);
  const auto x = modify_panel(operation, a);
  generate_entries(operation.backend(), x, DiagonallyScaledEntry<Native<T>>{x, diagonal, scales_rows});
}

/// The square block of this rank's rows through which the diagonal runs.
template <class Matrix>
auto diagonal_block(Matrix& a) {
  const RowRange rows = common_rows(own_range(a.row_layout()), {0, a.cols()});
  return a.local().view(0, rows.count > 0 ? rows.first : 0, rows.count, rows.count);
}

/// A local copy of some entries of d, which is in any layout, or whole on every rank. Collective.
template <class T>
Vector<T> entries_for(const char* name, const DenseMatrix<T>& a, const Vector<T>& d, RowRange range) {
  if (!any_distributed(a)) require_same_context(name, a.context(), d.context());
  require_shared_or_whole(name, a.context(), d.context());
  return fetched_rows(a.context(), as_matrix(d), Form::plain, range).column(0);
}

}  // namespace

template <Scalar T>
Vector<T> DenseMatrix<T>::diagonal() const {
  if (any_distributed(*this)) {
    return ranks_among(*this).together([&] {
      const DenseMatrix block = diagonal_block(*this);
      Vector<T> whole(RowLayout::from_local_rows(context(), block.rows()));
      whole.bind_to_cpu(bound_to_cpu());
      whole.local().copy_from(block.diagonal());
      return whole;
    });
  }
  auto d = made_from<Vector<T>>(*this, diagonal_length(*this));
  Operation operation("dense diagonal", diagonal_cost(*this, 0), *this);
  const auto a = read_panel(operation, *this);
  copy_panel(operation.backend(), diagonal_of(a), Form::plain, as_row(operation.overwrite(d), d.size()));
  return d;
}

template <Scalar T>
void DenseMatrix<T>::set_diagonal(const Vector<T>& d) {
  ranks_among(*this, d).together([&] {
    require_size("set_diagonal", "the length of d", d.size(), diagonal_length(*this));
    if (any_distributed(*this, d)) {
      DenseMatrix block = diagonal_block(*this);
      return block.set_diagonal(entries_for("set_diagonal", *this, d, {first_own_row(*this), block.rows()}));
    }
    Operation operation("dense set diagonal", diagonal_cost(*this, 0), *this, d);
    const auto source = as_row(operation.read(d), d.size());
    copy_panel(operation.backend(), source, Form::plain, diagonal_of(modify_panel(operation, *this)));
  });
}

template <Scalar T>
void DenseMatrix<T>::shift(T alpha) {
  if (any_distributed(*this)) return ranks_among(*this).together([&] { diagonal_block(*this).shift(alpha); });
  Operation operation("dense shift", diagonal_cost(*this, 1), *this);
  const auto d = diagonal_of(modify_panel(operation, *this));
  generate_entries(operation.backend(), d, ShiftedEntry<Native<T>>{to_native(alpha), d});
}

template <Scalar T>
void DenseMatrix<T>::scale_rows(const Vector<T>& d) {
  if (any_distributed(*this, d)) return on_own_rows("scale_rows", &DenseMatrix::scale_rows, *this, d);
  require_size("scale_rows", "the length of d", d.size(), rows());
  scale_by_diagonal("dense scale rows", *this, d, true);
}

template <Scalar T>
void DenseMatrix<T>::scale_columns(const Vector<T>& d) {
  ranks_among(*this, d).together([&] {
    require_size("scale_columns", "the length of d", d.size(), cols());
    if (any_distributed(*this, d))
      return local().scale_columns(entries_for("scale_columns", *this, d, {0, cols()}));
    scale_by_diagonal("dense scale columns", *this, d, false);
  });
}

#define RV_INSTANTIATE(T)                                       \
  template Vector<T> DenseMatrix<T>::diagonal() const;          \
  template void DenseMatrix<T>::set_diagonal(const Vector<T>&); \
  template void DenseMatrix<T>::shift(T);                       \
  template void DenseMatrix<T>::scale_rows(const Vector<T>&);   \
  template void DenseMatrix<T>::scale_columns(const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
