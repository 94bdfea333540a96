#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/kinds.hpp"
#include "resolvent/multigrid.hpp"
#include "resolvent/sparse_format.hpp"
#include "resolvent/types.hpp"

namespace resolvent {

enum class Side { left, right };

/// How a solve is judged.
enum class NormType {
  equilibrated,      ///< By the residual, the equilibrated residual and the estimated error.
  unpreconditioned,  ///< By ‖b − Ax‖ alone, as in other solvers. A few large rows can then hide a wrong x.
};

/// What becomes of a subdomain's solution on the rows that other ranks own.
enum class SchwarzType {
  basic,       ///< It is added to theirs, so that M is Hermitian if A is.
  restricted,  ///< It is dropped, which converges faster and sends half as much.
};

enum class Ordering {
  natural,
  rcm,         ///< Reverse Cuthill-McKee.
  amd,         ///< Approximate minimum degree.
  nd,          ///< Nested dissection.
  multicolor,  ///< So that a triangular solve has few steps, each of which can fill a GPU.
};

/// What a factorisation does about a bad pivot. α starts at the shift amount, and doubles until it is enough.
enum class Shift {
  none,               ///< It fails, and names the row.
  nonzero,            ///< It factors A + α diag(A).
  positive_definite,  ///< The same, also where a pivot's sign is not its diagonal entry's.
  inblocks,           ///< It puts that one row's diagonal entry in the pivot's place.
};

/// The names as options spell them.
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);

/// For sparse factorisations, and for SOR. What is left empty is chosen to suit the kind and the device.
struct FactorOptions {
  Index levels = 0;                      ///< -pc_factor_levels: the k of ILU(k) and IC(k)
  std::optional<double> drop_tolerance;  ///< -pc_factor_drop_tolerance: makes `ilu` a threshold ILU
  std::optional<Index> max_row_fill;     ///< Its limit on the entries that a row of L or U gains.
  std::optional<Shift> shift;            ///< -pc_factor_shift_type
  double shift_amount = 1e-3;            ///< -pc_factor_shift_amount
  std::optional<Ordering> ordering;      ///< -pc_factor_mat_ordering_type
  std::vector<Index> order;  ///< In place of an ordering: the unknowns, in their order of elimination.
  SparseFormat format = SparseFormat::automatic;  ///< -pc_factor_mat_format
  std::optional<Precision> precision;             ///< -pc_factor_precision: of the values in packed factors

  friend bool operator==(const FactorOptions&, const FactorOptions&) = default;
};

/// An interval that holds the eigenvalues of M⁻¹A, and not zero.
struct EigenvalueBounds {
  double min = 1;
  double max = 1;
};

/// A solve succeeds when r = b − Ax has ‖r‖ ≤ max(relative_tolerance ‖b‖, absolute_tolerance), r is also
/// small once the rows are equilibrated, and the estimated error of x is at most 1e-4 (1e-2 in single
/// precision; a looser tolerance allows more in proportion). An x that is as accurate as rounding allows
/// succeeds too. The solver chooses what is left empty, and never replaces what is given.
struct SolverOptions {
  std::optional<Method> method;                  ///< -ksp_type
  std::optional<Preconditioner> preconditioner;  ///< -pc_type
  std::optional<double> relative_tolerance;      ///< -ksp_rtol: 1e-8, or 1e-5 in single precision
  double absolute_tolerance = 0;                 ///< -ksp_atol
  Index max_iterations = 10'000;                 ///< -ksp_max_it
  Index gmres_restart = 30;                      ///< -ksp_gmres_restart
  Side side = Side::right;                       ///< -ksp_pc_side
  bool use_initial_guess = false;                ///< -ksp_initial_guess_nonzero
  bool single_reduction = false;                 ///< -ksp_cg_single_reduction
  FactorOptions factor;
  MultigridOptions multigrid;
  std::optional<Index> schwarz_overlap;  ///< -pc_asm_overlap: 1
  /// -pc_asm_type: `restricted`, unless the method needs a Hermitian M.
  std::optional<SchwarzType> schwarz_type;
  std::shared_ptr<const SolverOptions> sub;  ///< -sub_…: for each subdomain of `bjacobi` or `schwarz`
  std::optional<SparseFormat> format;        ///< -mat_format: for this solver, in place of the matrix's own
  std::optional<double> sor_omega;           ///< -pc_sor_omega
  std::optional<Index> block_size;           ///< -mat_block_size: the unknowns of each node
  std::optional<EigenvalueBounds> chebyshev_eigenvalues;  ///< -ksp_chebyshev_eigenvalues: else estimated
  std::optional<double> richardson_scale;                 ///< -ksp_richardson_scale: 1
  bool constant_null_space = false;  ///< -ksp_constant_null_space: the ones are a null vector of A and of Aᴴ
  bool print_view = false;           ///< -ksp_view: Solver::view() on standard output, after each solve
  bool print_residuals = false;      ///< -ksp_monitor: a line on standard output for each iteration
  bool print_true_residuals = false;  ///< -ksp_monitor_true_residual: the same, with the recomputed residual
  bool print_reason = false;  ///< -ksp_converged_reason: a line on standard output for each right-hand side
  NormType norm_type = NormType::equilibrated;  ///< -ksp_norm_type
  bool error_if_not_converged =
      false;  ///< -ksp_error_if_not_converged: a failed solve throws ConvergenceError
  /// The options that have no field, as in {"-pc_composite_type", "multiplicative"}.
  std::map<std::string, std::string, std::less<>> others{};
  /// The options of the solvers inside this one, other than `sub`, by prefix: "ksp_", "sub_0_", "mg_coarse_".
  std::map<std::string, std::shared_ptr<const SolverOptions>, std::less<>> nested{};
};

/// The preconditioner that the options name, or imply as -pc_factor_levels implies `ilu`. Empty if they leave
/// the choice.
std::optional<Preconditioner> named_preconditioner(const SolverOptions& options);

/// Whether that one, or any inside it, is of this kind.
bool uses_preconditioner(const SolverOptions& options, Preconditioner kind);

/// Whether direct_solve() takes the options: they name no Krylov method, no null space, nothing for sparse
/// factors, and no preconditioner but `lu` or `qr`.
bool allows_direct_solve(const SolverOptions& options);

/// Reads text such as "-ksp_type cg -pc_type jacobi". Throws InputError for an unknown name or a bad value.
SolverOptions parse_options(std::string_view text);

/// Reads the options in the environment variable RESOLVENT_OPTIONS, and then those among a program's
/// arguments, which it removes with their values. An option is a word of one dash and two or more letters, so
/// `-o`, `--json` and file names stay. `-log_view` is the program's to act on: wherever it was given, it is
/// among the arguments afterwards.
SolverOptions take_options(std::vector<std::string>& arguments);

/// Two lines for each option: its name, its values, its meaning and its default.
std::string options_help();

}  // namespace resolvent
