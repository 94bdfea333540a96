#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <memory>
#include <span>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/sparse_matrix.hpp"
#include "shared_context.hpp"

namespace resolvent::python {

/// A vector or a column-major matrix, with no gaps, in host or device memory. Every dense operand reaches the
/// library as one, whoever owns the memory, and is wrapped for the length of a call.
class Block {
 public:
  /// A NumPy array.
  static Block from_host(nb::handle array);
  /// An array on the context's GPU. Its library makes the context's stream wait for the work queued so far.
  static Block from_gpu(const ContextHandle& context, nb::handle array);

  /// The device memory of make(context), a new DenseMatrix<T>.
  template <Scalar T, class Make>
  static Block holding(const ContextHandle& context, Make make) {
    T* data = nullptr;
    const auto owner = std::make_shared<Held<DenseMatrix<T>>>(context, [&](const Context& own) {
      DenseMatrix<T> matrix = make(own);
      data = matrix.device_modify().data();
      return matrix;
    });
    return {data, (*owner)->rows(), (*owner)->cols(), nb::dtype<T>(), Memory::device, owner};
  }

  template <Scalar T>
  static Block zeros(const ContextHandle& context, Index rows, Index cols) {
    return holding<T>(context, [&](const Context& own) { return DenseMatrix<T>(own, rows, cols); });
  }

  /// Device memory that outlives the block.
  template <Scalar T>
  static Block showing(const T* data, std::size_t size) {
    return {const_cast<T*>(data), static_cast<Index>(size), 1, nb::dtype<T>(), Memory::device, nullptr};
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Memory where() const { return where_; }

  template <Scalar T>
  bool holds() const {
    return dtype_ == nb::dtype<T>();
  }

  template <Scalar T>
  std::span<T> values() const {
    if (!holds<T>()) throw InputError("an operand has another scalar type");
    return {static_cast<T*>(data_), static_cast<std::size_t>(rows_ * cols_)};
  }

  IndexSpan indices() const;

  /// The same entries, column after column, in another shape.
  Block reshaped(Index rows, Index cols) const;

  /// All entries, column after column.
  template <Scalar T>
  Vector<T> vector(const Context& context) const {
    return Vector<T>::wrap(context, values<T>().data(), rows_ * cols_, where_);
  }

  /// In a distributed context this is collective, and the block is this rank's rows.
  template <Scalar T>
  DenseMatrix<T> matrix(const Context& context) const {
    auto own = DenseMatrix<T>::wrap(context.local(), values<T>().data(), rows_, cols_, rows_, where_);
    if (!context.is_distributed()) return own;
    return DenseMatrix<T>::from_local(RowLayout::from_local_rows(context, rows_), std::move(own));
  }

  /// A DLPack producer that shares the memory, on the given GPU or with -1 on the host.
  nb::ndarray<nb::array_api> exported(std::size_t dimensions, int gpu) const;

 private:
  Block(void* data, Index rows, Index cols, nb::dlpack::dtype dtype, Memory where,
        std::shared_ptr<void> owner)
      : data_(data), rows_(rows), cols_(cols), dtype_(dtype), where_(where), owner_(std::move(owner)) {}

  static Block imported(nb::handle source, Memory where);

  void* data_;
  Index rows_;
  Index cols_;
  nb::dlpack::dtype dtype_;
  Memory where_;
  std::shared_ptr<void> owner_;
};

}  // namespace resolvent::python
