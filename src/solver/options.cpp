// What options mean together: their ranges, their conflicts, and what they imply.

#include "solver/options.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/communicator.hpp"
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
  require_method(options.single_reduction, "-ksp_cg_single_reduction", Method::cg);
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
  require_from("-pc_gamg_process_eq_limit", options.least_rows_per_rank.value_or(1), 1, 1'000'000'000);
}

void validate_subdomains(const SolverOptions& options) {
  const Index overlap = options.schwarz_overlap.value_or(0);
  require_range("-pc_asm_overlap", overlap, overlap >= 0 && overlap <= 100, "from 0 to 100");
  if (!options.sub) return;
  const SolverOptions sub = detail::subdomain_options(options, false);
  const Preconditioner kind = *sub.preconditioner;
  if (detail::has_subdomains(kind) || kind == Preconditioner::shell || kind == Preconditioner::qr)
    throw InputError(fmt::format("-sub_pc_type cannot be {}", to_string(kind)));
  const SolverOptions defaults;
  const bool has_goal =
      sub.relative_tolerance || sub.absolute_tolerance != 0 || sub.max_iterations != defaults.max_iterations;
  if (has_goal && !detail::iterates_in_subdomains(sub))
    throw InputError("a subdomain's tolerance or limit would have no effect without -sub_ksp_type");
  if (sub.use_initial_guess) throw InputError("a subdomain's solve has no initial guess");
  try {
    detail::validate(sub);
  } catch (const InputError& error) {
    throw InputError(fmt::format("among the -sub_ options, {}", error.what()));
  }
}

/// Of all that decides a collective.
std::string fingerprint(const SolverOptions& options) {
  const auto number = []<class Value>(const std::optional<Value>& value) {
    return value ? static_cast<double>(*value) : -1.0;
  };
  const MultigridOptions& gamg = options.multigrid;
  const auto [least, greatest] = options.chebyshev_eigenvalues.value_or(EigenvalueBounds{0, 0});
  return fmt::format(
      "{}",
      fmt::join(
          std::tuple(number(options.method), static_cast<int>(detail::sparse_preconditioner(options)),
                     number(options.preconditioner), number(options.relative_tolerance),
                     options.absolute_tolerance, options.max_iterations, options.gmres_restart,
                     static_cast<int>(options.side), static_cast<int>(options.norm_type),
                     options.use_initial_guess, options.single_reduction, number(options.schwarz_overlap),
                     number(options.schwarz_type), number(options.block_size), least, greatest,
                     number(options.richardson_scale), options.constant_null_space,
                     number(gamg.aggressive_levels), gamg.prolongator_smoothing, number(gamg.coarsest_rows),
                     number(gamg.least_rows_per_rank), number(gamg.smoother), gamg.smoothing_steps,
                     number(gamg.precision), number(gamg.reuse), number(options.format),
                     static_cast<int>(detail::likeness_of_subdomains(options))),
          " "));
}

}  // namespace

bool allows_direct_solve(const SolverOptions& options) {
  const Preconditioner preconditioner = options.preconditioner.value_or(Preconditioner::lu);
  return options.method.value_or(Method::preonly) == Method::preonly && options.factor == FactorOptions{} &&
         !options.constant_null_space && options.multigrid == MultigridOptions{} && !options.sub &&
         !options.schwarz_overlap && !options.schwarz_type &&
         (preconditioner == Preconditioner::lu || preconditioner == Preconditioner::qr);
}

Preconditioner detail::sparse_preconditioner(const SolverOptions& options) {
  if (options.preconditioner) return *options.preconditioner;
  if (options.multigrid != MultigridOptions{}) return Preconditioner::gamg;
  if (options.schwarz_overlap || options.schwarz_type) return Preconditioner::schwarz;
  if (options.sub) return Preconditioner::bjacobi;
  if (options.method == Method::preonly) return Preconditioner::lu;
  return options.factor != FactorOptions{} ? Preconditioner::ilu : Preconditioner::jacobi;
}

SolverOptions detail::subdomain_options(const SolverOptions& options, bool must_be_hermitian) {
  SolverOptions sub = options.sub ? *options.sub : SolverOptions{};
  if (sub.preconditioner) return sub;
  sub.preconditioner = sub.multigrid != MultigridOptions{}               ? Preconditioner::gamg
                       : must_be_hermitian && !sub.factor.drop_tolerance ? Preconditioner::icc
                                                                         : Preconditioner::ilu;
  return sub;
}

Preconditioner detail::likeness_of_subdomains(const SolverOptions& options) {
  const SolverOptions sub = subdomain_options(options, true);
  const bool is_restricted = options.schwarz_type == SchwarzType::restricted;
  const bool may_vary =
      iterates_in_subdomains(sub) || (is_restricted && sub.preconditioner == Preconditioner::gamg);
  if (may_vary) return Preconditioner::shell;
  if (is_restricted || sub.preconditioner == Preconditioner::lu) return Preconditioner::ilu;
  return sub.preconditioner == Preconditioner::cholesky ? Preconditioner::icc : *sub.preconditioner;
}

void detail::require_same_options(const Communicator& ranks, const SolverOptions& options) {
  if (ranks.is_alone()) return;
  const std::string own = fingerprint(options);
  std::string of_first = own;
  ranks.broadcast(of_first, 0);
  if (!ranks.all(own == of_first)) throw InputError("the solver's options differ between ranks");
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
  validate_subdomains(options);

  const Preconditioner kind = sparse_preconditioner(options);
  const auto refuse_if = [&](bool unused, std::string_view option) {
    if (unused)
      throw InputError(fmt::format("{} would have no effect with -pc_type {}", option, to_string(kind)));
  };
  refuse_if(options.sor_omega && kind != Preconditioner::sor, "-pc_sor_omega");
  refuse_if(options.block_size && has_subdomains(kind), "-mat_block_size, unlike -sub_mat_block_size,");
  refuse_if(options.multigrid != MultigridOptions{} && kind != Preconditioner::gamg, "a multigrid option");
  refuse_if(options.factor != FactorOptions{} && !is_factorisation(kind), "a -pc_factor option");
  refuse_if((options.schwarz_overlap || options.schwarz_type) && kind != Preconditioner::schwarz,
            "a -pc_asm option");
  refuse_if(options.sub && !has_subdomains(kind), "a -sub_ option");
  if (kind == Preconditioner::qr && options.method.value_or(Method::preonly) != Method::preonly) {
    throw InputError(fmt::format("-ksp_type {} cannot be used with -pc_type qr, which goes only with preonly",
                                 to_string(*options.method)));
  }
}

}  // namespace resolvent
