#include "solver/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>

#include "krylov/method_list.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace {

// In the order of the enumerators.
#define RV_METHOD_NAME(name) std::string_view(#name),
constexpr std::array method_names { RV_FOR_EACH_METHOD(RV_METHOD_NAME) };
#undef RV_METHOD_NAME
constexpr std::array<std::string_view, 11> preconditioner_names{
    "none", "jacobi", "pbjacobi", "sor", "ilu", "icc", "lu", "cholesky", "qr", "gamg", "shell"};
constexpr std::array<std::string_view, 2> side_names{"left", "right"};
constexpr std::array<std::string_view, 5> ordering_names{"natural", "rcm", "amd", "nd", "multicolor"};
constexpr std::array<std::string_view, 4> shift_names{"none", "nonzero", "positive_definite", "inblocks"};
constexpr std::array<std::string_view, 4> format_names{"auto", "csr", "ell", "sell"};
constexpr std::array<std::string_view, 3> reuse_names{"keep", "refresh", "rebuild"};
constexpr std::array<std::string_view, 2> smoother_names{"chebyshev", "l1_jacobi"};
constexpr std::array<std::string_view, 2> precision_names{"single", "full"};

/// One option as the user gave it.
struct Given {
  std::string_view name;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw InputError(fmt::format("the option {} takes {}, not '{}'", name, expected, value));
  }

  template <class Enum, std::size_t Count>
  Enum choice(const std::array<std::string_view, Count>& names) const {
    const auto found = std::ranges::find_if(names, [&](std::string_view known) {
      // PETSc's manual spells these in capitals, and PETSc takes either.
      return std::ranges::equal(value, known, {}, [](unsigned char letter) { return std::tolower(letter); });
    });
    if (found == names.end()) refuse(fmt::format("one of {}", fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
  }

  double number() const {
    double parsed = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
    if (error != std::errc{} || end != value.data() + value.size()) refuse("a number such as 1.5e-8");
    return parsed;
  }

  /// 1e4 is a whole number too.
  Index count() const {
    const double parsed = number();
    if (parsed != std::trunc(parsed) || std::abs(parsed) > 0x1p62) refuse("a whole number");
    return static_cast<Index>(parsed);
  }

  std::optional<bool> truth() const {
    if (value == "true" || value == "yes" || value == "on" || value == "1") return true;
    if (value == "false" || value == "no" || value == "off" || value == "0") return false;
    return std::nullopt;
  }
};

struct Option {
  std::string_view name;
  std::string values;  ///< For the help. A flag has none, and may be followed by true or false.
  std::string_view meaning;
  void (*set)(SolverOptions&, Given);
};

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
      {"-ksp_rtol", "NUMBER", "succeed when |b - Ax| <= NUMBER |b| (1e-8; 1e-5 in single precision)",
       [](SolverOptions& to, Given given) { to.relative_tolerance = given.number(); }},
      {"-ksp_atol", "NUMBER", "or when |b - Ax| <= NUMBER (0)",
       [](SolverOptions& to, Given given) { to.absolute_tolerance = given.number(); }},
      {"-ksp_max_it", "COUNT", "the limit on iterations (10000)",
       [](SolverOptions& to, Given given) { to.max_iterations = given.count(); }},
      {"-ksp_gmres_restart", "COUNT", "the iterations between restarts of gmres and fgmres (30)",
       [](SolverOptions& to, Given given) { to.gmres_restart = given.count(); }},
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
      {"-ksp_monitor", "", "print the method's estimate of the relative residual at each iteration",
       [](SolverOptions& to, Given given) { to.print_residuals = given.truth().value_or(true); }},
      {"-ksp_view", "", "describe the solver after the solve",
       [](SolverOptions& to, Given given) { to.print_view = given.truth().value_or(true); }},
  };
}

std::vector<Option> preconditioner_options() {
  return {
      {"-pc_type", alternatives(preconditioner_names),
       "the preconditioner (jacobi; ilu or gamg if one of their options is given; with preonly or a dense "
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
      {"-pc_factor_single_precision", "",
       "keep packed factors' values in single precision (for multicolor on a GPU)",
       [](SolverOptions& to, Given given) { to.factor.single_precision = given.truth().value_or(true); }},
      {"-mat_format", alternatives(format_names), "how the matrix is stored for products (auto)",
       [](SolverOptions& to, Given given) { to.format = given.choice<SparseFormat>(format_names); }},
      {"-pc_sor_omega", "NUMBER", "the relaxation factor of sor (1)",
       [](SolverOptions& to, Given given) { to.sor_omega = given.number(); }},
      {"-mat_block_size", "COUNT",
       "the unknowns of each node, for pbjacobi and gamg (found from the pattern)",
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

std::vector<Option> option_table() {
  std::vector<Option> table = method_options();
  std::ranges::move(preconditioner_options(), std::back_inserter(table));
  std::ranges::move(multigrid_options(), std::back_inserter(table));
  return table;
}

/// Levenshtein's distance, a row of its table at a time.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

const Option& find_option(const std::vector<Option>& table, std::string_view name) {
  const auto nearest = std::ranges::min_element(
      table, {}, [&](const Option& option) { return edit_distance(name, option.name); });
  if (nearest->name != name)
    throw InputError(fmt::format("unknown option {}: the nearest is {}", name, nearest->name));
  return *nearest;
}

bool is_option(std::string_view word) {
  return word.size() > 2 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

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

std::string_view to_string(Method method) { return method_names.at(static_cast<std::size_t>(method)); }

std::string_view to_string(Preconditioner preconditioner) {
  return preconditioner_names.at(static_cast<std::size_t>(preconditioner));
}

std::string_view to_string(Side side) { return side_names.at(static_cast<std::size_t>(side)); }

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

SolverOptions take_options(std::vector<std::string>& arguments) {
  const std::vector<Option> table = option_table();
  SolverOptions options;
  std::vector<std::string> others;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!is_option(*word)) {
      others.push_back(*word);
      continue;
    }
    const Option& option = find_option(table, *word);
    const bool has_next = std::next(word) != arguments.end() && !is_option(*std::next(word));
    Given given{option.name, has_next ? std::string_view(*std::next(word)) : std::string_view()};
    if (!option.values.empty() && !has_next) {
      throw InputError(fmt::format("the option {} needs a value: {}", option.name, option.values));
    }
    if (!option.values.empty() || given.truth()) ++word;
    option.set(options, given);
  }
  detail::validate(options);
  arguments = std::move(others);
  return options;
}

SolverOptions parse_options(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  SolverOptions options = take_options(words);
  if (!words.empty()) {
    throw InputError(fmt::format("'{}' is not an option: those look like -ksp_type cg", words.front()));
  }
  return options;
}

std::string options_help() {
  std::string help;
  for (const Option& option : option_table()) {
    help += fmt::format("  {} {}\n      {}\n", option.name, option.values, option.meaning);
  }
  return help;
}

}  // namespace resolvent
