#pragma once

#include <optional>

#include "resolvent/types.hpp"

namespace resolvent {

/// How many eigenvalues of a Hermitian matrix have each sign.
struct Inertia {
  Index positive = 0;
  Index negative = 0;

  bool operator==(const Inertia&) const = default;
};

/// What a complete sparse factorisation took, and what it found.
struct FactorSummary {
  double analysis_seconds = 0;       ///< The ordering and the symbolic step.
  double factor_seconds = 0;         ///< The last numeric step.
  Index entries = 0;                 ///< That are stored: of L and D, and of U if it does not follow from L.
  double operations = 0;             ///< In real arithmetic.
  std::optional<Inertia> inertia{};  ///< From `cholesky`, and from `ldlt` of a Hermitian matrix.
};

/// The determinant is sign × exp(logarithm). The sign has the modulus 1.
template <Scalar T>
struct LogDeterminant {
  T sign;
  double logarithm;
};

}  // namespace resolvent
