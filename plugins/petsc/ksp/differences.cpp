#include "ksp/differences.hpp"

#include <algorithm>

#include "operands/vectors.hpp"

namespace resolvent::petsc {

/// A x + A(−x) is the sum of a forward and a backward difference, in which only their errors are left.
double least_residual_norm(Mat differences, Vec x, double rhs_norm) {
  constexpr double margin = 4;
  constexpr double largest_share = std::is_same_v<PetscReal, float> ? 1e-1 : 1e-3;
  const Owned<Vec> negated(get(VecDuplicate, x));
  const Owned<Vec> forward(get(VecDuplicate, x));
  const Owned<Vec> backward(get(VecDuplicate, x));
  check(VecAXPBY(negated.get(), -1, 0, x));
  check(MatMult(differences, x, forward.get()));
  check(MatMult(differences, negated.get(), backward.get()));
  check(VecAXPY(forward.get(), 1, backward.get()));
  return std::min(margin * norm_of(forward.get()), largest_share * rhs_norm);
}

}  // namespace resolvent::petsc
