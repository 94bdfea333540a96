#include "krylov/methods/gmres.hpp"

namespace resolvent::detail {

namespace {

/// A diagonal preconditioner cannot vary, so it needs no second basis.
template <class V>
std::unique_ptr<KrylovMethod<V>> make_fgmres(const System<V>& system) {
  return make_gmres_cycle(system, system.is_unfolded());
}

}  // namespace

#ifndef RV_GPU_COMPILER
const MethodType fgmres_type{
    .name = "fgmres",
    .options = gmres_options,
    .validate =
        [](const SolverOptions& options) {
          validate_restart(options);
          if (options.side == Side::right) return;
          throw InputError(
              "-ksp_type fgmres preconditions only on the right; for -ksp_pc_side left, take gmres");
        },
    .is_flexible = true,
    .keeps_basis = true,
    .make = RV_METHOD_MAKERS(make_fgmres)};
#endif

}  // namespace resolvent::detail
