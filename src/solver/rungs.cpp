// What each rung of the ladder offers, and for how many iterations.

#include <fmt/core.h>

#include <algorithm>

#include "factor/panels.hpp"
#include "solver/ladder.hpp"
#include "solver/options.hpp"

namespace resolvent::detail {

namespace {

constexpr double out_of_reach = std::numeric_limits<double>::infinity();

bool keeps_a_basis(Method method) { return method == Method::gmres || method == Method::fgmres; }

}  // namespace

bool Ladder::needs_definite_preconditioner() const {
  return brief_.method == Method::cg || brief_.method == Method::fcg || brief_.method == Method::minres;
}

std::string Ladder::appearance() const {
  if (brief_.rows > brief_.cols) return "there are more equations than unknowns";
  if (brief_.rows < brief_.cols) return "there are fewer equations than unknowns";
  if (is_least_squares()) return "lsqr works on AᴴA";
  if (is_definite()) return "the matrix is Hermitian and looks definite";
  const MatrixTraits& own = traits();
  const std::string zeros = own.zero_diagonals > 0
                                ? fmt::format(", with zeros in {} places on its diagonal", own.zero_diagonals)
                                : "";
  if (!own.is_hermitian) return "the matrix is not Hermitian" + zeros;
  return (climb_.is_indefinite ? "the matrix is Hermitian, but proved not to be definite"
                               : "the matrix is Hermitian, but may not be definite") +
         zeros;
}

Recipe Ladder::with(Preconditioner kind, std::string why) const {
  const Method method = brief_.method        ? *brief_.method
                        : is_least_squares() ? Method::lsqr
                                             : choose_method(*climb_.evidence, climb_.is_indefinite,
                                                             brief_.acts_like.value_or(kind),
                                                             brief_.is_from_other, brief_.side);
  return {method, kind, std::move(why)};
}

/// With a grace it has a pace, and may run over while the end is nearer than `iterations`. The residual of
/// least squares need not fall, so that has none. A handful of iterations is not shared out.
Recipe Ladder::limited(Recipe recipe, double iterations, double share_of_left, double share_of_grace) const {
  constexpr double fewest = 24;
  const bool is_paced = share_of_grace > 0 && recipe.method != Method::lsqr;
  const auto left = static_cast<double>(climb_.iterations_left);
  const double budget = std::max(fewest, std::min(iterations * (is_paced ? 3 : 1), share_of_left * left));
  if (budget >= left) return recipe;
  recipe.budget = static_cast<Index>(budget);
  const double span = std::clamp(std::min(iterations, budget), fewest, 1e9);
  if (is_paced)
    recipe.pace = {static_cast<int>(std::max(share_of_grace * span, fewest / 2)), static_cast<int>(span)};
  return recipe;
}

/// For as long as complete factors would take. Only GMRES has a pace: the others gain speed as they go.
Recipe Ladder::for_a_long_run(Recipe recipe, double share_of_left) {
  const double iteration = effort_.iteration(recipe);
  const double all = iteration * static_cast<double>(climb_.iterations_left);
  const double direct = allows_factors() ? effort_of(factoring(), all) : out_of_reach;
  recipe.budget = Recipe::unlimited;
  recipe.pace = {};
  const double share_of_grace = keeps_a_basis(recipe.method) ? 0.125 : 0;
  return limited(std::move(recipe), direct / iteration, share_of_left, share_of_grace);
}

/// The longest whose basis, for a whole panel, has at most 2²⁷ entries on a rank.
std::optional<Index> Ladder::long_restart() const {
  const Index own_rows = brief_.rows / brief_.ranks;
  const Index vector = std::max<Index>(own_rows, 1) * widest_panel(own_rows);
  const Index restart = std::min<Index>((Index{1} << 27) / vector, 150);
  return brief_.may_lengthen_restart && restart >= 60 ? std::optional(restart) : std::nullopt;
}

Factoring Ladder::factoring() const {
  if (is_least_squares()) return Factoring::normal_equations;
  const bool has_failed = std::ranges::any_of(climb_.tried, [](const Tried& tried) {
    return tried.recipe.preconditioner == Preconditioner::cholesky && tried.recipe.method != Method::lsqr;
  });
  return needs_definite_preconditioner() || (is_definite() && !has_failed) ? Factoring::cholesky
                                                                           : Factoring::lu;
}

/// The fill is estimated only if the ordering, which that takes, is within the allowance.
double Ladder::effort_of(Factoring what, double allowance) {
  const bool is_normal = what == Factoring::normal_equations;
  // A product adds to an entry of AᴴA, of which there are no more than columns squared.
  const Index order = std::min(brief_.rows, brief_.cols);
  const auto cols = static_cast<double>(order);
  const double entries =
      is_normal ? std::min(traits().squared_lengths, cols * cols) : static_cast<double>(brief_.entries);
  if (entries > most_factor_entries || (is_normal && traits().squared_lengths > most_factor_flops / 10))
    return out_of_reach;
  const double ordering = Effort(order, static_cast<Index>(entries), false).ordering();
  if (ordering > allowance) return ordering;
  const Forecast& forecast = climb_.evidence->forecast(what);
  const bool fits = forecast.entries <= most_factor_entries && forecast.flops <= most_factor_flops;
  return fits ? Effort::factors(forecast) : out_of_reach;
}

/// A shift so small that refinement undoes it, applied only if a pivot is lost.
FactorOptions Ladder::shifted(FactorOptions options) const {
  options.shift = Shift::nonzero;
  options.shift_amount = brief_.is_single ? 1e-6 : 1e-12;
  return options;
}

auto Ladder::factored(Factoring what, double allowance) -> Offer {
  const double effort = effort_of(what, allowance);
  if (effort == out_of_reach && allowance == out_of_reach) {
    climb_.passed_over = "; complete factors would be too large";
    climb_.obstacle = fmt::format(
        "complete factors were not tried, as they would take too much memory or time; name -pc_type {} to "
        "try them anyway",
        to_string(kind_of(what)));
  }
  if (effort == out_of_reach || effort > allowance) return std::nullopt;
  const Forecast& forecast = climb_.evidence->forecast(what);
  const bool is_normal = what == Factoring::normal_equations;
  Recipe recipe =
      with(kind_of(what), fmt::format("complete factors{} are within reach, at about {:.1e} entries",
                                      !is_normal                  ? ""
                                      : brief_.rows < brief_.cols ? " of A Aᴴ"
                                                                  : " of AᴴA",
                                      forecast.entries));
  recipe.factor = {.order = forecast.order};
  if (is_normal) {
    recipe.method = Method::lsqr;
    recipe.factor = shifted(*recipe.factor);
  }
  return limited(std::move(recipe), is_normal ? 200 : 50, 0.5, 0);
}

/// Even dense factors of so few rows cost less than an iteration's launches. Who names a method wants to
/// iterate.
auto Ladder::small_direct() -> Offer {
  constexpr Index few_rows = 128;
  if (brief_.method || brief_.rows > few_rows) return std::nullopt;
  return with(Preconditioner::lu, "the system is small");
}

/// It has no set-up, so it may try for as long as multigrid would take. Hubs make a graph's paths short,
/// which suits it and does not suit multigrid.
auto Ladder::diagonal() -> Offer {
  if (is_least_squares()) {
    const Recipe recipe = with(Preconditioner::jacobi, appearance());
    return limited(recipe, 300 + 2 * effort_.ordering() / effort_.iteration(recipe), 0.25, 0);
  }
  if (!allows_factors() || (!traits().is_hermitian && traits().weak_share > 0.5)) return std::nullopt;
  const Recipe recipe = with(Preconditioner::jacobi, appearance());
  const auto entries = static_cast<double>(brief_.entries);
  const bool has_hubs = traits().squared_lengths * static_cast<double>(brief_.rows) > 4 * entries * entries;
  const double next = recipe.method == Method::minres && !is_definite()
                          ? 3 * effort_.ordering()
                          : effort_.multigrid(is_definite()) * (has_hubs ? 4 : 1);
  return limited(recipe, next / effort_.iteration(recipe), 0.25, 1.0 / 16);
}

auto Ladder::multigrid() -> Offer {
  const MatrixTraits& own = traits();
  const bool has_strong_diagonal = own.zero_diagonals == 0 && own.weak_share < 0.1;
  const bool suits = is_definite() || (!own.is_hermitian && has_strong_diagonal && allows_factors());
  if (!suits || climb_.is_at_rounding_level) return std::nullopt;
  const Recipe recipe = with(Preconditioner::gamg, is_definite() ? "multigrid suits a definite matrix"
                                                                 : "multigrid suits a strong diagonal");
  const double iterations = 3 * effort_.ordering() / effort_.iteration(recipe);
  return limited(recipe, std::clamp(iterations, 120.0, is_definite() ? 1000.0 : 400.0), 0.25, 0.25);
}

auto Ladder::cheap_direct() -> Offer {
  return allows_factors() ? factored(factoring(), effort_.small_change()) : std::nullopt;
}

auto Ladder::costly_direct() -> Offer {
  return allows_factors() && !climb_.is_at_rounding_level ? factored(factoring(), out_of_reach)
                                                          : std::nullopt;
}

/// Factors that lost a pivot or were inexact still precondition well, and a singular system may have
/// solutions.
auto Ladder::refined_factors() -> Offer {
  const auto last = std::find_if(climb_.tried.rbegin(), climb_.tried.rend(), [](const Tried& tried) {
    return is_direct(tried.recipe.preconditioner) && tried.recipe.method != Method::lsqr;
  });
  if (last == climb_.tried.rend()) return std::nullopt;
  Recipe recipe = last->recipe;
  recipe.method = brief_.method.value_or(Method::gmres);
  recipe.why = "inexact factors can still precondition";
  if (last->setback.lost_preconditioner) {
    recipe.factor = shifted({});  // The shift changes the structure, and so the order.
    recipe.why = "the matrix is singular, but b may lie in its range";
  }
  return limited(std::move(recipe), 90, 0.5, 0);
}

/// LSQR solves every compatible system. GMRES can miss one where the null spaces of A and Aᴴ differ.
auto Ladder::cheap_normal_equations() -> Offer {
  const auto lu = std::ranges::find(climb_.tried, Preconditioner::lu,
                                    [](const Tried& tried) { return tried.recipe.preconditioner; });
  if (brief_.method || lu == climb_.tried.end()) return std::nullopt;
  // Nothing else is likely to solve a singular system, so the price may follow that of the LU.
  const bool is_singular = lu->setback.reason == StopReason::singular;
  const double spent = is_singular ? effort_of(Factoring::lu, out_of_reach) : 0;
  Offer factors = factored(Factoring::normal_equations, 10 * std::max(effort_.small_change(), spent));
  if (factors || !is_singular) return factors;
  return limited({Method::lsqr, Preconditioner::jacobi, "it solves any singular system that is compatible"},
                 out_of_reach, 0.75, 0);
}

auto Ladder::incomplete() -> Offer {
  if (!allows_factors() || climb_.is_at_rounding_level || (!is_definite() && traits().weak_share > 0.5))
    return std::nullopt;
  return limited(
      with(is_definite() ? Preconditioner::icc : Preconditioner::ilu, "incomplete factors are cheap"), 600,
      0.25, 0.25);
}

/// With no factors to follow, CG is not interrupted: a restart would lose its Krylov space.
auto Ladder::longer() -> Offer {
  const Tried* best = most_promising();
  if (best == nullptr || is_direct(best->recipe.preconditioner) || climb_.is_at_rounding_level)
    return std::nullopt;
  Recipe recipe = best->recipe;
  recipe.why = "it came nearest, and more iterations cost less than complete factors";
  if (keeps_a_basis(recipe.method)) recipe.restart = long_restart();
  const double share = keeps_a_basis(recipe.method) || recipe.method == Method::bcgs ? 0.33 : 0.9;
  return for_a_long_run(std::move(recipe), share);
}

/// MINRES cannot stall as a restarted method can, and BiCGStab often does not.
auto Ladder::steady() -> Offer {
  if (brief_.method || is_definite() || climb_.is_at_rounding_level) return std::nullopt;
  Recipe recipe = with(Preconditioner::jacobi, "it needs no restarts, and costs less than complete factors");
  if (traits().is_hermitian) return for_a_long_run(std::move(recipe), 0.9);
  const Tried* best = most_promising();
  if (best != nullptr && best->recipe.preconditioner == Preconditioner::ilu)
    recipe.preconditioner = Preconditioner::ilu;
  recipe.method = Method::bcgs;
  return for_a_long_run(std::move(recipe), 0.5);
}

auto Ladder::threshold() -> Offer {
  const bool was_factored = std::ranges::any_of(climb_.tried, [](const Tried& tried) {
    return is_direct(tried.recipe.preconditioner) &&
           tried.setback.reason != StopReason::preconditioner_failed;
  });
  const double room = (most_factor_entries - static_cast<double>(brief_.entries)) / 2;
  const auto fill = static_cast<Index>(std::min(40.0, room / static_cast<double>(brief_.rows + 1)));
  if (was_factored || is_definite() || !allows_factors() || climb_.is_at_rounding_level || fill < 5)
    return std::nullopt;
  Recipe recipe = with(Preconditioner::ilu, "factors with some fill are stronger than those with none");
  recipe.factor = {.drop_tolerance = 1e-4, .max_row_fill = fill, .ordering = Ordering::rcm};
  if (keeps_a_basis(recipe.method)) recipe.restart = long_restart();
  return limited(std::move(recipe), 2000, 0.75, 0.25);
}

auto Ladder::given_preconditioner() -> Offer {
  Recipe recipe = with(brief_.preconditioner.value(), "");
  if (brief_.method) return recipe;
  const bool is_plain = recipe.method == Method::preonly || recipe.preconditioner == Preconditioner::ilu ||
                        recipe.preconditioner == Preconditioner::lu;
  recipe.why = is_plain ? "the method suits the preconditioner" : appearance();
  return keeps_a_basis(recipe.method) ? limited(std::move(recipe), out_of_reach, 0.5, 0.125) : recipe;
}

auto Ladder::other_method() -> Offer {
  if (climb_.is_at_rounding_level) return std::nullopt;
  const Preconditioner kind = brief_.preconditioner.value();
  return limited({general_method(brief_.acts_like.value_or(kind), true, brief_.side), kind,
                  "it asks the least of the matrix"},
                 is_direct(kind) ? 90 : out_of_reach, 0.5, 0.125);
}

auto Ladder::short_recurrence() -> Offer {
  const Preconditioner kind = brief_.preconditioner.value();
  if (general_method(brief_.acts_like.value_or(kind), false, Side::right) != Method::gmres ||
      climb_.is_at_rounding_level)
    return std::nullopt;
  return limited({Method::bcgs, kind, "it needs no restarts"}, out_of_reach, 0.5, 0);
}

auto Ladder::long_basis() -> Offer {
  Offer recipe = other_method();
  if (!recipe || !long_restart() || is_direct(recipe->preconditioner)) return std::nullopt;
  recipe->why = "a longer cycle stalls less often";
  recipe->restart = long_restart();
  return recipe;
}

/// At the level of rounding, only what has got there may go on.
auto Ladder::last_resort() -> Offer {
  const Tried* best = most_promising();
  if (best != nullptr && (!climb_.is_at_rounding_level || best->setback.is_at_rounding_level)) {
    Recipe recipe = best->recipe;
    recipe.why = "it came nearest, and nothing stronger is left";
    recipe.budget = is_direct(recipe.preconditioner) ? 5 * recipe.budget : Recipe::unlimited;
    recipe.pace = {};
    recipe.resumes = true;
    return recipe;
  }
  if (brief_.preconditioner || is_least_squares() || climb_.is_at_rounding_level) return std::nullopt;
  return with(Preconditioner::jacobi, appearance() + ", and nothing stronger suits");
}

}  // namespace resolvent::detail
