// DenseMatrix's entrywise operations.

#include "resolvent/dense_matrix.hpp"

#include "dense/entrywise.hpp"
#include "dense/launch.hpp"
#include "dense/operands.hpp"
#include "dense/split/row_exchange.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr auto entrywise = Operation::Aliasing::entrywise;

/// Each rank's rows of the transpose come from the rows of all.
template <class T>
void transpose_across_ranks(const DenseMatrix<T>& x, Form form, DenseMatrix<T>& out) {
  require_same_context("copy_from", out.context(), x.context());
  require_apart("copy_from", window_of(out), window_of(x));
  DenseMatrix<T> own = out.local();
  fetch_rows(out.context(), x, form, first_own_row(out), own);
}

template <class T>
void require_sizes_of_copy(const DenseMatrix<T>& x, Form form, const DenseMatrix<T>& out) {
  require_size("copy_from", "the number of rows to copy", rows_in(form, x), out.rows());
  require_size("copy_from", "the number of columns to copy", cols_in(form, x), out.cols());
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
  set_random(seed, 0, unit_corner<T>());
}

template <Scalar T>
void DenseMatrix<T>::set_random(std::uint64_t seed, T low, T high) {
  ranks_among(*this).together([&] {
    const RandomEntry<Native<T>> entry{uniform_between(seed, first_own_row(*this), low, high), rows()};
    DenseMatrix own = local();
    Operation operation("dense random", entrywise_cost(own, 0, 1), own);
    generate_entries(operation.backend(), overwrite_panel(operation, own), entry);
  });
}

template <Scalar T>
void DenseMatrix<T>::copy_from(const DenseMatrix& x, Form form) {
  if (any_distributed(*this, x)) {
    if (!transposes(form)) return on_own_rows("copy_from", &DenseMatrix::copy_from, *this, x, form);
    return ranks_among(*this, x).together([&] {
      require_sizes_of_copy(x, form, *this);
      transpose_across_ranks(x, form, *this);
    });
  }
  require_sizes_of_copy(x, form, *this);
  Operation operation(transposes(form) ? "dense transpose" : "dense copy", entrywise_cost(x, 0, 2), *this, x);
  const auto source = read_panel(operation, x);
  const auto aliasing = transposes(form) ? Operation::Aliasing::refused : entrywise;
  copy_panel(operation.backend(), source, form, overwrite_panel(operation, *this, aliasing));
}

template <Scalar T>
DenseMatrix<T> DenseMatrix<T>::duplicate(Form form) const {
  return ranks_among(*this).together([&] {
    DenseMatrix copy = duplicate(without_values, form);
    copy.copy_from(*this, form);
    return copy;
  });
}

template <Scalar T>
DenseMatrix<T> DenseMatrix<T>::duplicate(WithoutValues /*tag*/, Form form) const {
  return ranks_among(*this).together([&] {
    const bool keeps_layout = any_distributed(*this) && rows_in(form, *this) == rows();
    DenseMatrix zeros = keeps_layout ? DenseMatrix(row_layout(), cols_in(form, *this))
                                     : DenseMatrix(context(), rows_in(form, *this), cols_in(form, *this));
    zeros.bind_to_cpu(bound_to_cpu());
    return zeros;
  });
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

#define RV_INSTANTIATE(T)                                                       \
  template void DenseMatrix<T>::set(T);                                         \
  template void DenseMatrix<T>::set_random(std::uint64_t);                      \
  template void DenseMatrix<T>::set_random(std::uint64_t, T, T);                \
  template void DenseMatrix<T>::copy_from(const DenseMatrix&, Form);            \
  template DenseMatrix<T> DenseMatrix<T>::duplicate(Form) const;                \
  template DenseMatrix<T> DenseMatrix<T>::duplicate(WithoutValues, Form) const; \
  template void DenseMatrix<T>::conjugate();                                    \
  template void DenseMatrix<T>::scale(T);                                       \
  template void DenseMatrix<T>::axpy(T, const DenseMatrix&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
