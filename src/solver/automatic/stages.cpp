// The stages that iterate, and for how many iterations.

#include <fmt/core.h>

#include <algorithm>

#include "operator/panels.hpp"
#include "options/option_tree.hpp"
#include "solver/automatic/planner.hpp"

namespace resolvent::detail {

namespace {

bool keeps_a_basis(Method method) { return type_of(method).keeps_basis; }

}  // namespace

bool Planner::needs_definite_preconditioner() const {
  return constraints_.method && type_of(*constraints_.method).needs_hermitian;
}

/// With its default children.
PreconditionerProperties Planner::properties_of_kind(Preconditioner kind) const {
  if (constraints_.properties) return *constraints_.properties;
  return type_of(kind).branches != nullptr ? properties_of({.preconditioner = kind}, {.hermitian = true})
                                           : type_of(kind).properties;
}

std::string Planner::appearance() const {
  if (constraints_.size.rows > constraints_.cols) return "there are more equations than unknowns";
  if (constraints_.size.rows < constraints_.cols) return "there are fewer equations than unknowns";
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
  const Workload& workload = search_.workload;
  const double iteration =
      static_cast<double>(workload.columns) *
      model_.iterative(candidate.method, candidate.preconditioner, workload.panel).iteration;
  const double direct =
      allows_factors() ? direct_contender(factoring()).seconds(workload.columns) : out_of_reach;
  candidate.budget = Candidate::unlimited;
  candidate.rate_test = {};
  const double rate_tested_from = keeps_a_basis(candidate.method) ? 0.125 : 0;
  return limited(std::move(candidate), {.iterations = direct / iteration,
                                        .share_of_left = share_of_left,
                                        .rate_tested_from = rate_tested_from});
}

/// The longest whose basis, for a whole panel, has at most 2²⁷ entries on a rank.
std::optional<Index> Planner::long_restart() const {
  const Index own_rows = constraints_.size.rows / constraints_.size.ranks;
  const Index vector = std::max<Index>(own_rows, 1) * widest_panel(own_rows);
  const Index restart = std::min<Index>((Index{1} << 27) / vector, 150);
  return constraints_.may_lengthen_restart && restart >= 60 ? std::optional(restart) : std::nullopt;
}

bool Planner::suits_multigrid() const {
  const MatrixTraits& own = traits();
  const bool has_strong_diagonal = own.zero_diagonals == 0 && own.weak_share < 0.1;
  return is_definite() || (!own.is_hermitian && has_strong_diagonal && allows_factors());
}

/// It has no set-up, so least squares may try it for about as long as factors would take to be ordered.
auto Planner::scaled_columns() -> Proposal {
  const Candidate candidate = with(Preconditioner::jacobi, appearance());
  const double iteration = model_.iterative(candidate.method, candidate.preconditioner).iteration;
  return limited(candidate, {.iterations = 300 + 2 * model_.analysis() / iteration, .share_of_left = 0.25});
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
  const double room = (most_sparse_entries - static_cast<double>(constraints_.size.entries)) / 2;
  const auto fill =
      static_cast<Index>(std::min(40.0, room / static_cast<double>(constraints_.size.rows + 1)));
  if (was_factored || is_definite() || !allows_factors() || search_.is_at_rounding_level || fill < 5)
    return std::nullopt;
  Candidate candidate = with(Preconditioner::ilu, "factors with some fill are stronger than those with none");
  candidate.factor = {.drop_tolerance = 1e-4, .max_row_fill = fill, .ordering = Ordering::rcm};
  if (keeps_a_basis(candidate.method)) candidate.restart = long_restart();
  return limited(std::move(candidate), {.iterations = 2000, .share_of_left = 0.75, .rate_tested_from = 0.25});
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
