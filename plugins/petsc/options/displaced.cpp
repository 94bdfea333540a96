#include "options/displaced.hpp"

#include <algorithm>
#include <utility>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace resolvent::petsc {

namespace {

bool starts_with_any(const std::string& name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_for_method(const GivenOption& option) {
  if (option.name == "-ksp_pc_side") return option.value != "right";
  return starts_with_any(
      option.name,
      {"-ksp_gmres_", "-ksp_lgmres_", "-ksp_dgmres_", "-ksp_cg_", "-ksp_fcg_", "-ksp_bcgsl_", "-ksp_gcr_",
       "-ksp_minres_", "-ksp_lsqr_", "-ksp_pipe", "-ksp_chebyshev_", "-ksp_richardson_", "-ksp_hpddm_",
       "-ksp_divtol", "-ksp_orthogonalization", "-ksp_lag_norm", "-ksp_check_norm_iteration"});
}

bool is_for_preconditioner(const GivenOption& option) {
  return option.name != "-pc_type" &&
         starts_with_any(option.name, {"-pc_", "-sub_", "-mg_", "-fieldsplit_", "-redundant_", "-ksp_ksp_",
                                       "-ksp_pc_type"});
}

/// Levels of fill ask for ILU, as they do of PETSc's default. An ordering or a shift alone asks for no
/// factors.
bool means_the_same(const GivenOption& option, const Settings& settings) {
  if (starts_with_any(option.name, {"-pc_factor_mat_ordering_type", "-pc_factor_shift_type"}))
    return settings.fixes_preconditioner();
  return starts_with_any(option.name,
                         {"-ksp_gmres_", "-ksp_cg_", "-ksp_richardson_scale", "-pc_factor_levels"});
}

/// False if it does not go with the options that the settings have.
bool adopt(const GivenOption& option, Settings& settings) {
  if (!means_the_same(option, settings) || settings.text.find(" " + option.name) != std::string::npos)
    return false;
  std::string text = settings.text + " " + option.name + " " + option.value;
  try {
    settings.options = solver_options(text);
  } catch (const InputError&) {
    return false;
  }
  settings.text = std::move(text);
  return true;
}

}  // namespace

Settings DisplacedOptions::added_to(Settings settings, PetscObject object, Displaced displaced) {
  std::vector<GivenOption> options = settings.petscs;
  std::erase_if(options, [&](const GivenOption& option) {
    return !(displaced.method && is_for_method(option)) &&
           !(displaced.preconditioner && is_for_preconditioner(option));
  });
  std::stable_partition(options.begin(), options.end(),
                        [](const GivenOption& option) { return option.name == "-pc_factor_levels"; });
  std::string idle;
  for (const GivenOption& option : options) {
    if (adopt(option, settings)) {
      option_of(object, option.name);
    } else {
      idle.append(" ").append(with_prefix(object, option.name));
    }
  }
  if (std::exchange(idle_, idle) != idle && !idle.empty()) {
    warn(PetscObjectComm(object),
         "these options are for PETSc's own solvers, and have no effect here:" + idle +
             ". Resolvent's own options start with " + with_prefix(object, "-resolvent_"));
  }
  return settings;
}

}  // namespace resolvent::petsc
