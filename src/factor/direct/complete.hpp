#pragma once

#include <memory>

#include "factor/host_factors.hpp"

namespace resolvent::detail::host {

/// Complete factors of matrices that share a pattern. They are computed in double precision.
template <class T>
class CompleteFactoriser {
 public:
  /// LU pivots by rows, so the pattern and the order of its factors depend on the values. Cholesky reads the
  /// lower triangle of a Hermitian matrix, which must be positive or negative definite, and gives U = Lᴴ.
  enum class Kind { lu, cholesky };

  /// The symbolic step. An empty order asks for one that suits the kind. The pattern is copied.
  CompleteFactoriser(Kind kind, PatternView pattern, Order order);
  CompleteFactoriser(CompleteFactoriser&&) noexcept;
  CompleteFactoriser& operator=(CompleteFactoriser&&) noexcept;
  ~CompleteFactoriser();

  /// Throws FactorisationError for a pivot that is exactly zero, a value that is not finite, or for Cholesky
  /// pivots of both signs. It can be called again after that.
  Factors<T> factor(std::span<const T> values);

 private:
  struct Analysis;
  std::unique_ptr<Analysis> analysis_;
};

}  // namespace resolvent::detail::host
