#include "ksp/spectrum.hpp"

#include <algorithm>

#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

PetscErrorCode apply_for_process(PC pc, Vec r, Vec z) {
  return for_petsc([&] {
    const KrylovProcess* process = nullptr;
    check(PCShellGetContext(pc, static_cast<void*>(&process)));
    process->precondition(r, z);
  });
}

}  // namespace

Owned<KSP> run_for_spectrum(const KrylovProcess& process) {
  constexpr Index longest_basis = 100;
  const auto steps =
      static_cast<PetscInt>(process.is_definite ? process.steps : std::min(process.steps, longest_basis));
  Owned<KSP> owned(get(KSPCreate, ranks_of(process.matrix)));
  KSP ksp = owned.get();
  check(KSPSetOperators(ksp, process.matrix, process.matrix));
  check(KSPSetType(ksp, process.is_definite ? KSPCG : KSPGMRES));
  if (!process.is_definite) {
    check(KSPSetPCSide(ksp, PC_RIGHT));
    check(KSPGMRESSetRestart(ksp, steps + 1));
#if PETSC_VERSION_GE(3, 26, 0)
    check(KSPOrthogonalizationSetCGSRefinementType(ksp, KSP_ORTHOGONALIZATION_CGS_REFINE_ALWAYS));
#else
    check(KSPGMRESSetCGSRefinementType(ksp, KSP_GMRES_CGS_REFINE_ALWAYS));
#endif
  }
  check(KSPSetTolerances(ksp, PETSC_MACHINE_EPSILON, 0, PETSC_MAX_REAL, steps));
  check(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
  PC pc = get(KSPGetPC, ksp);
  check(PCSetType(pc, PCSHELL));
  check(PCShellSetContext(pc, const_cast<KrylovProcess*>(&process)));
  check(PCShellSetApply(pc, apply_for_process));

  Vec made = nullptr;
  check(process.start != nullptr ? VecDuplicate(process.start, &made)
                                 : MatCreateVecs(process.matrix, &made, nullptr));
  const Owned<Vec> x(made);
  const Owned<Vec> b(get(VecDuplicate, made));
  check(process.start != nullptr ? VecCopy(process.start, b.get()) : VecSetRandom(b.get(), nullptr));
  check(KSPSolve(ksp, b.get(), x.get()));
  return owned;
}

}  // namespace resolvent::petsc
