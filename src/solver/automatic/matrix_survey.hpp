#pragma once

#include <map>

#include "operator/matrix_source.hpp"
#include "solver/automatic/planner.hpp"

namespace resolvent::detail {

/// The evidence on one set of values. Each part is found when it is first asked for, which blocks.
template <class T>
class MatrixSurvey final : public Evidence {
 public:
  /// `other` is the matrix that the preconditioner is built from, if that is not A. All must outlive this.
  MatrixSurvey(MatrixSource<T>& matrix, MatrixSource<T>* other, const FactorWatch& watch)
      : matrix_(matrix), other_(other), watch_(watch) {}

  const MatrixTraits& traits() override;
  const MatrixTraits* other_traits() override;
  const Forecast& forecast(Factoring what) override;

 private:
  MatrixSource<T>& matrix_;
  MatrixSource<T>* other_;
  const FactorWatch& watch_;
  std::optional<MatrixTraits> traits_;
  std::optional<MatrixTraits> other_traits_;
  std::map<Factoring, Forecast> forecasts_;
};

}  // namespace resolvent::detail
