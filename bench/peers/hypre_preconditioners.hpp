#pragma once

// hypre's preconditioners by name, with algorithms that run on a GPU. Each does one cycle.

#include <string>

#include "hypre_system.hpp"

namespace resolvent::bench {

struct HyprePreconditioner {
  HYPRE_Solver solver = nullptr;
  HYPRE_PtrToParSolverFcn set_up;
  HYPRE_PtrToParSolverFcn apply;
  HYPRE_Int (*destroy)(HYPRE_Solver);
};

// These are hypre's numbers for its algorithms.
constexpr int pmis_coarsening = 8;
constexpr int extended_i_interpolation = 6;
constexpr int l1_jacobi_smoother = 18;

constexpr double usual_strength = 0.25;
constexpr int most_interpolated = 4;

inline bool has(const std::string& name, const char* word) { return name.find(word) != std::string::npos; }

/// The name may hold the words chebyshev, strict and aggressive.
inline HyprePreconditioner make_boomeramg(const std::string& name, int block_size) {
  constexpr int chebyshev_smoother = 16;
  constexpr int two_stage_extended_e_interpolation = 7;
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
  HYPRE_BoomerAMGSetModuleRAP2(amg, 1);
  HYPRE_BoomerAMGSetCoarsenType(amg, pmis_coarsening);
  HYPRE_BoomerAMGSetInterpType(amg, extended_i_interpolation);
  HYPRE_BoomerAMGSetPMaxElmts(amg, most_interpolated);
  HYPRE_BoomerAMGSetRelaxType(amg, has(name, "chebyshev") ? chebyshev_smoother : l1_jacobi_smoother);
  HYPRE_BoomerAMGSetNumFunctions(amg, block_size);
  HYPRE_BoomerAMGSetStrongThreshold(amg, has(name, "strict") ? 0.6 : usual_strength);
  if (has(name, "aggressive")) {
    HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
    HYPRE_BoomerAMGSetAggInterpType(amg, two_stage_extended_e_interpolation);
    HYPRE_BoomerAMGSetAggPMaxElmts(amg, most_interpolated);
  }
  return {amg, HYPRE_BoomerAMGSetup, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGDestroy};
}

inline HyprePreconditioner make_ams(int cycle, const HypreSystem& system) {
  if (system.axes.size() != 3)
    throw InputError("ams needs the gradient and three coordinates beside the file");
  constexpr int l1_scaled_jacobi = 1;
  HYPRE_Solver ams = nullptr;
  HYPRE_AMSCreate(&ams);
  HYPRE_AMSSetMaxIter(ams, 1);
  HYPRE_AMSSetTol(ams, 0);
  HYPRE_AMSSetPrintLevel(ams, 0);
  HYPRE_AMSSetCycleType(ams, cycle);
  HYPRE_AMSSetDiscreteGradient(ams, system.gradient);
  HYPRE_AMSSetCoordinateVectors(ams, system.axes[0].object(), system.axes[1].object(),
                                system.axes[2].object());
  HYPRE_AMSSetSmoothingOptions(ams, l1_scaled_jacobi, /*relax_times=*/1, /*relax_weight=*/1, /*omega=*/1);
  for (const auto set : {HYPRE_AMSSetAlphaAMGOptions, HYPRE_AMSSetBetaAMGOptions}) {
    set(ams, pmis_coarsening, /*agg_levels=*/0, l1_jacobi_smoother, usual_strength, extended_i_interpolation,
        most_interpolated);
  }
  HYPRE_AMSSetAlphaAMGCoarseRelaxType(ams, l1_jacobi_smoother);
  HYPRE_AMSSetBetaAMGCoarseRelaxType(ams, l1_jacobi_smoother);
  return {ams, HYPRE_AMSSetup, HYPRE_AMSSolve, HYPRE_AMSDestroy};
}

inline HyprePreconditioner make_ilu() {
  HYPRE_Solver ilu = nullptr;
  HYPRE_ILUCreate(&ilu);
  HYPRE_ILUSetMaxIter(ilu, 1);
  HYPRE_ILUSetTol(ilu, 0);
  HYPRE_ILUSetLocalReordering(ilu, 0);
  return {ilu, HYPRE_ILUSetup, HYPRE_ILUSolve, HYPRE_ILUDestroy};
}

/// MGR's transfers.
constexpr int injection = 0;
constexpr int diagonal_scaling = 2;
constexpr int block_column_lumping = 14;

/// Two levels, with BoomerAMG on the coarse one.
inline HyprePreconditioner make_reduction(int restriction, int interpolation) {
  constexpr int jacobi = 7;
  HYPRE_Solver mgr = nullptr;
  HYPRE_MGRCreate(&mgr);
  HYPRE_MGRSetMaxIter(mgr, 1);
  HYPRE_MGRSetTol(mgr, 0);
  HYPRE_MGRSetNonCpointsToFpoints(mgr, 1);
  HYPRE_MGRSetRestrictType(mgr, restriction);
  HYPRE_MGRSetInterpType(mgr, interpolation);
  HYPRE_MGRSetMaxGlobalSmoothIters(mgr, 0);
  HYPRE_MGRSetRelaxType(mgr, jacobi);
  HYPRE_MGRSetCoarseSolver(mgr, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, make_boomeramg("", 1).solver);
  return {mgr, HYPRE_MGRSetup, HYPRE_MGRSolve, HYPRE_MGRDestroy};
}

/// The coarse points are the pressures, each the first of a cell's two unknowns.
inline HyprePreconditioner make_cpr(int restriction) {
  constexpr int ilu_smoother = 16;
  constexpr int after_the_correction = 2;
  const HyprePreconditioner mgr = make_reduction(restriction, injection);
  int fields = 1;
  int pressure = 0;
  int* coarse = &pressure;
  HYPRE_MGRSetCpointsByBlock(mgr.solver, /*block_size=*/2, /*max_num_levels=*/1, &fields, &coarse);
  HYPRE_MGRSetNumRelaxSweeps(mgr.solver, 0);
  HYPRE_MGRSetGlobalSmoothType(mgr.solver, ilu_smoother);
  HYPRE_MGRSetMaxGlobalSmoothIters(mgr.solver, 1);
  HYPRE_MGRSetGlobalSmoothCycle(mgr.solver, after_the_correction);
  return mgr;
}

/// The coarse points are the constraints. The others get Jacobi, or BoomerAMG with the name's words.
inline HyprePreconditioner make_mgr(const std::string& name, HypreSystem& system) {
  constexpr int by_multigrid = 2;
  const HyprePreconditioner mgr = make_reduction(injection, diagonal_scaling);
  int fields = 1;
  int constraint = 1;
  int* coarse = &constraint;
  HYPRE_MGRSetCpointsByPointMarkerArray(mgr.solver, /*block_size=*/2, /*max_num_levels=*/1, &fields, &coarse,
                                        system.is_constraint.data());
  if (name == "mgr-jacobi") return mgr;
  HYPRE_MGRSetFRelaxMethod(mgr.solver, by_multigrid);
  HYPRE_MGRSetFSolver(mgr.solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup,
                      make_boomeramg(name, system.block_size).solver);
  return mgr;
}

inline HyprePreconditioner make_preconditioner(const std::string& name, HypreSystem& system) {
  if (name.starts_with("amg")) return make_boomeramg(name, system.block_size);
  if (name.starts_with("ams")) return make_ams(name == "ams" ? 1 : std::stoi(name.substr(3)), system);
  if (name.starts_with("mgr")) return make_mgr(name, system);
  if (name == "ilu") return make_ilu();
  if (name == "cpr") return make_cpr(injection);
  if (name == "cpr-rows") return make_cpr(diagonal_scaling);
  if (name == "cpr-columns") return make_cpr(block_column_lumping);
  throw InputError(name + " is no preconditioner; bench/README.md lists them");
}

}  // namespace resolvent::bench
