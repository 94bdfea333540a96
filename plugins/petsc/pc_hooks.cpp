#include "pc_hooks.hpp"

#include <petsc/private/pcimpl.h>

#include <utility>

#include "errors.hpp"

namespace resolvent::petsc {

namespace {

PcType& type_of(PC pc) { return *static_cast<PcType*>(pc->data); }

PetscErrorCode PCSetUp_Resolvent(PC pc) {
  return for_petsc([&] { type_of(pc).set_up(); });
}

PetscErrorCode PCPreSolve_Resolvent(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return for_petsc([&] { type_of(pc).begin_solve(ksp); });
}

PetscErrorCode PCPostSolve_Resolvent(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return for_petsc([&] { type_of(pc).end_solve(ksp); });
}

PetscErrorCode PCApply_Resolvent(PC pc, Vec r, Vec z) {
  return for_petsc([&] { type_of(pc).apply(r, z); });
}

PetscErrorCode PCMatApply_Resolvent(PC pc, Mat r, Mat z) {
  return for_petsc([&] { type_of(pc).apply_to_columns(r, z); });
}

PetscErrorCode PCView_Resolvent(PC pc, PetscViewer viewer) {
  return for_petsc([&] { type_of(pc).view(viewer); });
}

PetscErrorCode PCReset_Resolvent(PC pc) {
  return for_petsc([&] { type_of(pc).reset(); });
}

PetscErrorCode PCDestroy_Resolvent(PC pc) {
  delete static_cast<PcType*>(std::exchange(pc->data, nullptr));
  return PetscErrorCode{};
}

}  // namespace

void install(PC pc, std::unique_ptr<PcType> type) {
  pc->data = type.release();
  pc->ops->setup = PCSetUp_Resolvent;
  pc->ops->presolve = PCPreSolve_Resolvent;
  pc->ops->postsolve = PCPostSolve_Resolvent;
  pc->ops->apply = PCApply_Resolvent;
  pc->ops->matapply = PCMatApply_Resolvent;
  pc->ops->view = PCView_Resolvent;
  pc->ops->reset = PCReset_Resolvent;
  pc->ops->destroy = PCDestroy_Resolvent;
}

}  // namespace resolvent::petsc
