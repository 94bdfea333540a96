#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "resolvent/error.hpp"
#include "resolvent/vector.hpp"

namespace resolvent {

/// How a matrix enters a product, a copy or a solve: as A, Aᵀ, Aᴴ, or with its entries conjugated.
enum class Form { plain, transposed, adjoint, conjugated };

struct ColumnRange {
  Index first = 0;
  Index count = 0;
};

/// y = alpha form(A) x + beta y
template <Scalar T>
struct VectorProduct {
  Form form = Form::plain;
  T alpha = 1;
  T beta = 0;
  /// Only these columns of A take part. x and y keep their full lengths, and their entries that belong to
  /// other columns are left alone.
  std::optional<ColumnRange> columns = std::nullopt;
};

/// C = alpha left(A) right(B) + beta C
template <Scalar T>
struct MatrixProduct {
  Form left = Form::plain;
  Form right = Form::plain;
  T alpha = 1;
  T beta = 0;
};

/// A guard on a column-major matrix, on the host or the device. Entry (i, j) is data()[i + j ×
/// leading_dimension()].
template <class T, Memory Where>
class MatrixAccess {
 public:
  T* data() const { return static_cast<T*>(lease_.data()); }
  Index leading_dimension() const { return leading_dimension_; }
  T& operator()(Index row, Index col) const requires(Where == Memory::host) {
    return data()[row + col * leading_dimension_];
  }

 private:
  friend class DenseMatrix<std::remove_const_t<T>>;
  MatrixAccess(const detail::Window& window, detail::Intent intent)
      : lease_(window.lease(Where, intent)), leading_dimension_(window.leading_dimension()) {}

  detail::Lease lease_;
  Index leading_dimension_;
};

/// A column-major matrix. Its guards and its use of memory are as Vector's. The padding between columns is
/// never read or written.
///
/// Operations run on the context's device and return at once, except those that return a number. An output
/// that overlaps an input is refused with AccessError, unless the operation says otherwise. An operand whose
/// coefficient is 0 is not read, so it is not copied and its NaNs do not spread.
template <Scalar T>
class DenseMatrix {
 public:
  /// All zeros.
  DenseMatrix(const Context& context, Index rows, Index cols) : DenseMatrix(context, rows, cols, rows) {}
  DenseMatrix(const Context& context, Index rows, Index cols, Index leading_dimension)
      : window_(context, {rows, cols, leading_dimension, sizeof(T)}) {}
  DenseMatrix(const RowLayout& rows, Index cols) : window_(rows, cols, sizeof(T)) {}

  /// Joins the ranks' rows, which belong to Context::local(), into a matrix that shares their entries.
  static DenseMatrix from_local(const RowLayout& rows, DenseMatrix part) {
    return DenseMatrix(part.window_.as_part_of(rows));
  }

  /// All zeros, with its host side in pinned memory, which is copied faster.
  static DenseMatrix pinned(const Context& context, Index rows, Index cols) {
    return DenseMatrix(detail::Window(context, {rows, cols, rows, sizeof(T)}, true));
  }

  /// Uses the user's memory, and never frees it. Every write is passed on to it at once, so it is never out
  /// of date. After writing to it directly, call values_changed().
  static DenseMatrix wrap(const Context& context, T* data, Index rows, Index cols, Index leading_dimension,
                          Memory where) {
    return DenseMatrix(
        detail::Window(context, {rows, cols, leading_dimension, sizeof(T)}, data, where, nullptr));
  }

  /// Takes over the user's memory, and calls the deleter when the matrix and its views are gone.
  /// If this throws InputError, the memory is still the user's.
  static DenseMatrix adopt(const Context& context, T* data, Index rows, Index cols, Index leading_dimension,
                           Memory where, std::function<void(T*)> deleter) {
    if (!deleter) {
      throw InputError("adopt: the deleter is empty; wrap() takes memory that is not to be freed");
    }
    return DenseMatrix(detail::Window(context, {rows, cols, leading_dimension, sizeof(T)}, data, where,
                                      detail::untyped_deleter(std::move(deleter))));
  }

  DenseMatrix(DenseMatrix&&) noexcept = default;
  DenseMatrix& operator=(DenseMatrix&&) & noexcept = default;
  ~DenseMatrix() = default;

  const Context& context() const { return window_.context(); }
  Index rows() const { return window_.global_rows(); }
  Index cols() const { return window_.cols(); }
  Index leading_dimension() const { return window_.leading_dimension(); }
  RowLayout row_layout() const { return window_.row_layout(); }

  /// A view of this rank's own rows, which are also what the guards show.
  DenseMatrix local() { return DenseMatrix(window_.local()); }
  DenseMatrix local() const { return view(0, 0, rows(), cols()).local(); }

