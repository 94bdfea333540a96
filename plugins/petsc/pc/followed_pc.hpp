#pragma once

#include "options/displaced.hpp"
#include "support/device.hpp"
#include "system/system.hpp"

namespace resolvent::petsc {

/// A system that keeps up with a PC's options and its second matrix. It has a copy of that matrix, so that
/// the preconditioner can lag. Its functions are collective.
class FollowedPc {
 public:
  explicit FollowedPc(PC pc) : pc_(pc) {}

  /// The system's matrix, and the preconditioner's.
  std::pair<Mat, Mat> operators() const;

  const Settings& read_options();
  bool has_read_options() const { return given_.has_value(); }

  /// The next follow() then looks at the matrix again.
  void outdate() { is_current_ = false; }
  /// PETSc's own options for a preconditioner are left alone if our KSP has seen to them.
  void follow(VectorModels models, bool is_under_our_ksp);
  void drop_system();

  bool has_system() const { return system_.has_value(); }
  const System& system() const { return *system_; }
  const Settings& settings() const { return system_->settings(); }

  /// After follow(). With `solves` it is for checked solves, and else for its preconditioner.
  Solver<Number>& solver_for(const Hints& hints, bool solves, double tolerance);

  std::string view() const {
    return system_ ? system_->view() + displaced_.view() : "not applied on its own\n";
  }

 private:
  PC pc_;
  std::optional<Settings> given_;
  bool has_new_options_ = false;
  DisplacedOptions displaced_;
  KeptContext context_;
  std::optional<System> system_;
  bool is_current_ = false;
  AdjointNullSpace adjoint_null_space_;
};

}  // namespace resolvent::petsc
