#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent {

/// As in PETSc, a direct solve is `preonly` with a factorisation, `lu` or `qr`, for its preconditioner.
enum class Method { cg, bcgs, gmres, preonly };
enum class Preconditioner { none, jacobi, lu, qr };
enum class Side { left, right };

/// The names as options spell them.
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Side side);

/// A solve succeeds when ‖b − Ax‖ ≤ max(relative_tolerance ‖b‖, absolute_tolerance).
/// The solver chooses what is left empty, and never replaces what is given.
struct SolverOptions {
  std::optional<Method> method;                  ///< -ksp_type
  std::optional<Preconditioner> preconditioner;  ///< -pc_type
  std::optional<double> relative_tolerance;      ///< -ksp_rtol: 1e-8, or 1e-5 in single precision
  double absolute_tolerance = 0;                 ///< -ksp_atol
  Index max_iterations = 10'000;                 ///< -ksp_max_it
  Index gmres_restart = 30;                      ///< -ksp_gmres_restart
  Side side = Side::right;                       ///< -ksp_pc_side
  bool use_initial_guess = false;                ///< -ksp_initial_guess_nonzero
};

/// Whether the options name no Krylov method, and no preconditioner but a factorisation.
bool allows_direct_solve(const SolverOptions& options);

/// Reads text such as "-ksp_type cg -pc_type jacobi". Throws InputError for an unknown name or a bad value.
SolverOptions parse_options(std::string_view text);

/// Reads the options among a program's arguments and removes them, with their values. An option is a word of
/// one dash and two or more letters, so `-o`, `--json` and file names stay.
SolverOptions take_options(std::vector<std::string>& arguments);

/// One line for each option: its name, its values, its meaning and its default.
std::string options_help();

}  // namespace resolvent
