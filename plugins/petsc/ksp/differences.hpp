#pragma once

// A Jacobian whose products are finite differences, as with -snes_mf_operator, is linear to only about half
// the digits, and fewer on a fine mesh. PETSc's methods do not notice, since they never recompute the
// residual.

#include <petscmat.h>

namespace resolvent::petsc {

/// The least ‖b − Ax‖ / ‖b‖ that such products can confirm. It changes little from one Newton step to the
/// next.
class DifferencingFloor {
 public:
  /// As it was last measured, or at first a cautious guess.
  double share() const { return share_; }
  /// Near x. Collective.
  void measure(Mat differences, Vec x, double rhs_norm);

 private:
  double share_ = 1e-3;
};

}  // namespace resolvent::petsc
