#include "dense/factorisation/factors.hpp"

#include <fmt/core.h>

#include <numeric>

#include "dense/entrywise.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

namespace detail {

namespace {

using Cause = FactorisationError::Cause;

constexpr const char* instead_of_factors = "collect() to bring the rows to one rank";

/// Room for the factors: A itself, or a matrix whose long columns are padded to start on cache lines.
template <class T>
DenseMatrix<T> storage_for(const FactorisationKind& kind, const DenseMatrix<T>& a, FactorStorage storage) {
  refuse_distributed(kind.factor_operation, instead_of_factors, a);
  if (!kind.takes_any_shape && a.rows() != a.cols()) {
    throw InputError(
        fmt::format("{} needs a square matrix, but this one is {} × {}", kind.name, a.rows(), a.cols()));
  }
  if (storage == FactorStorage::in_place) {
    if (a.rows() < a.cols()) {
      throw InputError(
          fmt::format("{} in place needs at least as many rows as columns, but this matrix is {} × {}; "
                      "factor its adjoint, and solve with Form::adjoint",
                      kind.name, a.rows(), a.cols()));
    }
    return showing<DenseMatrix<T>>(window_of(a));
  }
  constexpr Index line = 128 / sizeof(T);
  const Index rows = std::max(a.rows(), a.cols());
  return made_from<DenseMatrix<T>>(a, rows, std::min(a.rows(), a.cols()),
                                   rows < line ? rows : ceil_div(rows, line) * line);
}

/// The vendor's kernels load whole tiles, past a column's end and across the diagonal, and discard the
/// excess. Zeros there keep them from reading what was never written.
template <class V>
void zero_margins(Backend& backend, Panel<V> f, bool above_diagonal) {
  if (!backend.is_accelerator() || f.empty()) return;
  const auto zero = [&](V* first, Index length, Index runs, Index pitch) {
    constexpr Index size = sizeof(V);
    if (length > 0 && runs > 0) backend.zero(first, {length * size, runs, pitch * size});
  };
  zero(f.data + f.rows, f.stride - f.rows, f.cols - 1, f.stride);
  if (!above_diagonal) return;
  const Index tile = std::min<Index>(f.cols - 1, 256);
  zero(f.data, tile, tile, f.stride);
  zero(f.data + tile * f.stride, tile, f.cols - tile, f.stride + 1);
}

/// Blocks.
template <class V>
void require_finite_entries(const FactorisationKind& kind, Backend& backend, Panel<const V> a) {
  const FirstIndex first = reduce(backend, a.rows * a.cols, FirstNotFinite<V>{a, kind.is_symmetric});
  if (!first.found()) return;
  throw FactorisationError(fmt::format("{}: the entry in row {}, column {} (counting from 0) is not finite",
                                       kind.name, first.index % a.rows, first.index / a.rows),
                           Cause::not_finite, first.index / a.rows);
}

const char* describe(Cause cause) {
  if (cause == Cause::not_positive_definite) return "is not positive definite: the pivot is not positive";
  if (cause == Cause::rank_deficient) return "is rank deficient: nothing independent is left";
  return "is singular: the pivot is zero";
}

}  // namespace

Index checked_partner(Index interchange, Index row, Index rows) {
  if (interchange <= row || interchange > rows) {
    throw DeviceError(fmt::format("the vendor's factorisation swapped row {} of {} with row {}", row, rows,
                                  interchange - 1));
  }
  return interchange - 1;
}

template <class T>
Factors<T>::Factors(const FactorisationKind& kind, const DenseMatrix<T>& a, FactorStorage storage)
    : kind_(kind),
      rows_(a.rows()),
      cols_(a.cols()),
      is_in_place_(storage == FactorStorage::in_place),
      matrix_(storage_for(kind, a, storage)) {}

template <class T>
void Factors<T>::factor(const DenseMatrix<T>& a) {
  refuse_distributed(kind_.factor_operation, instead_of_factors, a);
  require_size("factor", "the number of rows of A", a.rows(), rows_);
  require_size("factor", "the number of columns of A", a.cols(), cols_);
  const Window& storage = window_of(matrix_);
  const bool is_storage = window_of(a) == storage;
  if (is_storage && watch_ && !watch_->is_written)
    throw InputError("factor: the last factorisation overwrote this matrix; give it new values first");

  const FactorisationKind kind = kind_for(a);
  const Cost cost{factor_work(kind) * flops_per_multiply_add<T>,
                  entrywise_cost(a, 0, kind.is_symmetric ? 1 : 2).bytes};
  Operation operation(kind.factor_operation, cost, matrix_, a);
  Backend& backend = operation.backend();
  blas_for<V>(backend).require_sizes({matrix_.leading_dimension()});
  const Panel<const V> entries = read_panel(operation, a);
  // The copy checks the entries too, but by then it has overwritten the storage.
  if (is_in_place_ || has_factors_) require_finite_entries(kind, backend, entries);

  const Panel<V> f = is_in_place_ ? modify_panel(operation, matrix_, Operation::Aliasing::entrywise)
                                  : overwrite_panel(operation, matrix_);
  kind_ = kind;
  has_factors_ = false;
  if (!f.empty()) {
    if (is_in_place_) watch_ = storage.mirror().watch(storage.region());
    if (!is_storage) load(backend, entries, f);
    decompose(operation, f);
  }
  has_factors_ = true;
}

template <class T>
void Factors<T>::load(Backend& backend, Panel<const V> a, Panel<V> f) const {
  if (!is_in_place_) zero_margins(backend, f, kind_.is_symmetric);
  const bool is_wide = rows_ < cols_;
  if (is_wide) copy_panel(backend, a, Form::adjoint, f);

  const Mailbox<int> not_finite(backend, 1);
  not_finite[0] = 0;
  generate_entries(backend, f, CheckedEntry<V>{is_wide ? Panel<const V>(f) : a, not_finite.data()},
                   kind_.is_symmetric ? Entries::lower_triangle : Entries::all);
  backend.wait();
  if (not_finite[0] != 0) require_finite_entries(kind_, backend, a);
}

template <class T>
void Factors<T>::require_factors() const {
  if (!has_factors_)
    throw InputError(fmt::format("{}: there are no factors, since the last factor() failed", kind_.name));
  if (watch_ && watch_->is_written) {
    throw InputError(fmt::format(
        "{}: the matrix that held the factors in place has been written to; call factor()", kind_.name));
  }
}

template <class T>
void Factors<T>::set_permutation(std::span<const Index> partners) {
  if (!permutation_) permutation_.emplace(matrix_.context(), 2 * rows_);
  const auto order = permutation_->host_overwrite();
  std::iota(order.data(), order.data() + rows_, Index{0});
  for (Index k = 0; k < std::ssize(partners); ++k) {
    if (partners[k] > k) std::swap(order[k], order[partners[k]]);
  }
  for (Index k = 0; k < rows_; ++k) order[rows_ + order[k]] = k;
}

template <class T>
Index Factors<T>::column_of(Index pivot) const {
  return kind_.is_symmetric && permutation_ ? permutation_->host_read()[pivot] : pivot;
}

template <class T>
void Factors<T>::refuse_lost_pivot(Index pivot) const {
  const Index column = column_of(pivot);
  throw FactorisationError(
      fmt::format("{}: the matrix {} in {} {} (counting from 0), to working precision", kind_.name,
                  describe(kind_.cause_of_lost_pivot), rows_ < cols_ ? "row" : "column", column),
      kind_.cause_of_lost_pivot, column);
}

template <class T>
void Factors<T>::refuse_overflow(Index pivot) const {
  const Index column = column_of(pivot);
  throw FactorisationError(fmt::format("{}: the factors overflow in {} {} (counting from 0)", kind_.name,
                                       rows_ < cols_ ? "row" : "column", column),
                           Cause::not_finite, column);
}

template <class T>
void Factors<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) const {
  refuse_distributed(kind_.solve_operation, instead_of_factors, b, x);
  require_factors();
  require_size("solve", "the number of rows of b", b.rows(), rows_in(form, *this));
  require_size("solve", "the number of rows of x", x.rows(), cols_in(form, *this));
  require_size("solve", "the number of columns of x", x.cols(), b.cols());
  const Cost cost{solve_work() * static_cast<double>(b.cols()) * flops_per_multiply_add<T>,
                  entrywise_cost(matrix_, 0, kind_.is_symmetric ? 0.5 : 1).bytes +
                      entrywise_cost(b, 0, 1).bytes + entrywise_cost(x, 0, 1).bytes};
  Operation operation(kind_.solve_operation, cost, matrix_, b, x);
  Backend& backend = operation.backend();

  // Conjugating both b and x turns an adjoint solve into a transposed one, and a plain into a conjugated one.
  const bool adjoint = transposes(form);
  const bool conjugate = form == Form::transposed || form == Form::conjugated;
  const Index* order = permutation_ ? operation.read(*permutation_) : nullptr;
  const bool permutes_b = order != nullptr && (kind_.is_symmetric || !adjoint);
  const bool permutes_x = order != nullptr && (kind_.is_symmetric || adjoint);

  // x is written last, so that it may be b, and so that a failure leaves it as it was.
  const Scratch<V> work(backend, matrix_.rows(), b.cols());
  gather_rows(backend, read_panel(operation, b), permutes_b ? order : nullptr, conjugate, work.panel());
  if (matrix_.cols() == 0) {
    fill_panel(backend, work.panel(), V{});
  } else if (b.cols() > 0) {
    solve_in_place(operation, read_panel(operation, matrix_), adjoint, work.panel());
  }
  gather_rows(backend, work.panel(), permutes_x ? order + rows_ : nullptr, conjugate,
              overwrite_panel(operation, x, Operation::Aliasing::entrywise));
}

