#include "options/help.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "resolvent/options.hpp"
#include "support/errors.hpp"

namespace resolvent::petsc {

namespace {

constexpr const char* introduction = R"(Resolvent options, each after the prefix of its KSP or PC:
  -ksp_type resolvent
      Resolvent solves, and chooses the method and the preconditioner that are not named below
  -pc_type resolvent
      PETSc's method uses Resolvent's preconditioner; under -ksp_type preonly, Resolvent solves
  -pc_factor_mat_solver_type resolvent
      Resolvent computes the factors for -pc_type lu, cholesky, ilu or icc
  -resolvent_device auto|cpu|gpu|simulated
      where to work (the GPU if there is one)
  -resolvent_transport auto|staged|gpu_aware|nccl|nvshmem
      how data travels between ranks (gpu_aware where MPI is, else staged)
)";

/// These have no -resolvent_ form.
bool is_petscs(const std::string& option) {
  constexpr std::array names{"ksp_rtol",      "ksp_atol", "ksp_max_it", "ksp_initial_guess_nonzero",
                             "ksp_norm_type", "log_view"};
  return std::ranges::find(names, option.substr(0, option.find(' '))) != names.end();
}

}  // namespace

void print_help_if_asked() {
  if (get(PetscOptionsHasHelp, nullptr) == PETSC_FALSE) return;
  check(PetscHelpPrintf(PETSC_COMM_WORLD, "%s", introduction));
  const std::string start = "  -";
  std::istringstream lines(options_help());
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) {
      std::string meaning;
      std::getline(lines, meaning);
      if (is_petscs(line.substr(start.size()))) continue;
      line.insert(start.size(), "resolvent_").append("\n").append(meaning);
    }
    check(PetscHelpPrintf(PETSC_COMM_WORLD, "%s\n", line.c_str()));
  }
}

}  // namespace resolvent::petsc
