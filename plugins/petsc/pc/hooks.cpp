#include "pc/hooks.hpp"

#include <petsc/private/pcimpl.h>

#include <utility>

#include "support/errors.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

PcType& type_of(PC pc) { return *static_cast<PcType*>(pc->data); }

template <class OptionItems>  // It differs between releases.
PetscErrorCode PCSetFromOptions_Resolvent(PC pc, OptionItems /*items*/) {
  return for_petsc([&] { type_of(pc).set_from_options(); });
}

PetscErrorCode PCSetUp_Resolvent(PC pc) {
  return for_petsc([&] { type_of(pc).set_up(); });
}

PetscErrorCode PCSetUpOnBlocks_Resolvent(PC pc) {
  return for_petsc([&] { type_of(pc).expect_solve(); });
}

PetscErrorCode PCPreSolve_Resolvent(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return for_petsc([&] { type_of(pc).begin_solve(ksp); });
}

PetscErrorCode PCPostSolve_Resolvent(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return for_petsc([&] { type_of(pc).end_solve(ksp); });
}

template <Form form>
PetscErrorCode PCApply_Resolvent(PC pc, Vec r, Vec z) {
  return for_petsc([&] { type_of(pc).apply(r, z, form); });
}

template <Form form>
PetscErrorCode PCMatApply_Resolvent(PC pc, Mat r, Mat z) {
  return for_petsc([&] { type_of(pc).apply_to_columns(r, z, form); });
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

/// Older releases have no PCMatApplyTranspose().
template <class Operations>
void install_transposed_columns(Operations& operations) {
  if constexpr (requires { operations.matapplytranspose; })
    operations.matapplytranspose = PCMatApply_Resolvent<Form::transposed>;
}

}  // namespace

PcType* installed_in(PC pc) { return has_type(pc, type_name) ? &type_of(pc) : nullptr; }

void install(PC pc, std::unique_ptr<PcType> type) {
  pc->data = type.release();
  pc->ops->setfromoptions = PCSetFromOptions_Resolvent;
  pc->ops->setup = PCSetUp_Resolvent;
  pc->ops->setuponblocks = PCSetUpOnBlocks_Resolvent;
  pc->ops->presolve = PCPreSolve_Resolvent;
  pc->ops->postsolve = PCPostSolve_Resolvent;
  pc->ops->apply = PCApply_Resolvent<Form::plain>;
  pc->ops->applytranspose = PCApply_Resolvent<Form::transposed>;
  pc->ops->matapply = PCMatApply_Resolvent<Form::plain>;
  install_transposed_columns(pc->ops[0]);
  pc->ops->view = PCView_Resolvent;
  pc->ops->reset = PCReset_Resolvent;
  pc->ops->destroy = PCDestroy_Resolvent;
}

}  // namespace resolvent::petsc
