#pragma once

#include "resolvent/vector.hpp"

namespace resolvent {

/// A guard on a column-major matrix, on the host or the device. Entry (i, j) is data()[i + j ×
/// leading_dimension()].
template <class T, Memory Where>
class MatrixAccess {
 public:
  MatrixAccess(const detail::Window& window, detail::Intent intent)
      : lease_(window.lease(Where, intent)), leading_dimension_(window.leading_dimension()) {}

  T* data() const { return static_cast<T*>(lease_.data()); }
  Index leading_dimension() const { return leading_dimension_; }
  T& operator()(Index row, Index col) const requires(Where == Memory::host) {
    return data()[row + col * leading_dimension_];
  }

 private:
  detail::Lease lease_;
  Index leading_dimension_;
};

/// A column-major matrix. Its guards and its use of memory are as Vector's.
template <Scalar T>
class DenseMatrix {
 public:
  /// All zeros.
  DenseMatrix(const Context& context, Index rows, Index cols)
      : window_(context, {rows, cols, rows, sizeof(T)}) {}

  explicit DenseMatrix(detail::Window window) : window_(std::move(window)) {}
  DenseMatrix(DenseMatrix&&) noexcept = default;
  DenseMatrix& operator=(DenseMatrix&&) & noexcept = default;
  ~DenseMatrix() = default;

  const Context& context() const { return window_.context(); }
  Index rows() const { return window_.rows(); }
  Index cols() const { return window_.cols(); }
  Index leading_dimension() const { return window_.leading_dimension(); }

  MatrixAccess<const T, Memory::host> host_read() const { return {window_, detail::Intent::read}; }
  MatrixAccess<T, Memory::host> host_modify() { return {window_, detail::Intent::modify}; }
  MatrixAccess<T, Memory::host> host_overwrite() { return {window_, detail::Intent::overwrite}; }
  MatrixAccess<const T, Memory::device> device_read() const { return {window_, detail::Intent::read}; }
  MatrixAccess<T, Memory::device> device_modify() { return {window_, detail::Intent::modify}; }
  MatrixAccess<T, Memory::device> device_overwrite() { return {window_, detail::Intent::overwrite}; }

  /// A vector that shares one column with this matrix.
  Vector<T> column(Index col) { return Vector<T>(window_.view({0, col, rows(), 1}, true)); }
  Vector<T> column(Index col) const { return Vector<T>(window_.view({0, col, rows(), 1}, false)); }

 private:
  friend struct detail::Internals;
  detail::Window window_;
};

}  // namespace resolvent
