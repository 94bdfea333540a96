#pragma once

#include "resolvent/linear_operator.hpp"
#include "sparse/derived.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// The most right-hand sides that are solved together.
inline constexpr int most_columns = 16;

/// A solver's matrix, as the operators that the method and the check apply. The defaults suit one that has no
/// entries.
template <class T>
class SystemMatrix {
 public:
  using V = Native<T>;

  SystemMatrix(Context context, Index rows, Index cols)
      : context_(std::move(context)), rows_(rows), cols_(cols) {}
  SystemMatrix(const SystemMatrix&) = delete;
  SystemMatrix& operator=(const SystemMatrix&) = delete;
  virtual ~SystemMatrix() = default;

  const Context& context() const { return context_; }
  Backend& backend() const { return backend_of(context_); }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  /// Null if there are no entries.
  virtual SharedStorage<T> storage() const { return nullptr; }

  /// Takes up the current values, which the caller guards. False if that replaced the operators.
  /// What follows is good only after it, and is brought up to date by being asked for.
  virtual bool follow_values() { return true; }
  virtual const Csr<V>* csr() const { return nullptr; }
  /// The product with the matrix's own arrays.
  virtual const Operator<V>& exact() const = 0;
  /// The quickest product.
  virtual const Operator<V>& packed() { return exact(); }
  /// Aᴴ, which has followed the values.
  virtual SystemMatrix& adjoint() = 0;
  /// Frobenius's norm, or a lower bound on it. Blocks.
  virtual double norm() = 0;

 private:
  Context context_;
  Index rows_;
  Index cols_;
};

/// With a format, its products use that in place of the matrix's own.
template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(SharedStorage<T> matrix,
                                                    std::optional<SparseFormat> format = {});

/// Throws InputError for a size out of range, or an empty function.
template <class T>
std::unique_ptr<SystemMatrix<T>> make_system_matrix(const LinearOperator<T>& matrix);

}  // namespace resolvent::detail
