#pragma once

#include <map>

#include "solver/ladder.hpp"
#include "solver/system_matrix.hpp"

namespace resolvent::detail {

/// The evidence on one set of values. Each part is found when it is first asked for, which blocks.
template <class T>
class Findings final : public Evidence {
 public:
  using V = Native<T>;

  /// `other` is the matrix that the preconditioner is built from, if that is not A. Both must outlive this.
  Findings(const SystemMatrix<T>& matrix, const SystemMatrix<T>* other) : matrix_(matrix), other_(other) {}

  const MatrixTraits& traits() override;
  const MatrixTraits* other_traits() override;
  const Forecast& forecast(Factoring what) override;

  /// A's diagonal, if traits() found it and nobody has taken it yet.
  Buffer<V> take_diagonal() { return std::move(diagonal_); }

 private:
  const SystemMatrix<T>& matrix_;
  const SystemMatrix<T>* other_;
  Buffer<V> diagonal_;
  std::optional<MatrixTraits> traits_;
  std::optional<MatrixTraits> other_traits_;
  std::map<Factoring, Forecast> forecasts_;
};

}  // namespace resolvent::detail
