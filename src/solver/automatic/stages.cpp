// What each stage of the planner offers, and for how many iterations.

#include <fmt/core.h>

#include <algorithm>

#include "operator/panels.hpp"
#include "solver/automatic/planner.hpp"

namespace resolvent::detail {

namespace {

constexpr double out_of_reach = std::numeric_limits<double>::infinity();

bool keeps_a_basis(Method method) { return type_of(method).keeps_basis; }
bool fits_least_squares(Method method) { return type_of(method).demands.normal_equations; }

}  // namespace

bool Planner::needs_definite_preconditioner() const {
  return constraints_.method && type_of(*constraints_.method).needs_hermitian;
}

std::string Planner::appearance() const {
  if (constraints_.rows > constraints_.cols) return "there are more equations than unknowns";
  if (constraints_.rows < constraints_.cols) return "there are fewer equations than unknowns";
  if (is_least_squares()) return "lsqr works on AᴴA";
  if (is_definite()) return "the matrix is Hermitian and looks definite";
  const MatrixTraits& own = traits();
  const std::string zeros = own.zero_diagonals > 0
                                ? fmt::format(", with zeros in {} places on its diagonal", own.zero_diagonals)
                                : "";
  if (!own.is_hermitian) return "the matrix is not Hermitian" + zeros;
  return (search_.is_indefinite ? "the matrix is Hermitian, but proved not to be definite"
                                : "the matrix is Hermitian, but may not be definite") +
         zeros;
}

Candidate Planner::with(Preconditioner kind, std::string why) const {
  const Method method =
      constraints_.method  ? *constraints_.method
      : is_least_squares() ? Method::lsqr
                           : choose_method(*search_.evidence, search_.is_indefinite, properties_of_kind(kind),
                                           constraints_.is_from_other, constraints_.side);
  return {method, kind, std::move(why)};
}

/// Under a test of its rate, it may run over while the end is nearer than the limit's iterations. The
/// residual of least squares need not fall, so that has no such test. A handful of iterations is not shared
/// out.
Candidate Planner::limited(Candidate candidate, const Limit& limit) const {
  constexpr double fewest = 24;
  constexpr double overrun = 3;
  constexpr double longest_horizon = 1e9;
  const bool tests_rate = limit.rate_tested_from > 0 && !fits_least_squares(candidate.method);
  const auto left = static_cast<double>(search_.iterations_left);
  const double budget =
      std::max(fewest, std::min(limit.iterations * (tests_rate ? overrun : 1), limit.share_of_left * left));
  if (budget >= left) return candidate;
  candidate.budget = static_cast<Index>(budget);
  const double horizon = std::clamp(std::min(limit.iterations, budget), fewest, longest_horizon);
  if (tests_rate) {
    candidate.rate_test = {.start = static_cast<int>(std::max(limit.rate_tested_from * horizon, fewest / 2)),
                           .horizon = static_cast<int>(horizon)};
  }
  return candidate;
}

/// For as long as complete factors would take. Only GMRES's rate is tested: the others gain speed as they go.
Candidate Planner::for_a_long_run(Candidate candidate, double share_of_left) {
  const double iteration = effort_.iteration(candidate);
  const double all = iteration * static_cast<double>(search_.iterations_left);
  const double direct = allows_factors() ? effort_of(factoring(), all) : out_of_reach;
  candidate.budget = Candidate::unlimited;
  candidate.rate_test = {};
  const double rate_tested_from = keeps_a_basis(candidate.method) ? 0.125 : 0;
  return limited(std::move(candidate), {.iterations = direct / iteration,
                                        .share_of_left = share_of_left,
                                        .rate_tested_from = rate_tested_from});
}

/// The longest whose basis, for a whole panel, has at most 2²⁷ entries on a rank.
std::optional<Index> Planner::long_restart() const {
  const Index own_rows = constraints_.rows / constraints_.ranks;
  const Index vector = std::max<Index>(own_rows, 1) * widest_panel(own_rows);
  const Index restart = std::min<Index>((Index{1} << 27) / vector, 150);
  return constraints_.may_lengthen_restart && restart >= 60 ? std::optional(restart) : std::nullopt;
}

Factoring Planner::factoring() const {
  if (is_least_squares()) return Factoring::normal_equations;
  const auto has_failed = [&](Preconditioner kind) {
    return std::ranges::any_of(search_.tried, [&](const Tried& tried) {
      return tried.candidate.preconditioner == kind && !fits_least_squares(tried.candidate.method);
    });
  };
  if (needs_definite_preconditioner() || (is_definite() && !has_failed(Preconditioner::cholesky)))
    return Factoring::cholesky;
  const bool is_symmetric = traits().is_hermitian || traits().is_complex_symmetric;
  return is_symmetric && !has_failed(Preconditioner::ldlt) ? Factoring::ldlt : Factoring::lu;
}

/// The fill is estimated only if the ordering, which that takes, is within the allowance.
double Planner::effort_of(Factoring what, double allowance) {
  const bool is_normal = what == Factoring::normal_equations;
  // A product adds to an entry of AᴴA, of which there are no more than columns squared.
  const Index order = std::min(constraints_.rows, constraints_.cols);
  const auto cols = static_cast<double>(order);
  const double entries =
      is_normal ? std::min(traits().squared_lengths, cols * cols) : static_cast<double>(constraints_.entries);
  if (entries > most_sparse_entries || (is_normal && traits().squared_lengths > 200 * most_sparse_entries))
    return out_of_reach;
  const double ordering = effort_.of_matrix(order, static_cast<Index>(entries)).ordering();
  if (ordering > allowance) return ordering;
  const Forecast& forecast = search_.evidence->forecast(what);
  return effort_.allows(forecast) ? effort_.factors(forecast) : out_of_reach;
}

/// A shift so small that refinement undoes it, applied only if a pivot is lost.
FactorOptions Planner::shifted(FactorOptions options) const {
  options.shift = Shift::nonzero;
  options.shift_amount = constraints_.is_single ? 1e-6 : 1e-12;
  return options;
}

auto Planner::factored(Factoring what, double allowance) -> Proposal {
  const double effort = effort_of(what, allowance);
  if (effort == out_of_reach && allowance == out_of_reach) {
    search_.passed_over = "; complete factors would be too large";
    search_.obstacle = fmt::format(
        "complete factors were not tried, as they would take too much memory or time; name -pc_type {} to "
        "try them anyway",
        to_string(kind_of(what)));
  }
  if (effort == out_of_reach || effort > allowance) return std::nullopt;
  const Forecast& forecast = search_.evidence->forecast(what);
  const bool is_normal = what == Factoring::normal_equations;
  Candidate candidate =
      with(kind_of(what), fmt::format("complete factors{} are within reach, at about {:.1e} entries",
                                      !is_normal                              ? ""
                                      : constraints_.rows < constraints_.cols ? " of A Aᴴ"
                                                                              : " of AᴴA",
                                      forecast.entries));
  candidate.factor = {.order = forecast.order};
  if (is_normal) {
    candidate.method = Method::lsqr;
    candidate.factor = shifted(*candidate.factor);
  }
  return limited(std::move(candidate), {.iterations = is_normal ? 200.0 : 50.0, .share_of_left = 0.5});
}

/// Even dense factors of so few rows cost less than an iteration's launches. Who names a method wants to
/// iterate.
auto Planner::small_direct() -> Proposal {
  constexpr Index few_rows = 128;
  if (constraints_.method || constraints_.rows > few_rows) return std::nullopt;
  return with(Preconditioner::lu, "the system is small");
}

/// It has no set-up, so it may try for as long as multigrid would take. Hubs make a graph's paths short,
/// which suits it and does not suit multigrid.
auto Planner::diagonal() -> Proposal {
  if (is_least_squares()) {
    const Candidate candidate = with(Preconditioner::jacobi, appearance());
    return limited(candidate, {.iterations = 300 + 2 * effort_.ordering() / effort_.iteration(candidate),
                               .share_of_left = 0.25});
  }
  if (!allows_factors() || (!traits().is_hermitian && traits().weak_share > 0.5)) return std::nullopt;
  const Candidate candidate = with(Preconditioner::jacobi, appearance());
  const auto entries = static_cast<double>(constraints_.entries);
  const bool has_hubs =
      traits().squared_lengths * static_cast<double>(constraints_.rows) > 4 * entries * entries;
  const double next = type_of(candidate.method).demands.definite && !is_definite()
                          ? 3 * effort_.ordering()
                          : effort_.multigrid(is_definite()) * (has_hubs ? 4 : 1);
  return limited(candidate, {.iterations = next / effort_.iteration(candidate),
                             .share_of_left = 0.25,
                             .rate_tested_from = 1.0 / 16});
}

auto Planner::multigrid() -> Proposal {
  const MatrixTraits& own = traits();
  const bool has_strong_diagonal = own.zero_diagonals == 0 && own.weak_share < 0.1;
  const bool suits = is_definite() || (!own.is_hermitian && has_strong_diagonal && allows_factors());
  if (!suits || search_.is_at_rounding_level) return std::nullopt;
  const Candidate candidate = with(Preconditioner::gamg, is_definite() ? "multigrid suits a definite matrix"
                                                                       : "multigrid suits a strong diagonal");
  const double iterations = 3 * effort_.ordering() / effort_.iteration(candidate);
  return limited(candidate, {.iterations = std::clamp(iterations, 120.0, is_definite() ? 1000.0 : 400.0),
                             .share_of_left = 0.25,
                             .rate_tested_from = 0.25});
}

auto Planner::cheap_direct() -> Proposal {
  return allows_factors() ? factored(factoring(), effort_.small_change()) : std::nullopt;
}

auto Planner::costly_direct() -> Proposal {
  return allows_factors() && !search_.is_at_rounding_level ? factored(factoring(), out_of_reach)
                                                           : std::nullopt;
}

/// Factors that lost a pivot or were inexact still precondition well, and a singular system may have
/// solutions.
auto Planner::refined_factors() -> Proposal {
  const auto last = std::find_if(search_.tried.rbegin(), search_.tried.rend(), [](const Tried& tried) {
    return is_exact(tried.candidate.preconditioner) && !fits_least_squares(tried.candidate.method);
  });
  if (last == search_.tried.rend()) return std::nullopt;
  Candidate candidate = last->candidate;
  candidate.method = constraints_.method.value_or(Method::gmres);
  candidate.why = "inexact factors can still precondition";
  if (last->failure.lost_preconditioner) {
    candidate.factor = shifted({});  // The shift changes the structure, and so the order.
    candidate.why = "the matrix is singular, but b may lie in its range";
  }
  return limited(std::move(candidate), {.iterations = 90, .share_of_left = 0.5});
}

/// LSQR solves every compatible system. GMRES can miss one where the null spaces of A and Aᴴ differ.
auto Planner::cheap_normal_equations() -> Proposal {
  const auto lu = std::ranges::find(search_.tried, Preconditioner::lu,
                                    [](const Tried& tried) { return tried.candidate.preconditioner; });
  if (constraints_.method || lu == search_.tried.end()) return std::nullopt;
  // Nothing else is likely to solve a singular system, so the price may follow that of the LU.
  const bool is_singular = lu->failure.reason == StopReason::singular;
  const double spent = is_singular ? effort_of(Factoring::lu, out_of_reach) : 0;
  Proposal factors = factored(Factoring::normal_equations, 10 * std::max(effort_.small_change(), spent));
  if (factors || !is_singular) return factors;
  return limited({Method::lsqr, Preconditioner::jacobi, "it solves any singular system that is compatible"},
                 {.iterations = out_of_reach, .share_of_left = 0.75});
}

/// It does not square the condition, as factors of AᴴA do. But it needs full rank, and its factors may hold
/// the surplus rows in a dense block.
auto Planner::augmented_system() -> Proposal {
  const auto surplus = static_cast<double>(std::abs(constraints_.rows - constraints_.cols));
  const bool has_factored = std::ranges::any_of(
      search_.tried, [](const Tried& tried) { return is_exact(tried.candidate.preconditioner); });
  const Forecast dense_block{surplus * surplus / 2, surplus * surplus * surplus / 3};
  const bool is_too_costly = search_.is_at_rounding_level
                                 ? effort_.factors(dense_block) > effort_.small_change()
                                 : !effort_.allows(dense_block);
  if (constraints_.method || surplus == 0 || !has_factored || is_too_costly) return std::nullopt;
  return Candidate{Method::preonly, Preconditioner::ldlt,
                   "the augmented system does not square the condition"};
}

auto Planner::incomplete() -> Proposal {
  if (!allows_factors() || search_.is_at_rounding_level || (!is_definite() && traits().weak_share > 0.5))
    return std::nullopt;
  return limited(
      with(is_definite() ? Preconditioner::icc : Preconditioner::ilu, "incomplete factors are cheap"),
      {.iterations = 600, .share_of_left = 0.25, .rate_tested_from = 0.25});
}

/// With no factors to follow, CG is not interrupted: a restart would lose its Krylov space.
auto Planner::longer() -> Proposal {
  const Tried* best = most_promising();
  if (best == nullptr || is_exact(best->candidate.preconditioner) || search_.is_at_rounding_level)
    return std::nullopt;
  Candidate candidate = best->candidate;
  candidate.why = "it came nearest, and more iterations cost less than complete factors";
  if (keeps_a_basis(candidate.method)) candidate.restart = long_restart();
  const double share = keeps_a_basis(candidate.method) || type_of(candidate.method).is_erratic ? 0.33 : 0.9;
  return for_a_long_run(std::move(candidate), share);
}

/// MINRES cannot stall as a restarted method can, and BiCGStab often does not.
auto Planner::steady() -> Proposal {
  if (constraints_.method || is_definite() || search_.is_at_rounding_level) return std::nullopt;
  Candidate candidate =
      with(Preconditioner::jacobi, "it needs no restarts, and costs less than complete factors");
  if (traits().is_hermitian) return for_a_long_run(std::move(candidate), 0.9);
  const Tried* best = most_promising();
  if (best != nullptr && properties_of_kind(best->candidate.preconditioner).reach == Reach::local)
    candidate.preconditioner = best->candidate.preconditioner;
  candidate.method = Method::bcgs;
  return for_a_long_run(std::move(candidate), 0.5);
}

auto Planner::threshold() -> Proposal {
  const bool was_factored = std::ranges::any_of(search_.tried, [](const Tried& tried) {
    return is_exact(tried.candidate.preconditioner) &&
           tried.failure.reason != StopReason::preconditioner_failed;
  });
  const double room = (most_sparse_entries - static_cast<double>(constraints_.entries)) / 2;
  const auto fill = static_cast<Index>(std::min(40.0, room / static_cast<double>(constraints_.rows + 1)));
  if (was_factored || is_definite() || !allows_factors() || search_.is_at_rounding_level || fill < 5)
    return std::nullopt;
  Candidate candidate = with(Preconditioner::ilu, "factors with some fill are stronger than those with none");
  candidate.factor = {.drop_tolerance = 1e-4, .max_row_fill = fill, .ordering = Ordering::rcm};
  if (keeps_a_basis(candidate.method)) candidate.restart = long_restart();
  return limited(std::move(candidate), {.iterations = 2000, .share_of_left = 0.75, .rate_tested_from = 0.25});
}

auto Planner::suitable_factors() -> Proposal {
  return with(kind_of(factoring()),
              traits().is_complex_symmetric ? "the matrix is complex symmetric" : appearance());
}

auto Planner::given_preconditioner() -> Proposal {
  Candidate candidate = with(constraints_.preconditioner.value(), "");
  if (constraints_.method) return candidate;
  const bool is_plain =
      !type_of(candidate.method).iterates || !properties_of_kind(candidate.preconditioner).keeps_symmetry;
  candidate.why = is_plain ? "the method suits the preconditioner" : appearance();
  return keeps_a_basis(candidate.method)
             ? limited(std::move(candidate),
                       {.iterations = out_of_reach, .share_of_left = 0.5, .rate_tested_from = 0.125})
             : candidate;
}

auto Planner::other_method() -> Proposal {
  if (search_.is_at_rounding_level) return std::nullopt;
  const Preconditioner kind = constraints_.preconditioner.value();
  return limited(
      {general_method(properties_of_kind(kind), true, constraints_.side), kind,
       "it asks the least of the matrix"},
      {.iterations = is_exact(kind) ? 90 : out_of_reach, .share_of_left = 0.5, .rate_tested_from = 0.125});
}

auto Planner::short_recurrence() -> Proposal {
  const Preconditioner kind = constraints_.preconditioner.value();
  const PreconditionerProperties m = properties_of_kind(kind);
  if (m.is_exact() || m.varies || m.rounds || search_.is_at_rounding_level) return std::nullopt;
  return limited({Method::bcgs, kind, "it needs no restarts"},
                 {.iterations = out_of_reach, .share_of_left = 0.5});
}

auto Planner::long_basis() -> Proposal {
  Proposal candidate = other_method();
  if (!candidate || !long_restart() || is_exact(candidate->preconditioner)) return std::nullopt;
  candidate->why = "a longer cycle stalls less often";
  candidate->restart = long_restart();
  return candidate;
}

/// At the level of rounding, only what has got there may go on.
auto Planner::last_resort() -> Proposal {
  const Tried* best = most_promising();
  if (best != nullptr && (!search_.is_at_rounding_level || best->failure.is_at_rounding_level)) {
    Candidate candidate = best->candidate;
    candidate.why = "it came nearest, and nothing stronger is left";
    candidate.budget = is_exact(candidate.preconditioner) ? 5 * candidate.budget : Candidate::unlimited;
    candidate.rate_test = {};
    candidate.resumes = true;
    return candidate;
  }
  if (constraints_.preconditioner || is_least_squares() || search_.is_at_rounding_level) return std::nullopt;
  return with(Preconditioner::jacobi, appearance() + ", and nothing stronger suits");
}

}  // namespace resolvent::detail
