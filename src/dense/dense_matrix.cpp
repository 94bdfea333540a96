// DenseMatrix's entrywise and diagonal operations.

#include "resolvent/dense_matrix.hpp"

#include "dense/entrywise.hpp"
#include "dense/launch.hpp"
#include "dense/operands.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr auto entrywise = Operation::Aliasing::entrywise;

template <class T>
Index diagonal_length(const DenseMatrix<T>& a) {
  return std::min(a.rows(), a.cols());
}

template <class T>
Cost diagonal_cost(const DenseMatrix<T>& a, double additions) {
  const auto n = static_cast<double>(diagonal_length(a));
  return {n * additions * (is_complex<T> ? 2 : 1), n * 2 * sizeof(T)};
}

/// As a matrix of one row.
template <class V>
Panel<V> diagonal_of(Panel<V> a) {
  return {a.data, 1, std::min(a.rows, a.cols), a.stride + 1};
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

}  // namespace

template <Scalar T>
void DenseMatrix<T>::set(T value) {
  if (any_distributed(*this)) return on_own_rows("dense set", &DenseMatrix::set, *this, value);
  Operation operation("dense set", entrywise_cost(*this, 0, 1), *this);
  fill_panel(operation.backend(), overwrite_panel(operation, *this), to_native(value));
}

template <Scalar T>
void DenseMatrix<T>::set_random(std::uint64_t seed) {
  ranks_among(*this).together([&] {
    DenseMatrix own = local();
    Operation operation("dense random", entrywise_cost(own, 0, 1), own);
    generate_entries(operation.backend(), overwrite_panel(operation, own),
                     RandomEntry<Native<T>>{Uniform<Native<T>>(seed, first_own_row(*this)), rows()});
  });
}

template <Scalar T>
void DenseMatrix<T>::copy_from(const DenseMatrix& x, Form form) {
  if (any_distributed(*this, x) && !transposes(form))
    return on_own_rows("copy_from", &DenseMatrix::copy_from, *this, x, form);
  require_size("copy_from", "the number of rows to copy", rows_in(form, x), rows());
  require_size("copy_from", "the number of columns to copy", cols_in(form, x), cols());
  Operation operation(transposes(form) ? "dense transpose" : "dense copy", entrywise_cost(x, 0, 2), *this, x);
  const auto source = read_panel(operation, x);
  const auto aliasing = transposes(form) ? Operation::Aliasing::refused : entrywise;
  copy_panel(operation.backend(), source, form, overwrite_panel(operation, *this, aliasing));
}

template <Scalar T>
DenseMatrix<T> DenseMatrix<T>::duplicate(Form form) const {
  auto copy = made_from<DenseMatrix>(*this, rows_in(form, *this), cols_in(form, *this));
  copy.copy_from(*this, form);
  return copy;
}

template <Scalar T>
void DenseMatrix<T>::conjugate() {
  if constexpr (is_complex<T>) {
    if (any_distributed(*this)) return on_own_rows("dense conjugate", &DenseMatrix::conjugate, *this);
    Operation operation("dense conjugate", entrywise_cost(*this, 0, 2), *this);
    const auto a = modify_panel(operation, *this);
    copy_panel(operation.backend(), a, Form::conjugated, a);
  }
}

template <Scalar T>
void DenseMatrix<T>::scale(T alpha) {
  if (any_distributed(*this)) return on_own_rows("dense scale", &DenseMatrix::scale, *this, alpha);
  if (alpha == T{0}) return set_zero();
  Operation operation("dense scale", entrywise_cost(*this, 0.5, 2), *this);
  scale_panel(operation.backend(), modify_panel(operation, *this), to_native(alpha));
}

template <Scalar T>
void DenseMatrix<T>::axpy(T alpha, const DenseMatrix& x) {
  if (any_distributed(*this, x)) return on_own_rows("dense axpy", &DenseMatrix::axpy, *this, alpha, x);
  require_size("axpy", "the number of rows of X", x.rows(), rows());
  require_size("axpy", "the number of columns of X", x.cols(), cols());
  Operation operation("dense axpy", entrywise_cost(x, 1, 3), *this, x);
  if (alpha == T{0}) return;
  const auto added = read_panel(operation, x);
  const auto y = modify_panel(operation, *this, entrywise);
  generate_entries(operation.backend(), y, AxpyEntry<Native<T>>{to_native(alpha), added, y});
}

template <Scalar T>
Vector<T> DenseMatrix<T>::diagonal() const {
  auto d = made_from<Vector<T>>(*this, diagonal_length(*this));
  Operation operation("dense diagonal", diagonal_cost(*this, 0), *this);
  const auto a = read_panel(operation, *this);
  copy_panel(operation.backend(), diagonal_of(a), Form::plain, as_row(operation.overwrite(d), d.size()));
  return d;
}

template <Scalar T>
void DenseMatrix<T>::set_diagonal(const Vector<T>& d) {
  require_size("set_diagonal", "the length of d", d.size(), diagonal_length(*this));
  Operation operation("dense set diagonal", diagonal_cost(*this, 0), *this, d);
  const auto source = as_row(operation.read(d), d.size());
  copy_panel(operation.backend(), source, Form::plain, diagonal_of(modify_panel(operation, *this)));
}

template <Scalar T>
void DenseMatrix<T>::shift(T alpha) {
  Operation operation("dense shift", diagonal_cost(*this, 1), *this);
  const auto d = diagonal_of(modify_panel(operation, *this));
  generate_entries(operation.backend(), d, ShiftedEntry<Native<T>>{to_native(alpha), d});
}

template <Scalar T>
void DenseMatrix<T>::scale_rows(const Vector<T>& d) {
  if (any_distributed(*this, d)) return on_own_rows("dense scale_rows", &DenseMatrix::scale_rows, *this, d);
  require_size("scale_rows", "the length of d", d.size(), rows());
  scale_by_diagonal("dense scale rows", *this, d, true);
}

template <Scalar T>
void DenseMatrix<T>::scale_columns(const Vector<T>& d) {
  require_size("scale_columns", "the length of d", d.size(), cols());
  scale_by_diagonal("dense scale columns", *this, d, false);
}

#define RV_INSTANTIATE(T) template class DenseMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
