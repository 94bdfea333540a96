#pragma once

#include "options/types.hpp"
#include "solver/automatic/traits.hpp"

namespace resolvent::detail {

/// What the choice may ask about the matrix. An answer costs work, so it asks only what it needs.
class Evidence {
 public:
  virtual ~Evidence() = default;

  virtual const MatrixTraits& traits() = 0;
  /// Of the matrix that the preconditioner is built from. Null if that is no other.
  virtual const MatrixTraits* other_traits() = 0;
  virtual Growth growth() = 0;
  /// The unknowns of each cell of a system of equations, or 1.
  virtual int cell_size() = 0;
};

inline bool fits_least_squares(Method method) { return type_of(method).demands.normal_equations; }

/// The method for a square matrix that need not be Hermitian.
Method general_method(const PreconditionerProperties& m, bool is_from_other, Side side);

/// The method that suits a square matrix and the preconditioner.
Method choose_method(Evidence& evidence, bool is_indefinite, const PreconditionerProperties& m,
                     bool is_from_other, Side side);

}  // namespace resolvent::detail
