#pragma once

#include "operator/matrix_source.hpp"
#include "solver/automatic/method_choice.hpp"

namespace resolvent::detail {

/// The evidence on one set of values. The traits are found when they are first asked for. Finding anything
/// blocks.
template <class T>
class MatrixSurvey final : public Evidence {
 public:
  /// `other` is the matrix that the preconditioner is built from, if that is not A. All must outlive this.
  MatrixSurvey(MatrixSource<T>& matrix, MatrixSource<T>* other) : matrix_(matrix), other_(other) {}

  const MatrixTraits& traits() override;
  const MatrixTraits* other_traits() override;
  Growth growth() override;
  int cell_size() override;

 private:
  MatrixSource<T>& source() const { return other_ != nullptr ? *other_ : matrix_; }

  MatrixSource<T>& matrix_;
  MatrixSource<T>* other_;

  std::optional<MatrixTraits> traits_;
  std::optional<MatrixTraits> other_traits_;
};

}  // namespace resolvent::detail
