#pragma once

// PETSc's public API can register a PC type, but has no call to give the type its functions. A shell would
// not do in their place: it goes on answering the program's PCShellSetApply() and its kin.

#include <petscksp.h>

#include <memory>

#include "system/hints.hpp"

namespace resolvent::petsc {

/// A PC type. Its functions may throw.
class PcType {
 public:
  virtual ~PcType() = default;
  virtual void set_from_options() = 0;
  virtual void set_up() = 0;
  /// Before each KSPSolve() and each KSPMatSolve().
  virtual void expect_solve() = 0;
  /// These two enclose each KSPSolve(), but not KSPMatSolve().
  virtual void begin_solve(KSP ksp) = 0;
  virtual void end_solve(KSP ksp) = 0;
  virtual void apply(Vec r, Vec z, Form form) = 0;
  virtual void apply_to_columns(Mat r, Mat z, Form form) = 0;
  virtual void view(PetscViewer viewer) const = 0;
  /// Frees all that depends on the matrices.
  virtual void reset() = 0;

  Hints hints;
  /// Whether its KSP is ours, which only reads the hints, and does not apply it.
  bool is_placeholder = false;
};

/// The PC then owns it.
void install(PC pc, std::unique_ptr<PcType> type);

/// Null if the PC has one of PETSc's types.
PcType* installed_in(PC pc);

}  // namespace resolvent::petsc
