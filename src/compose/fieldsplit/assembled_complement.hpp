#pragma once

#include "compose/fieldsplit/field_blocks.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

/// The Schur complement with a diagonal Q in place of A₀₀: the sparse matrix A₁₁ − A₁₀ Q⁻¹ A₀₁.
template <class T>
class AssembledComplement {
 public:
  struct Terms {
    bool divides_by_diagonal = true;  ///< Q is the diagonal of A₀₀, or else the identity.
    bool adds_last_block = true;
  };

  AssembledComplement(FieldBlocks<T>& blocks, Terms terms) : blocks_(blocks), terms_(terms) {}

  /// The first call finds the pattern. Collective.
  MatrixSource<T>& follow_values();

 private:
  FieldBlocks<T>& blocks_;
  Terms terms_;
  std::optional<SparseMatrix<T>> scaled_;  // −Q⁻¹A₀₁
  std::optional<DerivedMatrix<T>> matrix_;
  std::unique_ptr<MatrixSource<T>> source_;
};

}  // namespace resolvent::detail
