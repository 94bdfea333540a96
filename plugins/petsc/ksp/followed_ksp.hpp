#pragma once

#include "ksp/criteria.hpp"

namespace resolvent::petsc {

/// A system that keeps up with a KSP's operators, its PC and its criteria. Its functions are collective.
class FollowedKsp {
 public:
  /// It serves only while the PC stays ours, or stays PETSc's.
  FollowedKsp(KSP ksp, const Context& context, Settings settings);

  bool has_our_pc() const { return has_our_pc_; }
  System& system() { return system_; }
  const System& system() const { return system_; }

  /// Takes up whatever has changed.
  Request follow();
  Solver<Number>& solver_for(const Request& request);

 private:
  Mat preconditioner_matrix_for(Mat matrix, Mat second) const;

  KSP ksp_;
  bool has_our_pc_;
  System system_;
  AdjointNullSpace adjoint_null_space_;
  bool keeps_preconditioner_ = false;
};

}  // namespace resolvent::petsc
