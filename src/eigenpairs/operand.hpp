#pragma once

#include "eigenpairs/panels.hpp"
#include "resolvent/eigenpairs.hpp"
#include "solver/automatic/traits.hpp"

namespace resolvent::detail {

/// A or B: a matrix, or an operator. Whatever does work is collective.
template <class T>
class PencilOperand {
 public:
  /// Throws InputError unless it is square. The name is for errors.
  PencilOperand(const HermitianOperand<T>& given, const char* name);

  const char* name() const { return name_; }
  const PanelSpace<T>& space() const { return space_; }
  /// Null for an operator.
  const SparseMatrix<T>* matrix() const { return matrix_ ? &*matrix_ : nullptr; }
  const MatrixTraits& traits() const { return traits_; }
  Growth growth() const;

  void multiply(const DenseMatrix<T>& x, DenseMatrix<T>& y) const;

  /// 1 for the rows of a matrix that hold nothing but a diagonal entry, and 0 for the others.
  Vector<T> identity_rows() const;
  /// Goes on with a copy of the matrix, whose rows and columns are zero where `is_free` is.
  void keep_only(const Vector<T>& is_free);

  /// A diagonal D with |xᴴAx| ≤ xᴴDx: dᵢ = uᵢ Σⱼ |aᵢⱼ| / uⱼ, for units u of the unknowns. Those of
  /// an operator are estimated from its products. Throws InputError if they are not finite.
  Vector<T> row_sizes(const Vector<T>& units) const;
  /// 1 or −1 if every row of a matrix that is not zero has a diagonal entry of that sign, and nothing else
  /// shows it to be indefinite. Else 0.
  int apparent_sign() const;

 private:
  void survey();

  const char* name_;
  std::optional<SparseMatrix<T>> matrix_;
  std::optional<LinearOperator<T>> operator_;
  PanelSpace<T> space_;
  PanelMap<T> callback_;
  MatrixTraits traits_;
};

}  // namespace resolvent::detail
