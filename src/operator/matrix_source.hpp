#pragma once

#include "operator/equilibration.hpp"
#include "resolvent/linear_operator.hpp"
#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// A node's matrix, as the operators that methods and the check apply. The defaults suit one that has no
/// entries. Whatever does work is collective.
template <class T>
class MatrixSource {
 public:
  using V = Native<T>;

  MatrixSource(const RowLayout& rows, const RowLayout& cols) : rows_(rows), cols_(cols) {}
  MatrixSource(const MatrixSource&) = delete;
  MatrixSource& operator=(const MatrixSource&) = delete;
  virtual ~MatrixSource() = default;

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
  /// It must have entries.
  SparseMatrix<T> handle() const { return split() ? handle_on(split()) : handle_on(storage()); }
  /// Changes with every write to the values.
  virtual Index version() const { return 0; }

  /// Takes up the current values, which the caller guards. False if that replaced this rank's operators.
  /// What follows is good only after it, and is brought up to date by being asked for.
  bool follow_values() {
    diagonal_ = {};
    return take_up_values();
  }
  /// Before graphs are made, with the operators asked for so far, for so many columns.
  virtual void reserve(int /*columns*/) {}
  /// After an error, since the ranks may have come to ask for different operators.
  virtual void forget_products() {}
  virtual const SplitCsr<V>* blocks() const { return nullptr; }
  /// The product with the matrix's own arrays.
  virtual const Operator<V>& exact() const = 0;
  CheckedMatrix<V> checked() const {
    return {exact(), blocks(), cols_.local_rows(), rows() == cols(), extension()};
  }
  /// The quickest product.
  virtual const Operator<V>& packed() { return exact(); }
  /// Aᴴ, which has followed the values. Its own adjoint is this one.
  MatrixSource& adjoint() { return original_ != nullptr ? *original_ : current_adjoint(); }
  /// Copies the values into that again, if they lie where the user may have written without saying so. A
  /// residual with Aᴴ is then that of the matrix's own values, as one with A is.
  virtual void renew_adjoint() {}
  /// This rank's part of the diagonal of a square matrix with entries. It is kept until it is released.
  const V* diagonal() {
    if (diagonal_.size() != rows_.local_rows()) {
      diagonal_ = Buffer<V>(backend(), rows_.local_rows());
      storage()->find_diagonal(blocks()->local, diagonal_.data());
    }
    return diagonal_.data();
  }
  /// Whether some row of a local block holds only its diagonal entry while its column may hold more, as a
  /// Dirichlet condition's does. It finds the diagonal in the same pass. Blocks.
  bool has_diagonal_rows();
  void release_diagonal() { diagonal_ = {}; }
  /// Frobenius's norm, or a lower bound on it. Blocks.
  virtual double norm() = 0;

 protected:
  virtual const KeptExtension<V>* extension() const { return nullptr; }
  virtual bool take_up_values() { return true; }
  virtual MatrixSource& current_adjoint() = 0;
  /// Makes another source this one's adjoint, and has it follow its values.
  MatrixSource& paired_with(MatrixSource& adjoint) {
    adjoint.original_ = this;
    adjoint.follow_values();
    return adjoint;
  }

 private:
  RowLayout rows_;
  RowLayout cols_;
  Buffer<V> diagonal_;
  MatrixSource* original_ = nullptr;
};

/// With a format, its products use that in place of the matrix's own.
template <class T>
std::unique_ptr<MatrixSource<T>> make_matrix_source(const SparseMatrix<T>& matrix,
                                                    std::optional<SparseFormat> format = {});

/// Throws InputError for a size out of range, or an empty function.
template <class T>
std::unique_ptr<MatrixSource<T>> make_matrix_source(const LinearOperator<T>& matrix);

}  // namespace resolvent::detail
