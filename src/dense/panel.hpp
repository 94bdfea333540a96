#pragma once

#include "core/scalar.hpp"
#include "resolvent/dense_matrix.hpp"

namespace resolvent::detail {

/// A column-major matrix in one back end's memory, which it does not own.
template <class V>
struct Panel {
  V* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;  ///< The leading dimension.

  RV_KERNEL V& operator()(Index i, Index j) const { return data[i + j * stride]; }
  bool empty() const { return rows == 0 || cols == 0; }

  Panel part(Index first_row, Index first_col, Index part_rows, Index part_cols) const {
    return {&(*this)(first_row, first_col), part_rows, part_cols, stride};
  }

  template <std::same_as<const V> ReadOnly>
  operator Panel<ReadOnly>() const {  // NOLINT(*-explicit-*)
    return {data, rows, cols, stride};
  }
};

/// An input, from which V is not deduced, so that a writable panel converts to it.
template <class V>
using Input = std::type_identity_t<Panel<const V>>;

/// As a matrix of one row.
template <class V>
Panel<V> diagonal_of(Panel<V> a) {
  return {a.data, 1, a.rows < a.cols ? a.rows : a.cols, a.stride + 1};
}

/// The triangles that factors are kept in. That of unit_lower has ones on its diagonal, which is not read.
enum class Triangle { lower, unit_lower, upper };

inline bool transposes(Form form) { return form == Form::transposed || form == Form::adjoint; }

/// Never true of a real matrix.
template <class V>
bool conjugates(Form form) {
  return is_complex<V> && (form == Form::adjoint || form == Form::conjugated);
}

/// The sizes of form(A).
template <class Matrix>
Index rows_in(Form form, const Matrix& a) {
  return transposes(form) ? a.cols() : a.rows();
}

template <class Matrix>
Index cols_in(Form form, const Matrix& a) {
  return transposes(form) ? a.rows() : a.cols();
}

}  // namespace resolvent::detail
