#pragma once

#include "factor/direct/forecast.hpp"
#include "options/types.hpp"
#include "solver/automatic/traits.hpp"

namespace resolvent::detail {

enum class Factoring { lu, cholesky, ldlt, normal_equations };

inline Preconditioner kind_of(Factoring what) {
  if (what == Factoring::lu) return Preconditioner::lu;
  return what == Factoring::ldlt ? Preconditioner::ldlt : Preconditioner::cholesky;
}

/// What the choice may ask about the matrix. An answer costs work the first time, so it asks only what it
/// needs.
class Evidence {
 public:
  virtual ~Evidence() = default;

  virtual const MatrixTraits& traits() = 0;
  /// Of the matrix that the preconditioner is built from. Null if that is no other.
  virtual const MatrixTraits* other_traits() = 0;
  /// Its entries are infinite if even the forecast did not fit in memory.
  virtual const Forecast& forecast(Factoring what) = 0;
};

/// The method for a square matrix that need not be Hermitian.
Method general_method(const PreconditionerProperties& m, bool is_from_other, Side side);

/// The method that suits a square matrix and the preconditioner.
Method choose_method(Evidence& evidence, bool is_indefinite, const PreconditionerProperties& m,
                     bool is_from_other, Side side);

}  // namespace resolvent::detail
