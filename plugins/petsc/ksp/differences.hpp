#pragma once

// A Jacobian whose products are finite differences, as with -snes_mf_operator, is linear to only about half
// the digits, and fewer on a fine mesh. PETSc's methods do not notice, since they never recompute the
// residual.

#include <petscmat.h>

namespace resolvent::petsc {

/// Whether the differences belong to a SNES that tests its own residual after each step.
bool serves_newton(Mat differences);

/// The least ‖b − Ax‖ / ‖b‖ that such products can confirm.
class DifferencingFloor {
 public:
  /// Near x. Collective.
  void measure(Mat differences, Vec x, double rhs_norm);
  /// As it was last measured.
  double share() const { return share_; }
  /// One that a solve is likely to reach before it measures. It falls only gradually, since the errors may be
  /// far smaller at Newton's first guess, such as zero, than afterwards.
  double safe_share() const { return safe_share_; }

 private:
  double share_ = 0;
  double safe_share_ = 1e-2;
};

}  // namespace resolvent::petsc