template <class T>
DenseMatrix<T> Factors<T>::inverse() const {
  if (rows_ != cols_) throw InputError(fmt::format("a {} × {} matrix has no inverse", rows_, cols_));
  require_factors();
  const Timed timed(backend_of(matrix_.context()), "dense inverse");
  auto x = made_from<DenseMatrix<T>>(matrix_, rows_, rows_);
  x.shift(1);
  solve(x, x, Form::plain);
  return x;
}

}  // namespace detail

template <Scalar T>
detail::Factors<T>& DenseFactorisation<T>::factors() const {
  if (!factors_) throw InputError("this object was moved from");
  return *factors_;
}

template <Scalar T>
Index DenseFactorisation<T>::rows() const {
  return factors().rows();
}

template <Scalar T>
Index DenseFactorisation<T>::cols() const {
  return factors().cols();
}

template <Scalar T>
void DenseFactorisation<T>::factor(const DenseMatrix<T>& a) {
  factors().factor(a);
}

template <Scalar T>
void DenseFactorisation<T>::solve(const Vector<T>& b, Vector<T>& x, Form form) const {
  DenseMatrix<T> column = detail::as_matrix(x);
  factors().solve(detail::as_matrix(b), column, form);
}

template <Scalar T>
void DenseFactorisation<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) const {
  factors().solve(b, x, form);
}

template <Scalar T>
DenseMatrix<T> DenseFactorisation<T>::inverse() const {
  return factors().inverse();
}

#define RV_INSTANTIATE(T)            \
  template class detail::Factors<T>; \
  template class DenseFactorisation<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
