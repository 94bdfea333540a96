#pragma once

// What gmres and fgmres share.

#include "krylov/method.hpp"

namespace resolvent::detail {

template <class V>
std::unique_ptr<KrylovMethod<V>> make_gmres_cycle(const System<V>& system, bool flexible);

#ifndef RV_GPU_COMPILER
inline constexpr std::array gmres_options{
    field<&SolverOptions::gmres_restart>("-ksp_gmres_restart", "COUNT",
                                         "the iterations between restarts (30)"),
    Option{"-ksp_gmres_classicalgramschmidt", "", always_so},
    Option{"-ksp_gmres_cgs_refinement_type", "refine_always|refine_ifneeded", always_so},
    Option{"-ksp_gmres_preallocate", "", always_so}};

inline void validate_restart(const SolverOptions& options) {
  require_between("-ksp_gmres_restart", static_cast<double>(options.gmres_restart), 1, 100'000);
}
#endif

}  // namespace resolvent::detail
