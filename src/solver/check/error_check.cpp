// The order of the estimates, and the auxiliary solves that they share.

#include "solver/check/error_check.hpp"

#include "core/launch.hpp"

namespace resolvent::detail {

/// They start from zero, count as no iterations, and show a monitor nothing. The heartbeat goes on, with the
/// state of the given column.
template <class V>
std::vector<Verdict> ErrorCheck<V>::solve_auxiliary(int column, Columns<V> b, Columns<V> x, double tolerance,
                                                    Index iterations) {
  has_used_method_ = true;
  CheckedSolve<V> auxiliary = solve_;
  if (auxiliary.beyond_range == nullptr) auxiliary.beyond_range = solve_.detected_null_space;
  if (auxiliary.beyond_range != nullptr) {
    for (int j = 0; j < b.count; ++j) auxiliary.beyond_range->remove_from({b[j]}, {});
  }
  auxiliary.rules = {tolerance, 0, iterations, epsilon<V>, Criterion::auxiliary, solve_.rules.matrix_norm};
  auxiliary.use_initial_guess = false;
  auxiliary.watchers = {};
  if (solve_.watchers.heartbeat) {
    const Iterate standing{column, verdicts_[column].iterations(), verdicts_[column].relative_residual()};
    auxiliary.watchers.heartbeat = [this, standing](const Iterate& own) {
      return own.iteration == 0 || solve_.watchers.heartbeat(standing);
    };
  }
  std::vector<Verdict> outcomes = auxiliary.iterate(b, x);
  for (const Verdict& outcome : outcomes) is_interrupted_ |= outcome.reason() == StopReason::interrupted;
  return outcomes;
}

/// A random vector seldom takes more than a few times the iterations of b. But a guess, or a very smooth b,
/// may have been far easier, and then the user's limit holds. The budget matters for a singular matrix, which
/// uses it up.
template <class V>
Index ErrorCheck<V>::budget(const Verdict& verdict) const {
  const Reach reach = solve_.facts.reach;
  if (reach == Reach::exact) return 4 * verdict.iterations() + 10;
  const bool is_multigrid = reach == Reach::global;
  const Index limit = solve_.rules.max_iterations;
  Index enough =
      std::max(4 * verdict.iterations(), is_multigrid ? 0 : static_cast<Index>(8 * root_of_rows())) + 100;
  const bool was_easy = solve_.use_initial_guess || (!is_multigrid && verdict.iterations() < 10);
  if (was_easy && !conditioning().method.probe_has_failed)
    enough = std::max(enough, is_multigrid ? std::min<Index>(limit, 1000) : limit);
  return solve_.facts.is_a_trial ? std::min(enough, std::max(limit, 2 * verdict.iterations())) : enough;
}

/// Solves A v = W⁻¹g. The mean of g shows in the slow modes of one
/// sign, which are the commonest, three times as much as its noise does. An iteration leaves its
/// residual in the slowest modes, so adding that to g keeps a draw from missing them by chance.
template <class V>
Verdict ErrorCheck<V>::solve_for_noise(int column, double tolerance, Index iterations, V* v,
                                       bool with_residual) {
  Backend& backend = solve_.backend();
  const Timed timed(backend, "solver probe");
  const Buffer<V> b(backend, solve_.rows());

  generate(backend, b.size(), b.data(),
           EquilibratedNoise<V>{noise(11, b.size()), 3 / root_of_rows(), meter().weights});
  if (with_residual) {
    constexpr double standard_deviations = 5;
    V* r = solve_.method.right_hand_sides()[column];
    const double norm = meter()({b_[column]}, {x_[column]}, {r}).front().norms.weighted;
    if (std::isnormal(norm))
      generate(backend, b.size(), b.data(), Corrected<V>{b.data(), r, standard_deviations / norm});
  }
  return solve_auxiliary(column, {b.data()}, {v}, tolerance, iterations).front();
}

template <class V>
void ErrorCheck<V>::save(int column, const TrueResidual& residual) {
  History& history = histories_[column];
  history.saved_x = Buffer<V>(solve_.backend(), solve_.unknowns());
  solve_.backend().copy(history.saved_x.data(), x_[column], {history.saved_x.bytes()}, Direction::on_device);
  history.saved_residual = residual;
}

template <class V>
void ErrorCheck<V>::restore(int column) {
  const History& history = histories_[column];
  solve_.backend().copy(x_[column], history.saved_x.data(), {history.saved_x.bytes()}, Direction::on_device);
  verdicts_[column].accept_singular(*history.saved_residual);
}

template <class V>
bool ErrorCheck<V>::estimate() {
  const auto awaits = [](const Verdict& verdict) { return verdict.awaits_estimate(); };
  while (!is_interrupted_ && std::ranges::any_of(verdicts_, awaits)) {
    const Timed timed(solve_.backend(), "solver error estimate");
    const bool is_least_squares = meter().adjoint != nullptr;
    std::vector<std::pair<int, CheapEvidence>> waiting;
    for (int column = 0; column < b_.count; ++column) {
      if (awaits(verdicts_[column]))
        waiting.emplace_back(column, is_least_squares ? CheapEvidence{} : cheap_evidence(column));
    }

    has_used_method_ = false;
    std::vector<int> at_rounding;
    for (const auto& [column, cheap] : waiting) {
      if (is_interrupted_) break;
      if (is_least_squares) {
        judge_least_squares(column);
      } else if (!judge_by_bounds(column, cheap)) {
        at_rounding.push_back(column);
      }
    }
    if (!at_rounding.empty() && !is_interrupted_) refine(at_rounding);

    // An auxiliary solve overwrites every column's residual, and a verdict that goes on has a new target.
    for (int column = 0; column < b_.count && !is_interrupted_; ++column) {
      const bool has_waited =
          std::ranges::any_of(waiting, [&](const auto& own) { return own.first == column; });
      if (!verdicts_[column].reason() && (has_used_method_ || has_waited))
        solve_.measure(column, b_[column], x_[column], verdicts_[column]);
    }
  }
  return !is_interrupted_;
}

template <class V>
void ErrorCheck<V>::finish() {
  for (int column = 0; column < b_.count; ++column) {
    const std::optional<StopReason>& reason = verdicts_[column].reason();
    if (histories_[column].saved_is_singular && reason != StopReason::converged &&
        reason != StopReason::interrupted)
      restore(column);
  }
}

#define RV_INSTANTIATE(V)                                                                                   \
  template std::vector<Verdict> ErrorCheck<V>::solve_auxiliary(int, Columns<V>, Columns<V>, double, Index); \
  template Index ErrorCheck<V>::budget(const Verdict&) const;                                               \
  template Verdict ErrorCheck<V>::solve_for_noise(int, double, Index, V*, bool);                            \
  template void ErrorCheck<V>::save(int, const TrueResidual&);                                              \
  template void ErrorCheck<V>::restore(int);                                                                \
  template bool ErrorCheck<V>::estimate();                                                                  \
  template void ErrorCheck<V>::finish();
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
