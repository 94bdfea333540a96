#include "options/petsc_only.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace resolvent::detail {

namespace {

// Each list has a space on both sides of every word.

constexpr std::string_view petsc_options =
    " -ksp_divtol -ksp_min_it -ksp_check_norm_iteration -ksp_lag_norm -ksp_knoll"
    " -ksp_convergence_test -ksp_reuse_preconditioner -ksp_diagonal_scale"
    " -ksp_diagonal_scale_fix -ksp_converged_rate -ksp_converged_maxits "
    "-ksp_converged_use_initial_residual_norm"
    " -ksp_converged_use_min_initial_residual_norm -ksp_test_null_space -ksp_use_explicittranspose"
    " -ksp_matsolve_batch_size -ksp_fischer_guess -ksp_monitor_short -ksp_monitor_solution -ksp_monitor_error"
    " -ksp_monitor_range -ksp_monitor_max -ksp_monitor_cancel -ksp_monitor_singular_value"
    " -ksp_monitor_lg_residualnorm -ksp_monitor_dynamic_tolerance -ksp_gmres_modifiedgramschmidt"
    " -ksp_gmres_haptol"
    " -ksp_gmres_breakdown_tolerance -ksp_gmres_krylov_monitor -ksp_richardson_self_scale"
    " -ksp_chebyshev_esteig -ksp_chebyshev_esteig_steps -ksp_chebyshev_esteig_noisy -ksp_chebyshev_kind"
    " -pc_use_amat -pc_factor_in_place"
    " -pc_factor_zeropivot -pc_factor_column_pivot -pc_factor_pivot_in_blocks -pc_factor_diagonal_fill"
    " -pc_factor_nonzeros_along_diagonal -pc_factor_mat_solver_type -pc_factor_mat_solver_package"
    " -pc_sor_lits -pc_sor_forward -pc_sor_backward"
    " -pc_sor_local_forward -pc_sor_local_backward -pc_sor_diagonal_shift -pc_gamg_square_graph"
    " -pc_gamg_sym_graph -pc_gamg_symmetrize_graph -pc_gamg_threshold_scale -pc_gamg_repartition"
    " -pc_gamg_reuse_interpolation -pc_gamg_asm_use_agg -pc_gamg_eigenvalues"
    " -pc_gamg_use_sa_esteig -pc_gamg_aggressive_square_graph -pc_gamg_parallel_coarse_grid_solver"
    " -mat_type -mat_view -mat_no_inode -mat_inode_limit -vec_type -vec_view -options_left -options_view"
    " -options_monitor -options_file_yaml -log_summary -log_trace -log_view_memory -log_view_gpu_time -info"
    " -memory_view -fp_trap -start_in_debugger -on_error_abort -on_error_attach_debugger -use_gpu_aware_mpi ";

// Every option that starts so belongs to a part of PETSc that has no counterpart.
constexpr std::string_view petsc_families[] = {
    "-ksp_view_",    "-ksp_compute_",  "-ksp_plot_",     "-ksp_guess_",
    "-ksp_cg_",      "-ksp_fcg_",      "-ksp_gcr_",      "-ksp_bcgsl_",
    "-ksp_lgmres_",  "-ksp_dgmres_",   "-ksp_fgmres_",   "-ksp_lsqr_",
    "-ksp_minres_",  "-ksp_hpddm_",    "-pc_jacobi_",    "-pc_bjacobi_",
    "-pc_asm_",      "-pc_gasm_",      "-pc_mg_",        "-pc_hypre_",
    "-pc_ml_",       "-pc_amgx_",      "-pc_bddc_",      "-pc_hpddm_",
    "-pc_svd_",      "-pc_composite_", "-pc_eisenstat_", "-pc_fieldsplit_",
    "-pc_spai_",     "-pc_redundant_", "-pc_telescope_", "-pc_gamg_esteig_",
    "-mg_levels_",   "-fieldsplit_",   "-mat_mumps_",    "-mat_superlu_",
    "-mat_umfpack_", "-mat_cholmod_",  "-mat_mkl_",      "-mat_cusparse_",
    "-mat_coarsen_", "-matload_",      "-vecload_",      "-malloc_",
    "-snes_",        "-ts_",           "-dm_",           "-da_",
    "-tao_",         "-eps_"};

constexpr std::pair<std::string_view, std::string_view> petsc_values[] = {
    {"-ksp_type",
     " none groppcg pipecg pipecgrr pipelcg pipeprcg pipecg2 cgne nash stcg gltr pipefcg lgmres dgmres pgmres"
     " pipefgmres tcqmr ibcgs qmrcgs fbcgs fbcgsr bcgsl pipebcgs cgs tfqmr cr pipecr qcg bicg symmlq lcd "
     "python"
     " gcr pipegcr tsirm cgls fetidp hpddm "},
    {"-pc_type",
     " mg eisenstat gasm redundant spai nn hypre parms "
     "tfs ml"
     " galerkin exotic cp bfbt python pfmg smg syspfmg redistribute svd bddc kaczmarz telescope patch "
     "lmvm"
     " hmg deflation hpddm h2opus amgx mpi "},
    {"-ksp_norm_type", " none preconditioned natural default "},
    {"-ksp_pc_side", " symmetric "},
    {"-ksp_gmres_cgs_refinement_type", " refine_never "},
    {"-pc_composite_type", " special "},
    {"-pc_fieldsplit_type", " special gkb "},
    {"-pc_fieldsplit_schur_precondition", " full "},
    {"-pc_gamg_type", " classical geo "},
    {"-pc_jacobi_type", " rowmax rowsum rowl1 "},
    {"-pc_mg_cycle_type", " w "},
    {"-pc_mg_type", " additive full kaskade "},
    {"-pc_asm_type", " interpolate none "},
    {"-pc_factor_mat_ordering_type", " 1wd qmd rowlength wbm spectral metisnd external "}};

constexpr std::pair<std::string_view, std::string_view> substitutes[] = {
    {" hypre ml amgx mg hmg ", "-pc_type gamg"},
    {" gasm ", "-pc_type asm"},
    {" eisenstat ", "-pc_type sor"},
    {" redundant ", "-pc_type lu"},
    {" groppcg pipecg pipecgrr pipelcg pipeprcg pipecg2 ", "-ksp_type cg -ksp_cg_single_reduction"},
    {" cr pipecr symmlq ", "-ksp_type minres"},
    {" lgmres dgmres pgmres ", "-ksp_type gmres"},
    {" gcr pipegcr pipefgmres ", "-ksp_type fgmres"},
    {" ibcgs qmrcgs fbcgs fbcgsr bcgsl pipebcgs cgs tfqmr tcqmr bicg ", "-ksp_type bcgs"},
    {" cgne cgls ", "-ksp_type lsqr"},
    {" -mat_type -vec_type ", "--device, or in code a Context"},
    {" -pc_gamg_square_graph ", "-pc_gamg_aggressive_coarsening"},
    {" -pc_gamg_reuse_interpolation ", "-pc_gamg_reuse"},
    {" -mg_levels_ksp_type -mg_levels_pc_type ", "-pc_gamg_smoother"},
    {" -matload_block_size ", "-mat_block_size"},
    {" -ksp_monitor_short ", "-ksp_monitor"},
    {" -log_summary ", "-log_view"}};

bool lists(std::string_view words, std::string_view word) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

}  // namespace

bool is_petsc_option(std::string_view name) {
  return lists(petsc_options, name) ||
         std::ranges::any_of(petsc_families, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_petsc_value(std::string_view option, std::string_view value) {
  return std::ranges::any_of(petsc_values, [&](const auto& row) {
    return option.ends_with(row.first.substr(1)) && lists(row.second, value);
  });
}

std::string_view substitute_for(std::string_view name) {
  for (const auto& [names, substitute] : substitutes) {
    if (lists(names, name)) return substitute;
  }
  return {};
}

}  // namespace resolvent::detail
