#include "solver/option_table.hpp"

#include <fmt/format.h>

#include <array>

#include "krylov/method_list.hpp"

namespace resolvent {

namespace {

using detail::Given;
using detail::Option;

// In the order of the enumerators.
#define RV_METHOD_NAME(name) std::string_view(#name),
constexpr std::array method_names { RV_FOR_EACH_METHOD(RV_METHOD_NAME) };
#undef RV_METHOD_NAME
constexpr std::array<std::string_view, 13> preconditioner_names{
    "none",     "jacobi", "pbjacobi", "sor",     "ilu", "icc",  "lu",
    "cholesky", "qr",     "gamg",     "bjacobi", "asm", "shell"};
constexpr std::array<std::string_view, 2> schwarz_names{"basic", "restrict"};
constexpr std::array<std::string_view, 2> side_names{"left", "right"};
constexpr std::array<std::string_view, 2> norm_names{"equilibrated", "unpreconditioned"};
constexpr std::array<std::string_view, 5> ordering_names{"natural", "rcm", "amd", "nd", "multicolor"};
constexpr std::array<std::string_view, 4> shift_names{"none", "nonzero", "positive_definite", "inblocks"};
constexpr std::array<std::string_view, 4> format_names{"auto", "csr", "ell", "sell"};
constexpr std::array<std::string_view, 3> reuse_names{"keep", "refresh", "rebuild"};
constexpr std::array<std::string_view, 2> smoother_names{"chebyshev", "l1_jacobi"};
constexpr std::array<std::string_view, 2> precision_names{"single", "full"};

template <std::size_t Count>
std::string alternatives(const std::array<std::string_view, Count>& names) {
  return fmt::format("{}", fmt::join(names, "|"));
}

/// PETSc's form has three numbers, of which the second is a tolerance for pivoting.
void set_drop_tolerance(SolverOptions& to, Given given) {
  const std::size_t first = given.value.find(',');
  to.factor.drop_tolerance = Given{given.name, given.value.substr(0, first)}.number();
  if (first == std::string_view::npos) return;
  const std::size_t second = given.value.find(',', first + 1);
  if (second == std::string_view::npos ||
      Given{given.name, given.value.substr(first + 1, second - first - 1)}.number() != 0) {
    given.refuse(
        "a number such as 1e-3, or three such as 1e-3,0,20, whose second is 0 since ilu does not pivot");
  }
  to.factor.max_row_fill = Given{given.name, given.value.substr(second + 1)}.count();
}

void set_chebyshev_eigenvalues(SolverOptions& to, Given given) {
  const std::size_t comma = given.value.find(',');
  if (comma == std::string_view::npos) given.refuse("two numbers such as 0.01,2");
  to.chebyshev_eigenvalues = {Given{given.name, given.value.substr(0, comma)}.number(),
                              Given{given.name, given.value.substr(comma + 1)}.number()};
}

std::vector<Option> method_options() {
  return {
      {"-ksp_type", alternatives(method_names),
       "the method (chosen to suit the matrix and the preconditioner)",
       [](SolverOptions& to, Given given) { to.method = given.choice<Method>(method_names); }},
      {"-ksp_rtol", "NUMBER", "require |b - Ax| <= NUMBER |b| (1e-8; 1e-5 in single precision)",
       [](SolverOptions& to, Given given) { to.relative_tolerance = given.number(); }},
      {"-ksp_atol", "NUMBER", "or else |b - Ax| <= NUMBER (0)",
       [](SolverOptions& to, Given given) { to.absolute_tolerance = given.number(); }},
      {"-ksp_norm_type", alternatives(norm_names),
       "unpreconditioned tests |b - Ax| alone, and not the equilibrated residual or the error (equilibrated)",
       [](SolverOptions& to, Given given) { to.norm_type = given.choice<NormType>(norm_names); }},
      {"-ksp_max_it", "COUNT", "the limit on iterations (10000)",
       [](SolverOptions& to, Given given) { to.max_iterations = given.count(); }},
      {"-ksp_gmres_restart", "COUNT", "the iterations between restarts of gmres and fgmres (30)",
       [](SolverOptions& to, Given given) { to.gmres_restart = given.count(); }},
      {"-ksp_cg_single_reduction", "",
       "cg sends one reduction an iteration, not two, and makes one more pass",
       [](SolverOptions& to, Given given) { to.single_reduction = given.truth().value_or(true); }},
      {"-ksp_pc_side", alternatives(side_names), "where bcgs and gmres apply the preconditioner (right)",
       [](SolverOptions& to, Given given) { to.side = given.choice<Side>(side_names); }},
      {"-ksp_initial_guess_nonzero", "", "start from the given x, and not from zero",
       [](SolverOptions& to, Given given) { to.use_initial_guess = given.truth().value_or(true); }},
      {"-ksp_chebyshev_eigenvalues", "MIN,MAX",
       "bounds on the preconditioned matrix's eigenvalues (estimated)", set_chebyshev_eigenvalues},
      {"-ksp_richardson_scale", "NUMBER", "the factor on each correction of richardson (1)",
       [](SolverOptions& to, Given given) { to.richardson_scale = given.number(); }},
      {"-ksp_constant_null_space", "", "the ones are a null vector of the matrix and of its adjoint",
       [](SolverOptions& to, Given given) { to.constant_null_space = given.truth().value_or(true); }},
  };
}

std::vector<Option> preconditioner_options() {
  return {
      {"-pc_type", alternatives(preconditioner_names),
       "the preconditioner (chosen; ilu or gamg if one of their options is given; with preonly or a dense "
       "matrix, lu, "
       "or qr if it is not square)",
       [](SolverOptions& to, Given given) {
         to.preconditioner = given.choice<Preconditioner>(preconditioner_names);
       }},
      {"-pc_factor_levels", "COUNT", "the levels of fill of ilu and icc (0)",
       [](SolverOptions& to, Given given) { to.factor.levels = given.count(); }},
      {"-pc_factor_drop_tolerance", "DT[,0,COUNT]",
       "makes ilu drop entries below DT times their row's norm, and keep at most COUNT more a row",
       set_drop_tolerance},
      {"-pc_factor_mat_ordering_type", alternatives(ordering_names),
       "the order of elimination (incomplete: multicolor on a GPU, else natural; complete: a minimum degree)",
       [](SolverOptions& to, Given given) { to.factor.ordering = given.choice<Ordering>(ordering_names); }},
      {"-pc_factor_shift_type", alternatives(shift_names),
       "what to do about a bad pivot (ilu: nonzero; icc: positive_definite; else none)",
       [](SolverOptions& to, Given given) { to.factor.shift = given.choice<Shift>(shift_names); }},
      {"-pc_factor_shift_amount", "NUMBER", "the first shift to try, as a share of the diagonal (1e-3)",
       [](SolverOptions& to, Given given) { to.factor.shift_amount = given.number(); }},
      {"-pc_factor_mat_format", alternatives(format_names), "how the factors are stored (auto)",
       [](SolverOptions& to, Given given) { to.factor.format = given.choice<SparseFormat>(format_names); }},
      {"-pc_factor_precision", alternatives(precision_names),
       "of the values in packed factors (single for multicolor on a GPU)",
       [](SolverOptions& to, Given given) {
         to.factor.precision = given.choice<Precision>(precision_names);
       }},
      {"-mat_format", alternatives(format_names), "how the matrix is stored for products (auto)",
       [](SolverOptions& to, Given given) { to.format = given.choice<SparseFormat>(format_names); }},
      {"-pc_sor_omega", "NUMBER", "the relaxation factor of sor (1)",
       [](SolverOptions& to, Given given) { to.sor_omega = given.number(); }},
      {"-mat_block_size", "COUNT",
       "the unknowns of each node, which pbjacobi and gamg keep together (found from the pattern)",
       [](SolverOptions& to, Given given) { to.block_size = given.count(); }},
  };
}

std::vector<Option> multigrid_options() {
  return {
      {"-pc_gamg_threshold", "NUMBER",
       "a coupling is strong from this share of its row's largest (0.2; 0.1 if not Hermitian)",
       [](SolverOptions& to, Given given) { to.multigrid.threshold = given.number(); }},
      {"-pc_gamg_aggressive_coarsening", "COUNT",
       "on how many levels aggregates reach two steps, not one (all)",
       [](SolverOptions& to, Given given) { to.multigrid.aggressive_levels = given.count(); }},
      {"-pc_gamg_agg_nsmooths", "0|1", "the smoothing steps of each prolongator (1)",
       [](SolverOptions& to, Given given) { to.multigrid.prolongator_smoothing = given.count(); }},
      {"-pc_gamg_coarse_eq_limit", "COUNT", "a level with no more rows is inverted (500 on a GPU, else 150)",
       [](SolverOptions& to, Given given) { to.multigrid.coarsest_rows = given.count(); }},
      {"-pc_gamg_process_eq_limit", "COUNT",
       "a level with fewer rows a rank is gathered onto fewer ranks (10000 on a GPU, else 500)",
       [](SolverOptions& to, Given given) { to.multigrid.least_rows_per_rank = given.count(); }},
      {"-pc_gamg_smoother", alternatives(smoother_names),
       "the smoother (chebyshev if the matrix is Hermitian)",
       [](SolverOptions& to, Given given) {
         to.multigrid.smoother = given.choice<Smoother>(smoother_names);
       }},
      {"-mg_levels_ksp_max_it", "COUNT", "the smoother's steps before and after each coarse correction (2)",
       [](SolverOptions& to, Given given) { to.multigrid.smoothing_steps = given.count(); }},
      {"-pc_gamg_precision", alternatives(precision_names),
       "of the hierarchy (single, unless that cannot resolve the matrix)",
       [](SolverOptions& to, Given given) {
         to.multigrid.precision = given.choice<Precision>(precision_names);
       }},
      {"-pc_gamg_reuse", alternatives(reuse_names),
       "what becomes of the hierarchy when values change (refresh)",
       [](SolverOptions& to, Given given) { to.multigrid.reuse = given.choice<Reuse>(reuse_names); }},
  };
}

std::vector<Option> schwarz_options() {
  return {
      {"-pc_asm_overlap", "COUNT", "how many couplings a subdomain of asm reaches beyond its rank's rows (1)",
       [](SolverOptions& to, Given given) { to.schwarz_overlap = given.count(); }},
      {"-pc_asm_type", alternatives(schwarz_names),
       "whether solutions add up where they overlap (basic if the method needs a Hermitian preconditioner)",
       [](SolverOptions& to, Given given) { to.schwarz_type = given.choice<SchwarzType>(schwarz_names); }},
      {"-sub_pc_type", "TYPE",
       "for each subdomain of bjacobi or asm (ilu; icc if the method needs a Hermitian preconditioner). Any "
       "other option can take -sub_ too, such as -sub_ksp_type for an inner iteration",
       nullptr},
  };
}

std::vector<Option> general_options() {
  return {
      {"-ksp_monitor", "", "print the method's estimate of the relative residual at each iteration",
       [](SolverOptions& to, Given given) { to.print_residuals = given.truth().value_or(true); }},
      {"-ksp_monitor_true_residual", "", "print the residual recomputed from the matrix beside it",
       [](SolverOptions& to, Given given) { to.print_true_residuals = given.truth().value_or(true); }},
      {"-ksp_converged_reason", "", "print why the solve ended, for each right-hand side",
       [](SolverOptions& to, Given given) { to.print_reason = given.truth().value_or(true); }},
      {"-ksp_view", "", "describe the solver after the solve",
       [](SolverOptions& to, Given given) { to.print_view = given.truth().value_or(true); }},
      {"-log_view", "", "print each operation's time and traffic (for programs: a Solver does not take it)",
       nullptr},
      {"-options_file", "FILE", "read options from a file, in which # starts a comment", nullptr},
  };
}

}  // namespace

std::vector<detail::OptionGroup> detail::option_table() {
  return {{"Methods", method_options()},
          {"Preconditioners", preconditioner_options()},
          {"Multigrid", multigrid_options()},
          {"Subdomains", schwarz_options()},
          {"Output and files", general_options()}};
}

std::string_view to_string(Method method) { return method_names.at(static_cast<std::size_t>(method)); }

std::string_view to_string(Preconditioner preconditioner) {
  return preconditioner_names.at(static_cast<std::size_t>(preconditioner));
}

std::string options_help() {
  std::string help;
  for (const detail::OptionGroup& group : detail::option_table()) {
    help += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      help += fmt::format("  {}{}{}\n      {}\n", option.name, option.values.empty() ? "" : " ",
                          option.values, option.meaning);
    }
  }
  return help;
}

}  // namespace resolvent
