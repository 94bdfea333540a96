// The order of the stages, and what a search learns and remembers.

#include "solver/automatic/planner.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace resolvent::detail {

/// A stage is listed again where its failure can change what it offers: MINRES after CG, and LDLᵀ and then LU
/// after Cholesky.
std::span<const Planner::Stage> Planner::stages() const {
  using L = Planner;
  static constexpr std::array square{
      // What the structure suggests, the cheapest first.
      &L::small_direct, &L::likely_winner,
      // Factors, if they are cheap.
      &L::cheap_direct, &L::cheap_direct, &L::cheap_direct, &L::refined_factors, &L::cheap_normal_equations,
      // Patience.
      &L::longer, &L::incomplete, &L::longer, &L::steady,
      // Factors, if they fit.
      &L::costly_direct, &L::costly_direct, &L::costly_direct, &L::refined_factors,
      &L::cheap_normal_equations,
      // What is left.
      &L::threshold, &L::last_resort};
  static constexpr std::array least_squares{&L::scaled_columns, &L::dense_rows,    &L::cheap_direct,
                                            &L::longer,         &L::costly_direct, &L::augmented_system,
                                            &L::last_resort};
  static constexpr std::array methods{&L::given_preconditioner, &L::given_preconditioner, &L::other_method,
                                      &L::short_recurrence,     &L::long_basis,           &L::last_resort};
  static constexpr std::array factors{&L::suitable_factors, &L::suitable_factors, &L::suitable_factors,
                                      &L::refined_factors};
  if (constraints_.chooses_factors) return factors;
  if (!constraints_.preconditioner)
    return is_least_squares() ? std::span<const Stage>(least_squares) : square;
  return std::span(methods).first(constraints_.method || is_least_squares() ? 1 : methods.size());
}

/// The likely winner is asked for until none is left. Any other candidate is offered again only if it ran out
/// of iterations, and now has many more. An iteration goes on from the best x, unless failed factors may have
/// left that.
auto Planner::next_proposal() -> Proposal {
  while (search_.position < stages().size()) {
    const Stage stage = stages()[search_.position];
    Proposal proposal = (this->*stage)();
    if (!proposal || stage != &Planner::likely_winner) ++search_.position;
    if (!proposal) continue;
    if (const Tried* before = last_like(*proposal); before != nullptr && stage != &Planner::likely_winner) {
      if (before->failure.reason != StopReason::too_slow || proposal->budget / 2 < before->candidate.budget)
        continue;
    }
    const auto was_only_slow = [](const Tried& tried) {
      return tried.failure.reason == StopReason::too_slow && !is_exact(tried.candidate.preconditioner);
    };
    proposal->resumes |= !is_exact(proposal->preconditioner) && !is_least_squares() &&
                         !search_.tried.empty() && std::ranges::all_of(search_.tried, was_only_slow);
    proposal->why += std::exchange(search_.passed_over, {});
    search_.tried.push_back({*proposal});
    return proposal;
  }
  return std::nullopt;
}

Candidate Planner::first(Evidence& evidence, const Workload& workload) {
  search_ = {&evidence, workload, constraints_.max_iterations};
  const std::optional<Winner>& winner = history_.winner;
  if (winner &&
      (winner->was_hermitian != traits().is_hermitian || winner->looked_definite != traits().looks_definite))
    history_ = {};
  if (!winner) return next_proposal().value();
  if (!constraints_.preconditioner && !is_least_squares()) settle_account();
  search_.tried.push_back({winner->candidate});
  return winner->candidate;
}

Preconditioner Planner::likeliest(Evidence& evidence) {
  search_ = {&evidence, {}, constraints_.max_iterations};
  if (constraints_.has_edge_mesh) return Preconditioner::ams;
  if (suits_multigrid()) return Preconditioner::gamg;
  return small_direct() ? Preconditioner::lu : Preconditioner::ilu;
}

std::optional<Candidate> Planner::next(const AttemptFailure& failure) {
  Tried& last = search_.tried.back();
  last.failure = failure;
  if (failure.reason != StopReason::converged) history_.failed.insert(last.candidate.preconditioner);
  search_.iterations_left -= failure.iterations;
  const bool is_named = constraints_.preconditioner && !constraints_.chooses_factors;
  if (search_.iterations_left <= 0 || (is_named && failure.lost_preconditioner)) return std::nullopt;

  // Where the preconditioner is free, the next stage changes it, and CG may still do.
  search_.is_indefinite |=
      failure.reason == StopReason::indefinite_matrix ||
      (failure.reason == StopReason::indefinite_preconditioner && constraints_.preconditioner);
  // Factors of a singular matrix can give a huge x, whose rounding says nothing of other solutions.
  const bool may_be_huge = is_exact(last.candidate.preconditioner) && !constraints_.preconditioner &&
                           !constraints_.tests_error &&
                           failure.relative_residual > (constraints_.is_single ? 1e-4 : 1e-12);
  search_.is_at_rounding_level |= failure.is_at_rounding_level && !may_be_huge;
  if (failure.is_at_rounding_level && !may_be_huge && is_stable_direct(last.candidate)) return std::nullopt;
  return next_proposal();
}

