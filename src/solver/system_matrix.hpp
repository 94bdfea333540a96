#pragma once

#include "resolvent/linear_operator.hpp"
#include "solver/check/equilibration.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// A solver's matrix, as the operators that the method and the check apply. The defaults suit one that has no
/// entries. Whatever does work is collective.
template <class T>
class SystemMatrix {
 public:
  using V = Native<T>;

  SystemMatrix(const RowLayout& rows, const RowLayout& cols) : rows_(rows), cols_(cols) {}
  SystemMatrix(const SystemMatrix&) = delete;
  SystemMatrix& operator=(const SystemMatrix&) = delete;
  virtual ~SystemMatrix() = default;

  const Context& context() const { return rows_.context(); }
  Backend& backend() const { return backend_of(context()); }
  const Communicator& ranks() const { return ranks_of(context()); }
  const RowLayout& row_layout() const { return rows_; }
  const RowLayout& column_layout() const { return cols_; }
  /// Of all ranks.
  Index rows() const { return rows_.rows(); }
  Index cols() const { return cols_.rows(); }
  virtual Index entries() const { return 0; }

  /// This rank's local block. Null if there are no entries.
  virtual SharedStorage<T> storage() const { return nullptr; }
  /// Null unless there are entries on several ranks.
  virtual SharedSplit<T> split() const { return nullptr; }
  /// Changes with every write to the values.
  virtual Index version() const { return 0; }

  /// Takes up the current values, which the caller guards. False if that replaced this rank's operators.
  /// What follows is good only after it, and is brought up to date by being asked for.
  virtual bool follow_values() { return true; }
  /// Before graphs are made, with the operators asked for so far, for so many columns.
  virtual void reserve(int /*columns*/) {}
  /// After an error, since the ranks may have come to ask for different operators.
  virtual void forget_products() {}
  virtual const SplitCsr<V>* blocks() const { return nullptr; }
  /// The product with the matrix's own arrays.
  virtual const Operator<V>& exact() const = 0;
  CheckedMatrix<V> checked() const { return {exact(), blocks(), cols_.local_rows(), rows() == cols()}; }
  /// The quickest product.
  virtual const Operator<V>& packed() { return exact(); }
  /// Aᴴ, which has followed the values. It serves only for products.
  virtual SystemMatrix& adjoint() = 0;
  /// Frobenius's norm, or a lower bound on it. Blocks.
  virtual double norm() = 0;

 private:
  RowLayout rows_;
  RowLayout cols_;
};

/// With a format, its products use that in place of the matrix's own.
template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(const SparseMatrix<T>& matrix,
                                                    std::optional<SparseFormat> format = {});

/// Throws InputError for a size out of range, or an empty function.
template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(const LinearOperator<T>& matrix);

}  // namespace resolvent::detail
