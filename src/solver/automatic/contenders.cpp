// The candidates that the matrix's structure suggests, weighed against each other: for one solve, and over a
// sequence.

#include <algorithm>
#include <cmath>

#include "solver/automatic/likely_iterations.hpp"
#include "solver/automatic/planner.hpp"

namespace resolvent::detail {

/// The search is made once the solves would take long beside it. An accelerator, whose threads it keeps
/// waiting on long rows, first tries Jacobi on a definite matrix with hubs.
Growth Planner::growth() {
  if (growth_) return *growth_;
  const bool is_network =
      constraints_.rates.is_accelerator && is_definite() && has_hubs(constraints_.size, traits());
  if (is_network && search_.tried.empty() && history_.seconds == 0) return {};
  constexpr double worth_from = 16;
  const SolverCost jacobi = model_.iterative(Method::cg, Preconditioner::jacobi, search_.workload.panel);
  const double likely = static_cast<double>(search_.workload.columns) * jacobi.iteration *
                        LikelyIterations(constraints_.size, traits(), {}).jacobi();
  if (search_.tried.empty() && history_.seconds + likely < worth_from * model_.growth_probe()) return {};
  return *(growth_ = search_.evidence->growth());
}

bool Planner::has_cells() {
  if (!cell_size_)
    cell_size_ =
        constraints_.block_size ? static_cast<int>(*constraints_.block_size) : search_.evidence->cell_size();
  return *cell_size_ > 1;
}

/// A weak preconditioner also solves for a probe, once for each set of values, unless diagonal dominance
/// bounds the error.
auto Planner::contender(Candidate candidate, double likely_iterations) -> Contender {
  const Workload& workload = search_.workload;
  const auto counted = history_.iterations.find(candidate.preconditioner);
  const double digits = -std::log10(std::clamp(workload.tolerance, 1e-16, 0.1));
  const SolverCost cost = model_.iterative(candidate.method, candidate.preconditioner, workload.panel);
  Contender own{std::move(candidate), cost,
                counted != history_.iterations.end() ? counted->second : likely_iterations * digits / 8};
  const RowSample& rows = traits().rows;
  const bool is_bounded = rows.is_dominant() && (rows.smooth_eigenvalue > 1e-3 ||
                                                 (is_definite() && own.reach() == Reach::diagonal));
  if (constraints_.tests_error && own.reach() < Reach::global && !is_bounded) {
    constexpr double share_of_a_solve = 0.6;
    own.cost.set_up += share_of_a_solve * own.solves(1);
    own.cost.refresh += share_of_a_solve * own.solves(1);
  }
  return own;
}

auto Planner::iterative_contenders() -> std::vector<Contender> {
  const MatrixTraits& own = traits();
  const LikelyIterations likely(constraints_.size, own, growth());
  std::vector<Contender> all;
  const auto add = [&](Preconditioner kind, std::string why, double iterations) {
    all.push_back(contender(with(kind, std::move(why)), iterations));
  };
  if (!allows_factors()) return all;

  if (own.is_hermitian || own.weak_share < 0.5) {
    add(Preconditioner::jacobi, appearance(), likely.jacobi());
    all.back().candidate.has_coarse_constant =
        is_definite() && !search_.workload.has_undeclared_null_space && likely.has_one_slow_mode();
  }
  if (!own.is_hermitian && own.zero_diagonals == 0 && own.weak_share < 0.5 &&
      !needs_definite_preconditioner()) {
    const Method free = constraints_.may_lengthen_restart ? Method::bcgs : Method::gmres;
    const Candidate ilu{constraints_.method.value_or(free), Preconditioner::ilu,
                        "incomplete factors suit a strong diagonal"};
    const Tried* jacobi = last_like(all.front().candidate);
    const double with_jacobi =
        std::max(all.front().iterations,
                 jacobi != nullptr ? 3.0 * static_cast<double>(jacobi->failure.iterations) : 0);
    all.push_back(contender(ilu, LikelyIterations::incomplete_factors(with_jacobi)));
  }
  if (constraints_.has_edge_mesh) {
    add(Preconditioner::ams, "the discrete gradient is given", LikelyIterations::auxiliary_space());
    return all;
  }
  if (suits_multigrid())
    add(Preconditioner::gamg,
        is_definite() ? "multigrid suits a definite matrix" : "multigrid suits a strong diagonal",
        likely.multigrid());
  if (needs_definite_preconditioner()) return all;

  // A few zeros in a matrix that is not Hermitian are a circuit's sources, and very many are rows out of
  // order.
  const auto share_of = [&](Index rows) {
    return static_cast<double>(rows) / static_cast<double>(std::max<Index>(constraints_.size.rows, 1));
  };
  const double constraints = share_of(own.zero_diagonals + (own.is_hermitian ? own.opposite_diagonals : 0));
  const bool is_saddle_point = constraints > (own.is_hermitian ? 0 : 0.02) && constraints <= 0.5;
  if (is_saddle_point || constraints_.has_fields) {
    add(Preconditioner::fieldsplit,
        constraints_.has_fields ? "the fields are given" : "the matrix is a saddle point",
        likely.field_split());
    all.back().candidate.splits_off_constraints = !constraints_.has_fields && constraints_.block_size > 1;
  }
  const bool is_coupled = own.rows.off_diagonal_sum > 1.2 || own.opposite_diagonals > 0;
  if (!is_saddle_point && !own.is_hermitian && !own.is_complex_symmetric && is_coupled && cell_size_ != 1)
    add(Preconditioner::cpr, "each cell has several unknowns, and one is like a pressure",
        LikelyIterations::auxiliary_space());
  return all;
}

/// Where something stronger was too slow, Jacobi will be too, unless it is known not to be.
bool Planner::is_eligible(const Contender& contender) const {
  const auto was_stronger = [](const Tried& tried) {
    return tried.failure.reason == StopReason::too_slow && !is_exact(tried.candidate.preconditioner) &&
           !type_of(tried.candidate.preconditioner).properties.is_diagonal();
  };
  const bool is_hopeless = contender.reach() == Reach::diagonal &&
                           !history_.iterations.contains(contender.candidate.preconditioner) &&
                           std::ranges::any_of(search_.tried, was_stronger);
  return last_like(contender.candidate) == nullptr && !is_hopeless;
}

/// For the attempt that came nearest, at its mean rate so far. One that has been continued before has proved
/// that rate wrong.
double Planner::seconds_to_finish() const {
  const Tried* best = most_promising();
  if (best == nullptr || best->candidate.continues || !(best->failure.relative_residual < 1))
    return out_of_reach;
  const Workload& workload = search_.workload;
  const double runs =
      std::log(std::max(workload.tolerance, 1e-16)) / std::log(best->failure.relative_residual) - 1;
  const Contender rest{
      best->candidate,
      model_.iterative(best->candidate.method, best->candidate.preconditioner, workload.panel),
      std::max(runs, 0.25) * static_cast<double>(best->failure.iterations)};
  return rest.iterations < static_cast<double>(search_.iterations_left) ? rest.solves(workload.columns)
                                                                        : out_of_reach;
}

/// It may go on while its end is nearer than that of anything stronger. Jacobi's rate shows at once.
/// Another's residual may rise for long while its error falls, so that is given the iterations that it was
/// expected to take.
Candidate Planner::on_trial(const Contender& contender, const std::vector<Contender>& others) {
  const Index columns = search_.workload.columns;
  double stronger = direct_contender(factoring()).seconds(columns);
  for (const Contender& other : others) {
    if (other.reach() > contender.reach()) stronger = std::min(stronger, other.seconds(columns));
  }
  const double horizon = std::max(stronger / (static_cast<double>(columns) * contender.cost.iteration),
                                  1.5 * contender.iterations);
  if (contender.reach() == Reach::diagonal)
    return limited(contender.candidate,
                   {.iterations = horizon, .share_of_left = 0.25, .rate_tested_from = 1.0 / 16});
  const double iterations =
      std::min(horizon, is_definite() || contender.reach() == Reach::local ? 1000.0 : 400.0);
  return limited(contender.candidate,
                 {.iterations = iterations,
                  .share_of_left = 0.25,
                  .rate_tested_from = std::clamp(contender.iterations / iterations, 0.25, 1.0)});
}

auto Planner::likely_winner() -> Proposal {
  if (search_.is_at_rounding_level || !allows_factors()) return std::nullopt;
  const Index columns = search_.workload.columns;
  std::vector<Contender> open = iterative_contenders();
  std::erase_if(open, [&](const Contender& contender) { return !is_eligible(contender); });
  std::ranges::stable_sort(open, {}, [&](const Contender& contender) { return contender.seconds(columns); });

  const Contender direct = direct_contender(factoring());
  const bool may_factor = !wants_to_iterate() && last_like(direct.candidate) == nullptr;
  const double by_factors = may_factor ? direct.seconds(columns) : out_of_reach;
  // Looking for cells takes some products, so it waits until CPR is the cheapest.
  const auto is_cpr = [](const Contender& contender) {
    return contender.candidate.preconditioner == Preconditioner::cpr;
  };
  if (!open.empty() && is_cpr(open.front()) && open.front().seconds(columns) < by_factors && !has_cells())
    std::erase_if(open, is_cpr);

  const double by_another = open.empty() ? out_of_reach : open.front().seconds(columns);
  const double by_finishing = seconds_to_finish();
  if (const double by_iterating = std::min(by_another, by_finishing); by_factors < by_iterating) {
    // Their cost is surer than an iteration's.
    if (Proposal factors = factored(factoring(), 1.5 * by_iterating)) return factors;
  }
  if (by_finishing < by_another) {
    Candidate candidate = most_promising()->candidate;
    candidate.why = "it is nearer to its end than anything else";
    candidate.continues = true;
    return for_a_long_run(std::move(candidate), 0.5);
  }
  return open.empty() ? std::nullopt : Proposal(on_trial(open.front(), open));
}

/// Moves to another contender once it would have saved its set-up, over the solves so far and this one. Like
/// renting skis until the rent would have bought them, that costs at most twice the best in hindsight (Karlin
/// and others, Algorithmica 3, 1988).
void Planner::settle_account() {
  constexpr double doubt = 1.25;
  Candidate& winner = history_.winner->candidate;
  const Index past = std::exchange(history_.unsettled_columns, 0);
  if (past == 0) return;
  const Contender own =
      is_exact(winner.preconditioner) ? direct_contender(factoring_of(winner)) : contender(winner, 0);
  const double spent = own.again(past, history_.had_new_values);
  history_.seconds += spent;

  std::vector<Contender> others = iterative_contenders();
  if (!wants_to_iterate()) others.push_back(direct_contender(factoring()));
  const Index columns = search_.workload.columns;
  const bool is_new = history_.has_new_values;
  const Contender* best = nullptr;
  double most = 0;
  for (const Contender& other : others) {
    const Preconditioner kind = other.candidate.preconditioner;
    if (kind == winner.preconditioner || history_.failed.contains(kind) ||
        (other.reach() <= own.reach() && !history_.iterations.contains(kind)))
      continue;
    double& saved = history_.savings[kind];
    saved = std::max(saved + spent - doubt * other.again(past, history_.had_new_values), 0.0);
    const double gain = saved + own.again(columns, is_new) - doubt * other.seconds(columns);
    if (gain > most && (kind != Preconditioner::cpr || has_cells())) {
      best = &other;
      most = gain;
    }
  }
  if (best == nullptr) return;
  history_.savings.clear();
  winner = best->reach() == Reach::exact ? factored(factoring(), 2 * best->seconds(columns)).value()
                                         : on_trial(*best, others);
  winner.why = "the iterations so far would have paid for its set-up";
}

}  // namespace resolvent::detail
