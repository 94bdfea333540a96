#include "batch/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "options/validation.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::batch {

namespace {

void refuse_unread_options(const SolverOptions& given) {
  const SolverOptions plain;
  const std::pair<bool, const char*> unread[] = {
      {given.gmres_restart != plain.gmres_restart, "-ksp_gmres_restart"},
      {given.side != plain.side, "-ksp_pc_side"},
      {given.single_reduction, "-ksp_cg_single_reduction"},
      {given.factor != plain.factor, "-pc_factor_*"},
      {given.multigrid != plain.multigrid, "-pc_gamg_*"},
      {given.schwarz_overlap || given.schwarz_type, "-pc_asm_*"},
      {given.sub || !given.nested.empty(), "the options of inner solvers"},
      {given.format || given.block_size, "-mat_*"},
      {given.sor_omega.has_value(), "-pc_sor_omega"},
      {given.chebyshev_eigenvalues.has_value(), "-ksp_chebyshev_eigenvalues"},
      {given.richardson_scale.has_value(), "-ksp_richardson_scale"},
      {given.constant_null_space, "-ksp_constant_null_space"},
      {given.print_view, "-ksp_view"},
      {given.print_residuals || given.print_true_residuals, "-ksp_monitor"},
      {given.print_reason, "-ksp_converged_reason"},
      {given.norm_type != plain.norm_type, "-ksp_norm_type"},
      {!given.others.empty(), given.others.empty() ? "" : given.others.begin()->first.c_str()}};
  for (const auto& [is_given, name] : unread) {
    if (is_given) throw InputError(fmt::format("a batch does not take {}", name));
  }
}

void require_known_kinds(const SolverOptions& options, bool is_sparse) {
  using enum Preconditioner;
  const auto is_one_of = [](auto given, std::initializer_list<typename decltype(given)::value_type> known) {
    return !given || std::ranges::find(known, *given) != known.end();
  };
  const auto& method = options.method;
  const auto& kind = options.preconditioner;
  const bool is_direct =
      is_one_of(method, {Method::preonly}) && is_one_of(kind, {lu, is_sparse ? lu : cholesky});
  const bool is_iterative =
      is_one_of(method, {Method::cg, Method::bcgs}) && is_one_of(kind, {jacobi, ilu, none});
  if (is_direct || (is_sparse && is_iterative)) return;
  throw InputError(fmt::format(
      "a {}; but the options name{}{}",
      is_sparse
          ? "sparse batch takes -ksp_type preonly with -pc_type lu, or cg or bcgs with jacobi, ilu or none"
          : "dense batch takes -ksp_type preonly with -pc_type lu or cholesky",
      method ? fmt::format(" -ksp_type {}", to_string(*method)) : "",
      kind ? fmt::format(" -pc_type {}", to_string(*kind)) : ""));
}

}  // namespace

Settings::Settings(const SolverOptions& options, Index rows, bool is_sparse, bool is_single)
    : method(options.method),
      preconditioner(options.preconditioner),
      max_iterations(
          static_cast<int>(std::min<Index>(options.max_iterations, std::numeric_limits<int>::max()))),
      uses_guess(options.use_initial_guess),
      throws_on_failure(options.error_if_not_converged) {
  require_known_kinds(options, is_sparse);
  refuse_unread_options(options);
  validate(options);
  if (uses_guess && (!is_sparse || names_factors()))
    throw InputError("a batch that is solved by factors alone has no use for an initial guess");
  // A tolerance of zero asks for all that rounding allows, and so does this one.
  constexpr double tightest = 1e-30;
  tolerances = {.relative = std::max(options.relative_tolerance.value_or(is_single ? 1e-5 : 1e-8), tightest),
                .absolute = options.absolute_tolerance,
                .least_error = is_single ? 1e-2 : 1e-4,
                .error_per_residual = is_single ? 1e3 : 1e4,
                .spread = 2 + std::sqrt(static_cast<double>(rows))};
}

bool Settings::names_iteration() const {
  return (method && method != Method::preonly) || (preconditioner && preconditioner != Preconditioner::lu &&
                                                   preconditioner != Preconditioner::cholesky);
}

}  // namespace resolvent::detail::batch
