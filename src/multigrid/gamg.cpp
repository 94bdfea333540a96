// Smoothed aggregation (Vaněk, Mandel and Brezina), as a type of preconditioner.

#include <array>

#include "multigrid/multigrid_node.hpp"

namespace resolvent::detail {

namespace {

template <auto Member>
constexpr Option gamg_field(std::string_view name, std::string_view values, std::string_view meaning) {
  return field<&SolverOptions::multigrid, Member>(name, values, meaning);
}

constexpr std::array gamg_options{
    gamg_field<&MultigridOptions::threshold>(
        "-pc_gamg_threshold", "NUMBER",
        "a coupling is strong from this share of its row's largest (0.1 to 0.35, by the matrix)"),
    gamg_field<&MultigridOptions::aggressive_levels>(
        "-pc_gamg_aggressive_coarsening", "COUNT",
        "on how many levels aggregates reach two steps, not one (all)"),
    gamg_field<&MultigridOptions::prolongator_smoothing>("-pc_gamg_agg_nsmooths", "0|1",
                                                         "the smoothing steps of each prolongator (1)"),
    gamg_field<&MultigridOptions::coarsest_rows>(
        "-pc_gamg_coarse_eq_limit", "COUNT",
        "a level with no more rows is the coarsest (500 on a GPU, else 150)"),
    gamg_field<&MultigridOptions::least_rows_per_rank>(
        "-pc_gamg_process_eq_limit", "COUNT",
        "a level with fewer rows a rank is gathered onto fewer ranks (10000 on a GPU, else 500)"),
    gamg_field<&MultigridOptions::smoother>("-pc_gamg_smoother", "chebyshev|l1_jacobi",
                                            "the smoother (chebyshev if the matrix is Hermitian)"),
    gamg_field<&MultigridOptions::smoothing_steps>(
        "-mg_levels_ksp_max_it", "COUNT", "the smoother's steps before and after each coarse correction (2)"),
    gamg_field<&MultigridOptions::precision>(
        "-pc_gamg_precision", "single|full",
        "of the hierarchy (single, unless that cannot resolve the matrix)"),
    gamg_field<&MultigridOptions::reuse>("-pc_gamg_reuse", "keep|refresh|rebuild",
                                         "what becomes of the hierarchy when values change (refresh)"),
    Option{"-pc_gamg_type", "agg", always_so},
    Option{"-pc_mg_type", "multiplicative", always_so},
    Option{"-pc_mg_cycle_type", "v", always_so}};

constexpr std::array gamg_prefixes{Option{
    "-mg_coarse_", "", "the solver for the coarsest level (a dense inverse; with any such option, lu)"}};

bool has_coarse_solver(const SolverOptions& options) { return children_of(options).contains("mg_coarse_"); }

void validate_gamg(const SolverOptions& options) {
  constexpr Index most_rows_inverted = 10'000;
  constexpr Index most_rows = 1'000'000'000;
  const MultigridOptions& own = options.multigrid;
  const auto require = [](std::string_view name, auto value, Index least, Index most) {
    require_between(name, static_cast<double>(value), least, most);
  };
  require("-pc_gamg_threshold", own.threshold.value_or(0), 0, 1);
  require("-pc_gamg_aggressive_coarsening", own.aggressive_levels.value_or(0), 0, 100);
  require("-pc_gamg_agg_nsmooths", own.prolongator_smoothing, 0, 1);
  require("-pc_gamg_coarse_eq_limit", own.coarsest_rows.value_or(1), 1,
          has_coarse_solver(options) ? most_rows : most_rows_inverted);
  require("-mg_levels_ksp_max_it", own.smoothing_steps, 1, 8);
  require("-pc_gamg_process_eq_limit", own.least_rows_per_rank.value_or(1), 1, most_rows);
  if (has_coarse_solver(options) && own.precision == Precision::single)
    throw InputError("-pc_gamg_precision single cannot be used with -mg_coarse_ options, which need full");
}

std::vector<Branch> coarse_branch(const SolverOptions& options, Demands demands) {
  if (!has_coarse_solver(options)) return {};
  Branch branch = solver_branch("mg_coarse_", child_of(options, "mg_coarse_"), demands, Preconditioner::lu);
  branch.is_local = true;
  return {branch};
}

}  // namespace

const PreconditionerType gamg_type{.name = "gamg",
                                   .options = gamg_options,
                                   .prefixes = gamg_prefixes,
                                   .is_implied = true,
                                   .validate = validate_gamg,
                                   .branches = coarse_branch,
                                   .properties = {.reach = Reach::global, .cost = 6, .rounds = true},
                                   .heeds = {.linear = true},
                                   .make = makers_of<MultigridNode>};

}  // namespace resolvent::detail
