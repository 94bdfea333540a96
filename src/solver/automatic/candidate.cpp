#include "solver/automatic/candidate.hpp"

#include <fmt/core.h>

namespace resolvent::detail {

SolverOptions Candidate::added_to(SolverOptions options) const {
  options.method = method;
  options.preconditioner = preconditioner;
  options.gmres_restart = restart.value_or(options.gmres_restart);
  if (factor) options.factor = *factor;
  if (has_coarse_constant) options.others["-pc_jacobi_coarse_space"] = "constant";
  if (splits_off_constraints) options.others["-pc_fieldsplit_detect_saddle_point"] = "true";
  return options;
}

/// It spells only what the planner sets.
std::string Candidate::options() const {
  std::string text = fmt::format("-ksp_type {} -pc_type {}", to_string(method), to_string(preconditioner));
  if (has_coarse_constant) text += " -pc_jacobi_coarse_space constant";
  if (splits_off_constraints) text += " -pc_fieldsplit_detect_saddle_point";
  if (restart) text += fmt::format(" -ksp_gmres_restart {}", *restart);
  if (factor && factor->drop_tolerance) {
    text += fmt::format(" -pc_factor_drop_tolerance {},0,{}", *factor->drop_tolerance,
                        factor->max_row_fill.value());
  }
  if (factor && factor->ordering == Ordering::rcm) text += " -pc_factor_mat_ordering_type rcm";
  if (factor && factor->shift)
    text += fmt::format(" -pc_factor_shift_type nonzero -pc_factor_shift_amount {}", factor->shift_amount);
  return text;
}

}  // namespace resolvent::detail
