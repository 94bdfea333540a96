#include "eigenpairs/search.hpp"

#include <algorithm>

#include "eigenpairs/inertia.hpp"
#include "eigenpairs/lobpcg.hpp"
#include "eigenpairs/requirements.hpp"

namespace resolvent::detail {

namespace {

/// Whether another attempt may do better.
bool invites_another_attempt(StopReason reason) {
  return reason == StopReason::too_slow || reason == StopReason::stagnated || reason == StopReason::breakdown;
}

/// λ / (λ − σ) is σ (θ + 1 / σ), and (λ + σ) / (λ − σ) is 2σ (θ + 1 / 2σ), for θ = 1 / (λ − σ).
Ranking ranking_of(const EigenOptions& options) {
  const double shift = options.shift.value_or(0);
  if (options.which != Which::nearest || options.transform == SpectralTransform::shift_invert)
    return {options.which, shift};
  return {options.which, shift, (options.transform == SpectralTransform::buckling ? 1 : 0.5) / shift};
}

}  // namespace

template <class T>
EigenSearch<T>::EigenSearch(Pencil<T>& pencil, const EigenProblem<T>& problem, const EigenOptions& options,
                            EigenIteration& iteration, RitzPairs<T>& found, EigenReport& report)
    : pencil_(pencil),
      problem_(problem),
      options_(options),
      iteration_(iteration),
      found_(found),
      report_(report),
      solvers_{pencil, iteration, problem.give_hints},
      method_(required_method(pencil, problem, options)) {}

template <class T>
void EigenSearch<T>::start_from_guess() {
  found_ = {problem_.guess != nullptr ? problem_.guess->local().duplicate() : pencil_.space().zeros(0)};
  iteration_.allow(std::nullopt);
}

template <class T>
StopReason EigenSearch<T>::run() {
  start_from_guess();
  if (has_shift(options_.which)) return near_shift();
  if (options_.which == Which::largest_magnitude) return of_largest_magnitude();
  const SpectrumEnd end = options_.which == Which::smallest ? 1 : -1;
  if (method_ == EigenMethod::lobpcg && options_.solver) return by_lobpcg(end, *options_.solver);
  if (problem_.preconditioner) return by_plain_lobpcg(end);
  return at_end(end, plan(end));
}

template <class T>
std::vector<EigenAttempt> EigenSearch<T>::plan(SpectrumEnd end, bool may_factor) const {
  return plan_attempts(pencil_, {options_.count, end, method_, bool{problem_.give_hints}, may_factor});
}

template <class T>
StopReason EigenSearch<T>::at_end(SpectrumEnd end, std::span<const EigenAttempt> attempts) {
  StopReason reason = StopReason::too_slow;
  for (const EigenAttempt& attempt : attempts) {
    if (!invites_another_attempt(reason)) break;
    iteration_.allow(attempt.most_steps);
    if (attempt.method == EigenMethod::lanczos) {
      reason = by_lanczos(end > 0 ? Which::smallest : Which::largest);
    } else if (attempt.method == EigenMethod::shift_invert) {
      reason = by_inverse_if_it_fits(end);
    } else if (attempt.preconditioner == Preconditioner::none) {
      reason = by_plain_lobpcg(end);
    } else {
      SolverOptions options;
      options.preconditioner = attempt.preconditioner;
      reason = by_lobpcg(end, options);
    }
  }
  return reason;
}

/// If A looks definite they are those at its far end, where factors can take over from a slow iteration.
template <class T>
StopReason EigenSearch<T>::of_largest_magnitude() {
  const SpectrumEnd far_end = pencil_.looks_definite_at(1) ? -1 : 1;
  if (method_ || !pencil_.looks_definite_at(-far_end)) return by_lanczos(Which::largest_magnitude);
  const std::vector<EigenAttempt> attempts = plan(far_end);
  iteration_.allow(attempts.front().most_steps);
  const StopReason reason = by_lanczos(Which::largest_magnitude);
  if (attempts.size() == 1 || !invites_another_attempt(reason)) return reason;
  const auto is_at_far_end = [&](const RitzPair& pair) { return far_end * pair.value < 0; };
  if (std::ranges::all_of(found_.pairs, is_at_far_end))
    return at_end(far_end, std::span(attempts).subspan(1));
  start_from_guess();
  return by_lanczos(Which::largest_magnitude);
}

/// The pairs next to a shift that is left of the whole spectrum are the smallest.
template <class T>
bool EigenSearch<T>::may_want_smallest(const Ranking& ranking) const {
  return ranking.shift <= 0 && ranking.which != Which::below && ranking.offset == 0 &&
         pencil_.looks_definite_at(1) && pencil_.has_entries() && !pencil_.is_buckling();
}

/// The smallest may need no factors.
template <class T>
StopReason EigenSearch<T>::near_shift() {
  const Ranking ranking = ranking_of(options_);
  if (may_want_smallest(ranking) && !method_) {
    std::vector<EigenAttempt> attempts = plan(1);
    const bool has_factors = attempts.back().method == EigenMethod::shift_invert;
    if (has_factors) attempts.pop_back();
    const StopReason reason = at_end(1, attempts);
    const bool is_refuted = !found_.pairs.empty() && found_.pairs.front().value < -least_distance(pencil_, 0);
    const bool was_stopped =
        reason != StopReason::converged && !(has_factors && invites_another_attempt(reason));
    if (was_stopped || (reason == StopReason::converged && !is_refuted)) return reason;
    start_from_guess();
  }
  return by_inverse_at(ranking);
}

/// With the user's preconditioner, or else with the rows' sizes.
template <class T>
StopReason EigenSearch<T>::by_plain_lobpcg(SpectrumEnd end) {
  // The estimated sizes of an operator's rows are worth using only if they differ widely.
  const bool scales = pencil_.has_entries() || pencil_.has_stiff_rows();
  report_.method = EigenMethod::lobpcg;
  report_.preconditioner = problem_.preconditioner ? Preconditioner::shell
                           : scales                ? Preconditioner::jacobi
                                                   : Preconditioner::none;
  Vector<T> scaling = pencil_.sizes_at(end).local();
  scaling.reciprocal();
  const PanelMap<T> diagonal = [&](const DenseMatrix<T>& r, DenseMatrix<T>& z) {
    z.copy_from(r);
    if (scales) z.scale_rows(scaling);
  };
  return run_lobpcg(pencil_, iteration_, end,
                    problem_.preconditioner ? pencil_.space().by_columns(problem_.preconditioner) : diagonal,
                    std::nullopt, found_);
}

/// The preconditioner is built again, farther out, whenever a Ritz value passes its shift.
template <class T>
StopReason EigenSearch<T>::by_lobpcg(SpectrumEnd end, const SolverOptions& options) {
  constexpr int most_shifts = 8;
  StopReason reason = StopReason::indefinite_preconditioner;
  for (int shifts = 1; reason == StopReason::indefinite_preconditioner; ++shifts) {
    PanelMap<T> preconditioner;
    double shift = 0;
    find_shift_beyond(end, [&](double trial) {
      preconditioner = solvers_.preconditioner(shift = trial, end, options);
      return bool{preconditioner};
    });
    report_.method = EigenMethod::lobpcg;
    report_.preconditioner = named_preconditioner(options).value_or(Preconditioner::none);
    const bool watches_shift = shifts < most_shifts && !pencil_.is_buckling();
    reason = run_lobpcg(pencil_, iteration_, end, preconditioner,
                        watches_shift ? std::optional(shift) : std::nullopt, found_);
  }
  if (reason != StopReason::singular) return reason;
  // The null space is wider than the block. A nearly singular preconditioner would keep bringing in rough
  // copies of other null vectors, whose Ritz values tie with the block's.
  constexpr double share_of_spectrum = 1e-2;
  const PanelMap<T> mild =
      solvers_.preconditioner(-end * share_of_spectrum * pencil_.typical_ratio(), end, options);
  return mild ? run_lobpcg(pencil_, iteration_, end, mild, std::nullopt, found_)
              : StopReason::preconditioner_failed;
}

template <class T>
StopReason EigenSearch<T>::by_lanczos(Which which) {
  report_.method = EigenMethod::lanczos;
  report_.preconditioner = Preconditioner::none;
  PanelMap<T> solve;
  if (problem_.b) {
    solve = problem_.b_inverse ? pencil_.space().by_columns(problem_.b_inverse)
                               : solvers_.inverse(std::nullopt, options_.solver.value_or(SolverOptions{}));
  }
  const auto apply = [&](const DenseMatrix<T>& x, DenseMatrix<T>& y) {
    if (!solve) return pencil_.multiply_a(x, shared(y));
    const DenseMatrix<T> product = pencil_.space().zeros(x.cols());
    pencil_.multiply_a(x, shared(product));
    solve(product, y);
  };
  return converge_and_search(lanczos({apply}, {which}));
}

/// Where factors were chosen and do not fit, the iterations go on without a limit.
template <class T>
StopReason EigenSearch<T>::by_inverse_if_it_fits(SpectrumEnd end) {
  if (method_ || !pencil_.space().ranks().is_alone()) return by_inverse_at_end(end);
  try {
    return by_inverse_at_end(end);
  } catch (const OutOfMemoryError&) {
    report_.missed.reset();
  }
  return at_end(end, plan(end, false));
}

template <class T>
StopReason EigenSearch<T>::by_inverse_at_end(SpectrumEnd end) {
  const Which side = end > 0 ? Which::above : Which::below;
  if (options_.solver || !pencil_.has_entries()) {
    // No pivot tells whether the shift is beyond the spectrum, so a short iteration looks first.
    double shift = 0;
    if (!pencil_.is_buckling()) estimate_end(end);
    find_shift_beyond(end, [&](double trial) {
      shift = trial;
      return true;
    });
    return by_solves(solvers_.inverse(shift, options_.solver.value_or(SolverOptions{})), shift,
                     {side, shift});
  }
  std::optional<ShiftedFactors<T>> factors;
  find_shift_beyond(end, [&](double trial) {
    return factors.emplace(pencil_, trial, end, iteration_.heartbeat()).factor();
  });
  return by_factors(*factors, {side, factors->shift()});
}

/// A shift is often an eigenvalue, as 0 is of a free body. So it is moved by a little more than rounding, to
/// the side on which that eigenvalue counts as wanted.
template <class T>
StopReason EigenSearch<T>::by_inverse_at(const Ranking& ranking) {
  if (problem_.shifted_inverse)
    return by_solves(pencil_.space().by_columns(problem_.shifted_inverse), ranking.shift, ranking);
  if (options_.solver || !pencil_.has_entries()) {
    return by_solves(solvers_.inverse(ranking.shift, options_.solver.value_or(SolverOptions{})),
                     ranking.shift, ranking);
  }
  // If nothing lies left of zero, a shift there separates the wanted values better than one farther out.
  if (may_want_smallest(ranking)) {
    ShiftedFactors<T> factors(pencil_, -least_distance(pencil_, 0), 1, iteration_.heartbeat());
    if (factors.factor()) return by_factors(factors, {Which::above, factors.shift()});
  }
  constexpr int most_moves = 3;
  double move = (ranking.which == Which::below ? 1 : -1) * least_distance(pencil_, ranking.shift);
  for (int moves = 0; moves < most_moves; ++moves, move *= 32) {
    ShiftedFactors<T> factors(pencil_, ranking.shift + move, std::nullopt, iteration_.heartbeat());
    if (!factors.factor()) continue;
    return ranking.which == Which::nearest ? by_factors(factors, ranking)
                                           : on_one_side(factors, ranking.which);
  }
  throw SearchEnded(StopReason::singular,
                    "A − σB is singular at every shift tried, so A and B share a null vector");
}

/// An eigenvalue just behind the shift dominates the inverse, and its rounding may swamp the wanted ones. The
/// shift then moves halfway to the first of them, if the inertia shows that it passes none.
template <class T>
StopReason EigenSearch<T>::on_one_side(ShiftedFactors<T>& factors, Which side) {
  const StopReason reason = by_factors(factors, {side, factors.shift()});
  if (reason != StopReason::stagnated || found_.pairs.empty() || !factors.eigenvalues_below()) return reason;
  const double halfway = (factors.shift() + found_.pairs.front().value) / 2;
  if (!std::isfinite(halfway)) return reason;
  factors.release();
  ShiftedFactors<T> nearer(pencil_, halfway, std::nullopt, iteration_.heartbeat());
  if (!nearer.factor() || nearer.eigenvalues_below() != factors.eigenvalues_below()) return reason;
  return by_factors(nearer, {side, halfway});
}

/// If the inertia shows that eigenvalues were missed, or cannot tell, further runs look for them.
template <class T>
StopReason EigenSearch<T>::by_factors(ShiftedFactors<T>& factors, const Ranking& ranking) {
  report_.method = EigenMethod::shift_invert;
  report_.preconditioner = factors.kind();
  const auto solve = [&](const DenseMatrix<T>& b, DenseMatrix<T>& x) { factors.solve(b, x); };
  Lanczos<T> method = lanczos(inverted(solve, factors.shift()), ranking);
  const auto count = [&] {
    return report_.missed = count_missed(pencil_, factors, ranking, found_.pairs, iteration_.heartbeat());
  };
  if (const StopReason reason = method.converge(); reason != StopReason::converged || count() == 0)
    return reason;
  const bool has_counted = std::exchange(report_.missed, std::nullopt).has_value();
  if (const StopReason reason = method.search_for_missed(); reason != StopReason::converged) return reason;
  return has_counted && count() > 0 ? StopReason::stagnated : StopReason::converged;
}

template <class T>
StopReason EigenSearch<T>::by_solves(PanelMap<T> solve, double shift, const Ranking& ranking) {
  report_.method = EigenMethod::shift_invert;
  report_.preconditioner = problem_.shifted_inverse ? Preconditioner::shell
                           : options_.solver
                               ? named_preconditioner(*options_.solver).value_or(Preconditioner::none)
                               : Preconditioner::none;
  return converge_and_search(lanczos(inverted(std::move(solve), shift), ranking));
}

template <class T>
void EigenSearch<T>::estimate_end(SpectrumEnd end) {
  constexpr Index steps = 30;
  if (!found_.pairs.empty()) return;
  const std::optional<Index> allowed = iteration_.steps_allowed();
  iteration_.allow(steps);
  const StopReason reason = by_plain_lobpcg(end);
  iteration_.allow(allowed);
  if (reason == StopReason::interrupted || found_.pairs.empty()) throw SearchEnded(reason, "");
}

/// Tries shifts ever farther out. If A looks definite they start next to zero. Otherwise, or once a Ritz
/// value has passed zero, they start from the first Ritz value, less its error.
template <class T>
void EigenSearch<T>::find_shift_beyond(SpectrumEnd end, const std::function<bool(double)>& succeeds_at) {
  if (pencil_.is_buckling()) {
    if (!succeeds_at(0)) pencil_.refute_metric();
    return;
  }
  constexpr int trials_near_zero = 3;
  constexpr int trials_from_estimate = 12;
  const bool has_passed_zero =
      !found_.pairs.empty() && end * found_.pairs.front().value < -least_distance(pencil_, 0);
  if (pencil_.looks_definite_at(end) && !has_passed_zero) {
    double distance = least_distance(pencil_, 0);
    for (int trial = 0; trial < trials_near_zero; ++trial, distance *= 32) {
      if (succeeds_at(-end * distance)) return;
    }
  }
  estimate_end(end);
  const RitzPair& first = found_.pairs.front();
  const RitzPair& last = found_.pairs[std::min(std::ssize(found_.pairs), options_.count) - 1];
  const double spread = std::isfinite(last.error) ? std::abs(last.value - first.value) : 0;
  double distance = std::max({first.error, spread / 10, least_distance(pencil_, first.value)});
  for (int trial = 0; trial < trials_from_estimate && std::isfinite(distance); ++trial, distance *= 8) {
    if (succeeds_at(first.value - end * distance)) return;
  }
  throw SearchEnded(
      StopReason::indefinite_matrix,
      "no shift makes A − σB definite, as with Lagrange multipliers; ask for the pairs nearest a shift");
}

template <class T>
LanczosOperator<T> EigenSearch<T>::inverted(PanelMap<T> solve, double shift) const {
  const auto apply = [this, solve = std::move(solve)](const DenseMatrix<T>& x, DenseMatrix<T>& y) {
    if (pencil_.b() == nullptr) return solve(x, y);
    const DenseMatrix<T> product = pencil_.space().zeros(x.cols());
    pencil_.multiply_b(x, shared(product));
    solve(product, y);
  };
  return {apply, shift};
}

template <class T>
Lanczos<T> EigenSearch<T>::lanczos(LanczosOperator<T> op, const Ranking& ranking) {
  return {pencil_,
          iteration_,
          std::move(op),
          ranking,
          options_.basis_size.value_or(default_basis_size(options_.count)),
          found_};
}

/// A run from a random vector cannot miss the most wanted pair.
template <class T>
StopReason EigenSearch<T>::converge_and_search(Lanczos<T> method) const {
  const bool may_miss = options_.count > 1 || found_.vectors.cols() > 0;
  const StopReason reason = method.converge();
  return reason == StopReason::converged && may_miss ? method.search_for_missed() : reason;
}

#define RV_INSTANTIATE(T) template class EigenSearch<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
