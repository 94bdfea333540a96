// What options mean together: their ranges, their conflicts, and what they imply.

#include "solver/options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "resolvent/error.hpp"

namespace resolvent {

namespace {

template <class Number>
void require_range(std::string_view name, Number value, bool holds, std::string_view range) {
  if (!holds) throw InputError(fmt::format("the option {} must be {}, not {}", name, range, value));
}

void validate_for_method(const SolverOptions& options) {
  const auto [min, max] = options.chebyshev_eigenvalues.value_or(EigenvalueBounds{});
  require_range("-ksp_chebyshev_eigenvalues", fmt::format("{},{}", min, max),
                min <= max && (min > 0 || max < 0) && std::isfinite(max - min),
                "two finite numbers of one sign, the lesser first");
  const double scale = options.richardson_scale.value_or(1);
  require_range("-ksp_richardson_scale", scale, std::isnormal(scale), "finite and other than 0");

  const auto require_method = [&](bool given, std::string_view option, Method method) {
    if (given && options.method != method)
      throw InputError(fmt::format("{} goes only with -ksp_type {}", option, to_string(method)));
  };
  require_method(options.chebyshev_eigenvalues.has_value(), "-ksp_chebyshev_eigenvalues", Method::chebyshev);
  require_method(options.richardson_scale.has_value(), "-ksp_richardson_scale", Method::richardson);
  if (options.method == Method::fgmres && options.side == Side::left)
    throw InputError("-ksp_type fgmres preconditions only on the right; for -ksp_pc_side left, take gmres");
}

void validate_multigrid(const MultigridOptions& options) {
  const auto require_from = [](std::string_view name, auto value, int least, int most) {
    require_range(name, value, value >= least && value <= most, fmt::format("from {} to {}", least, most));
  };
  require_from("-pc_gamg_threshold", options.threshold.value_or(0), 0, 1);
  require_from("-pc_gamg_aggressive_coarsening", options.aggressive_levels.value_or(0), 0, 100);
  require_from("-pc_gamg_agg_nsmooths", options.prolongator_smoothing, 0, 1);
  require_from("-pc_gamg_coarse_eq_limit", options.coarsest_rows.value_or(1), 1, 10'000);
  require_from("-mg_levels_ksp_max_it", options.smoothing_steps, 1, 8);
}

}  // namespace

bool allows_direct_solve(const SolverOptions& options) {
  const Preconditioner preconditioner = options.preconditioner.value_or(Preconditioner::lu);
  return options.method.value_or(Method::preonly) == Method::preonly && options.factor == FactorOptions{} &&
         !options.constant_null_space && options.multigrid == MultigridOptions{} &&
         (preconditioner == Preconditioner::lu || preconditioner == Preconditioner::qr);
}

Preconditioner detail::sparse_preconditioner(const SolverOptions& options) {
  if (options.preconditioner) return *options.preconditioner;
  if (options.multigrid != MultigridOptions{}) return Preconditioner::gamg;
  if (options.method == Method::preonly) return Preconditioner::lu;
  return options.factor != FactorOptions{} ? Preconditioner::ilu : Preconditioner::jacobi;
}

bool detail::is_factorisation(Preconditioner preconditioner) {
  return preconditioner >= Preconditioner::sor && preconditioner <= Preconditioner::cholesky;
}

void detail::validate(const SolverOptions& options) {
  validate_for_method(options);
  const double relative = options.relative_tolerance.value_or(0);
  const double absolute = options.absolute_tolerance;
  require_range("-ksp_rtol", relative, relative >= 0 && relative < 1, "at least 0 and below 1");
  require_range("-ksp_atol", absolute, absolute >= 0 && std::isfinite(absolute), "finite and at least 0");
  require_range("-ksp_max_it", options.max_iterations, options.max_iterations >= 0, "at least 0");
  require_range("-ksp_gmres_restart", options.gmres_restart,
                options.gmres_restart >= 1 && options.gmres_restart <= 100'000, "from 1 to 100000");
  const double omega = options.sor_omega.value_or(1);
  const Index block_size = options.block_size.value_or(1);
  require_range("-pc_sor_omega", omega, omega > 0 && omega < 2, "between 0 and 2");
  require_range("-mat_block_size", block_size, block_size >= 1 && block_size <= 64, "from 1 to 64");
  validate_multigrid(options.multigrid);

  const Preconditioner kind = sparse_preconditioner(options);
  const auto refuse_if = [&](bool unused, std::string_view option) {
    if (unused)
      throw InputError(fmt::format("{} would have no effect with -pc_type {}", option, to_string(kind)));
  };
  refuse_if(options.sor_omega && kind != Preconditioner::sor, "-pc_sor_omega");
  refuse_if(options.block_size && kind != Preconditioner::pbjacobi && kind != Preconditioner::gamg,
            "-mat_block_size");
  refuse_if(options.multigrid != MultigridOptions{} && kind != Preconditioner::gamg, "a multigrid option");
  refuse_if(options.factor != FactorOptions{} && !is_factorisation(kind), "a -pc_factor option");
  if (kind == Preconditioner::qr && options.method.value_or(Method::preonly) != Method::preonly) {
    throw InputError(fmt::format("-ksp_type {} cannot be used with -pc_type qr, which goes only with preonly",
                                 to_string(*options.method)));
  }
}

}  // namespace resolvent
