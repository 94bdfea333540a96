#include "ksp/differences.hpp"

#include <petscsnes.h>

#include <algorithm>

#include "operands/vectors.hpp"

namespace resolvent::petsc {

/// Only a matrix from MatCreateSNESMF() has that function, and can be asked for its SNES.
bool serves_newton(Mat differences) {
  PetscErrorCode (*mark)(Mat, PetscBool) = nullptr;
  check(PetscObjectQueryFunction(as_object(differences), "MatSNESMFSetReuseBase_C", &mark));
  if (mark == nullptr) return false;
  SNES snes = get(MatSNESMFGetSNES, differences);
  return !has_type(snes, SNESKSPONLY) && !has_type(snes, SNESKSPTRANSPOSEONLY);
}

/// A(x + d) + A(−x) − A d vanishes but for the products' errors. The opposite signs show the error of
/// truncation. The small random d makes the two round differently, which shows the error of rounding.
void DifferencingFloor::measure(Mat differences, Vec x, double rhs_norm) {
  constexpr double margin = 3;
  constexpr PetscReal size_of_d = 1.0 / 64;
  constexpr double largest_share = 0.1;  // Newton's method still converges with that.
  constexpr double steepest_fall = 0.25;
  const Owned<Vec> d(get(VecDuplicate, x));
  const Owned<Vec> direction(get(VecDuplicate, x));
  const Owned<Vec> product(get(VecDuplicate, x));
  const Owned<Vec> sum(get(VecDuplicate, x));
  check(VecSetRandom(d.get(), nullptr));
  check(VecPointwiseMult(d.get(), d.get(), x));
  check(VecScale(d.get(), size_of_d));

  check(VecWAXPY(direction.get(), 1, x, d.get()));
  check(MatMult(differences, direction.get(), sum.get()));
  check(VecAXPBY(direction.get(), -1, 0, x));
  check(MatMult(differences, direction.get(), product.get()));
  check(VecAXPY(sum.get(), 1, product.get()));
  check(MatMult(differences, d.get(), product.get()));
  check(VecAXPY(sum.get(), -1, product.get()));
  const double measured = margin * norm_of(sum.get()) / rhs_norm;
  share_ = measured >= 0 ? std::min(measured, largest_share) : 0;
  safe_share_ = std::max(share_, steepest_fall * safe_share_);
}

}  // namespace resolvent::petsc
