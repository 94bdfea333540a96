#pragma once

#include <numeric>

#include "operator/matrix_source.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

/// The user's stand-in for the Schur complement. If the ranks share it otherwise than the second field, it is
/// copied to that field's owners.
template <class T>
class UsersComplement {
 public:
  /// It must have the field's size, and outlive this.
  UsersComplement(MatrixSource<T>& given, const RowLayout& field) : given_(given), field_(field) {}

  /// False if that replaced this rank's operators. Collective.
  bool follow_values() {
    if (moved_) {
      moved_->refresh();
    } else if (given_.row_layout() != field_ || given_.column_layout() != field_) {
      std::vector<Index> own(field_.local_rows());
      std::iota(own.begin(), own.end(), field_.first_row());
      const IndexList list(field_.context(), own);
      source_ = make_matrix_source<T>(moved_.emplace(permute(given_.handle(), list, list)));
    }
    return matrix().follow_values();
  }
  MatrixSource<T>& matrix() const { return source_ ? *source_ : given_; }

 private:
  MatrixSource<T>& given_;
  RowLayout field_;
  std::optional<DerivedMatrix<T>> moved_;
  std::unique_ptr<MatrixSource<T>> source_;
};

}  // namespace resolvent::detail