std::optional<Candidate> Planner::pass_over(const std::string& because) {
  const Preconditioner kind = search_.tried.back().candidate.preconditioner;
  history_.failed.insert(kind);
  search_.obstacle = std::string(to_string(kind)) + " could not be set up: " + because;
  search_.passed_over += "; " + search_.obstacle;
  return next_proposal();
}

std::optional<Candidate> Planner::put_off() {
  search_.tried.pop_back();
  if (search_.tried.empty()) history_.winner.reset();
  return next_proposal();
}

/// Where there is little to choose, the first stage is simply taken again.
bool Planner::remembers_first_choice() {
  return !constraints_.preconditioner && !is_least_squares() && !small_direct();
}

void Planner::remember(Candidate winner) {
  winner.resumes = winner.continues = false;
  winner.most_seconds.reset();
  history_.winner = {std::move(winner), traits().is_hermitian, traits().looks_definite};
}

void Planner::note_set_up() {
  if (remembers_first_choice()) remember(search_.tried.back().candidate);
}

/// A winner that assumes no symmetry suits whatever the matrix becomes. In a short time step, looking costs a
/// tenth of the solve.
bool Planner::note_new_values() {
  constexpr int sets_between_looks = 8;
  history_.has_new_values = true;
  history_.sets_of_values = (history_.sets_of_values + 1) % sets_between_looks;
  return !constraints_.preconditioner && history_.winner && !history_.winner->was_hermitian &&
         history_.sets_of_values != 0;
}

/// A candidate that won after others had failed has no test of its rate, and has twice its budget.
void Planner::note_success(int columns, Index iterations) {
  Candidate candidate = search_.tried.back().candidate;
  const bool was_first = search_.tried.size() == 1;
  if (was_first && !history_.winner && !remembers_first_choice()) return;
  const bool is_repeated = history_.iterations.contains(candidate.preconditioner);
  history_.iterations[candidate.preconditioner] = static_cast<double>(iterations);
  history_.unsettled_columns = columns;
  history_.had_new_values = std::exchange(history_.has_new_values, false) && is_repeated;
  candidate.why = "it solved the last system";
  if (!was_first) {
    candidate.rate_test = {};
    if (candidate.budget < Candidate::unlimited / 2) candidate.budget *= 2;
    history_.savings.clear();
  }
  remember(std::move(candidate));
}

auto Planner::last_like(const Candidate& candidate) const -> const Tried* {
  const auto found = std::find_if(search_.tried.rbegin(), search_.tried.rend(), [&](const Tried& tried) {
    return tried.candidate.options() == candidate.options();
  });
  return found != search_.tried.rend() ? &*found : nullptr;
}

/// Of those that only ran out of iterations, the one that came nearest. CG's residual may rise for long
/// while its error falls, so where none has fallen it is the one with the strongest preconditioner.
auto Planner::most_promising() const -> const Tried* {
  const Tried* best = nullptr;
  const auto rank = [](const Tried& tried) {
    return std::pair(std::min(tried.failure.relative_residual, 1.0),
                     type_of(tried.candidate.preconditioner).properties.reach != Reach::global);
  };
  for (const Tried& tried : search_.tried) {
    const MethodType& method = type_of(tried.candidate.method);
    const bool is_refuted = method.needs_definite && search_.is_indefinite && !constraints_.method;
    // Factors that work at all work at once.
    const double residual = tried.failure.relative_residual;
    const bool is_lost = (method.is_erratic && residual > 0.5) ||
                         (is_exact(tried.candidate.preconditioner) && residual > 1e-3 &&
                          constraints_.size.rows == constraints_.cols);
    if (tried.failure.reason != StopReason::too_slow || last_like(tried.candidate) != &tried || is_refuted ||
        is_lost)
      continue;
    if (best == nullptr || rank(tried) <= rank(*best)) best = &tried;
  }
  return best;
}

}  // namespace resolvent::detail