  MatrixAccess<const T, Memory::host> host_read() const { return {window_, detail::Intent::read}; }
  MatrixAccess<T, Memory::host> host_modify() { return {window_, detail::Intent::modify}; }
  MatrixAccess<T, Memory::host> host_overwrite() { return {window_, detail::Intent::overwrite}; }
  MatrixAccess<const T, Memory::device> device_read() const { return {window_, detail::Intent::read}; }
  MatrixAccess<T, Memory::device> device_modify() { return {window_, detail::Intent::modify}; }
  MatrixAccess<T, Memory::device> device_overwrite() { return {window_, detail::Intent::overwrite}; }

  /// Uses the user's memory, which has this matrix's sizes and leading dimension, for a scope.
  Borrowed borrow(T* data, Memory where) { return {window_, data, where}; }

  /// The same for good, as Vector::replace_memory.
  void replace_memory(T* data, Memory where, std::function<void(T*)> deleter = nullptr) {
    window_.replace_memory(data, where, detail::untyped_deleter(std::move(deleter)));
  }

  /// Says that the user wrote directly to memory that is wrapped or borrowed.
  void values_changed() { window_.values_changed(); }

  /// Every operation with a bound operand runs on the CPU. Views share the setting with their parent, and
  /// objects made from a matrix inherit it.
  void bind_to_cpu(bool bound = true) { window_.bind_to_cpu(bound); }
  bool bound_to_cpu() const { return window_.bound_to_cpu(); }

  /// Views share their entries with this matrix, and keep them alive. Those of a const matrix refuse writes.
  Vector<T> column(Index col) { return Vector<T>(window_.view({0, col, rows(), 1}, true)); }
  Vector<T> column(Index col) const { return Vector<T>(window_.view({0, col, rows(), 1}, false)); }
  DenseMatrix view(Index first_row, Index first_col, Index rows, Index cols) {
    return DenseMatrix(window_.view({first_row, first_col, rows, cols}, true));
  }
  DenseMatrix view(Index first_row, Index first_col, Index rows, Index cols) const {
    return DenseMatrix(window_.view({first_row, first_col, rows, cols}, false));
  }

  void set(T value);
  void set_zero() { set(0); }
  /// The entries that Vector::set_random gives, column after column, whatever the leading dimension.
  void set_random(std::uint64_t seed);
  void set_random(std::uint64_t seed, T low, T high);
  /// this = form(X). X may be the matrix itself, unless the form transposes.
  void copy_from(const DenseMatrix& x, Form form = Form::plain);
  /// A new matrix that holds form(this).
  DenseMatrix duplicate(Form form = Form::plain) const;
  /// A new matrix of zeros with the sizes and the layout of that one.
  DenseMatrix duplicate(WithoutValues, Form form = Form::plain) const;
  void conjugate();
  void scale(T alpha);
  /// this += alpha X. X may be the matrix itself.
  void axpy(T alpha, const DenseMatrix& x);

  /// Entry (i, i) for each i below the smaller dimension.
  Vector<T> diagonal() const;
  void set_diagonal(const Vector<T>& d);
  /// this += alpha I
  void shift(T alpha);
  /// this = diag(d) this
  void scale_rows(const Vector<T>& d);
  /// this = this diag(d)
  void scale_columns(const Vector<T>& d);

  /// The Frobenius norm.
  Real<T> norm() const;
  /// The largest sum of moduli in a column.
  Real<T> norm_1() const;
  /// The largest sum of moduli in a row.
  Real<T> norm_infinity() const;
  /// The 2-norm of each column, as a vector that every rank holds whole.
  Vector<Real<T>> column_norms() const;

  // If this matrix is distributed, the operand that matches its columns may have any layout, or be a local
  // object that every rank holds whole. So may d in set_diagonal and scale_columns.

  /// y = this x, or the product described, such as `{.form = Form::adjoint, .beta = 1}`.
  void multiply(const Vector<T>& x, Vector<T>& y, const VectorProduct<T>& product = {}) const;
  /// C = this B, or the product described.
  void multiply(const DenseMatrix& b, DenseMatrix& c, const MatrixProduct<T>& product = {}) const;
  /// The same, into a view.
  void multiply(const Vector<T>& x, Vector<T>&& y, const VectorProduct<T>& product = {}) const {
    multiply(x, y, product);
  }
  void multiply(const DenseMatrix& b, DenseMatrix&& c, const MatrixProduct<T>& product = {}) const {
    multiply(b, c, product);
  }

 private:
  friend struct detail::Internals;
  explicit DenseMatrix(detail::Window window) : window_(std::move(window)) {}

  detail::Window window_;
};

}  // namespace resolvent
