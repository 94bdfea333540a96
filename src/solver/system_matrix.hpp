#pragma once

#include "sparse/derived.hpp"
#include "sparse/sparse_operator.hpp"

namespace resolvent::detail {

/// The most right-hand sides that are solved together.
inline constexpr int most_columns = 16;

/// A solver's matrix, as the operators that the method and the check apply.
template <class T>
class SystemMatrix {
 public:
  using V = Native<T>;

  SystemMatrix(SharedStorage<T> matrix, std::optional<SparseFormat> format);

  Backend& backend() const { return backend_of(storage_->context()); }
  Index rows() const { return storage_->rows(); }
  Index cols() const { return storage_->cols(); }
  const SharedStorage<T>& storage() const { return storage_; }
  Index version() const { return storage_->version(); }

  /// Takes up the current values, which the caller guards. False if that replaced the operators.
  bool follow_values();
  const Csr<V>& csr() const { return csr_; }
  /// The product with the matrix's own arrays.
  const Operator<V>& exact() const { return *exact_; }
  /// The quickest product. Call it after each follow_values(), to bring it up to date.
  const Operator<V>& packed();

 private:
  SharedStorage<T> storage_;
  Csr<V> csr_{};
  std::optional<SparseOperator<V>> exact_;
  std::optional<SparseOperator<V>> packed_;
};

}  // namespace resolvent::detail
