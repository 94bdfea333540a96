#pragma once

#include "compose/fieldsplit/schur_complement.hpp"

namespace resolvent::detail {

/// The Schur complement with all its entries, from a solve with A₀₀ for each column. It suits a few
/// constraints.
template <class T>
class ExplicitComplement {
 public:
  explicit ExplicitComplement(SchurComplement<T>& complement) : complement_(complement) {}

  /// The complement must have followed the values first. It is made Hermitian if the whole matrix is, since
  /// a solve with A₀₀ may round. Collective, and blocks.
  MatrixSource<T>& follow_values(MatrixSource<T>& whole);

 private:
  std::vector<T> own_rows() const;

  SchurComplement<T>& complement_;
  std::optional<SparseMatrix<T>> matrix_;
  std::unique_ptr<MatrixSource<T>> source_;
};

}  // namespace resolvent::detail
