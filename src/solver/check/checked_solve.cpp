#include "solver/check/checked_solve.hpp"

#include <utility>

#include "core/buffer.hpp"
#include "core/launch.hpp"
#include "operator/weighted_operators.hpp"
#include "solver/check/error_check.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

/// Twice, as b may lie mostly in that space. If only rounding is left, it lay wholly there.
template <class V>
Columns<const V> CheckedSolve<V>::project(Columns<const V> b) const {
  const Columns<V> projected{projected_rhs, rows(), b.count};
  for (int column = 0; column < b.count; ++column) {
    V* own = projected[column];
    const double norm = meter.copy(b[column], own).norms.plain;
    beyond_range->remove_from({own}, {});
    beyond_range->remove_from({own}, {});
    if (std::isfinite(norm) && meter.copy(own, own).norms.plain <= 4 * epsilon<V> * norm)
      backend().zero(own, {rows() * Index{sizeof(V)}});
  }
  return projected;
}

/// `judge(residual)` tells the verdict. The column's right-hand side in the method holds r.
template <class V>
template <class Judge>
void CheckedSolve<V>::present(int column, const V* b, const V* x, TrueResidual residual, Verdict& verdict,
                              Judge judge) const {
  V* r = method.right_hand_sides()[column];
  if (verdict.needs_backward_error(residual)) conditioning.add_backward_error(meter, b, x, r, residual);
  if (verdict.needs_largest_term(residual)) residual.largest_term = conditioning.largest_term(meter, x);
  judge(residual);
  if (residual.backward && residual.backward->unresolved && !verdict.reason() && !verdict.awaits_estimate())
    conditioning.drop_resolved_rows(meter, r);
}

template <class V>
void CheckedSolve<V>::measure(int column, const V* b, const V* x, Verdict& verdict) const {
  present(column, b, x, meter({b}, {x}, {method.right_hand_sides()[column]}).front(), verdict,
          [&](const TrueResidual& residual) { verdict.take(residual); });
}

template <class V>
Verdict CheckedSolve<V>::begin(int column, const V* b, V* x) const {
  V* r = method.right_hand_sides()[column];
  const TrueResidual of_zero = meter.copy(b, r);
  Verdict verdict(rules, of_zero.norms);
  bool from_zero = !use_initial_guess || of_zero.norms.plain == 0;
  if (!from_zero && null_space != nullptr) null_space->remove_from({x}, {});
  // Factors gain nothing from a guess that is far worse than none, and its rounding would stay in x.
  if (!from_zero && rules.has_complete_factors && meter.matrix.is_square) {
    const ResidualNorms norms = meter({b}, {x}, {r}).front().norms;
    from_zero = std::isfinite(norms.plain) && norms.weighted > 100 * of_zero.norms.weighted;
    if (from_zero) meter.copy(b, r);
  }
  if (from_zero) backend().zero(x, {unknowns() * Index{sizeof(V)}});
  // Even x = 0 is a success only once the matrix has been used: it may hold a NaN.
  if (from_zero && !verdict.meets_tolerances(of_zero)) {
    verdict.take(meter.finish(r, of_zero));
  } else {
    measure(column, b, x, verdict);
  }
  return verdict;
}

/// Scales the method's right-hand side, r or M⁻¹r, to norm 1, and returns what it was divided by.
template <class V>
double CheckedSolve<V>::normalise_residual(int column, double norm) const {
  V* r = method.right_hand_sides()[column];
  if (meter.adjoint == nullptr) generate(backend(), rows(), r, Normalised<V>{r, norm});
  const auto renormalise = [&](const V* from) {
    const double length = meter.copy(from, r).norms.plain;
    if (length != 0) generate(backend(), rows(), r, Normalised<V>{r, length});
    norm *= length;
  };
  if (beyond_range != nullptr) {  // Rounding leaves a part there, which no iteration could remove.
    beyond_range->remove_from({r}, {});
    renormalise(r);
  }
  if (left_preconditioner != nullptr) {
    V* preconditioned = method.solutions()[column];
    left_preconditioner->apply({r}, {preconditioned}, {});
    renormalise(preconditioned);
  }
  return norm;
}

/// Gives the column's right-hand side a size of 1 in the norm that the method will steer by, and returns what
/// it was divided by.
template <class V>
double CheckedSolve<V>::prepare_run(int column, const Verdict& verdict) const {
  const auto [plain, weighted] = verdict.residual().open_part();
  const auto store = [&](NormShares shares) {
    if (steering.shares != nullptr) generate(backend(), 1, steering.shares + column, StoreShares{shares});
  };
  if (!steering.weights ||
      (steering.shares != nullptr &&
       verdict.plain_norm_steers(conditioning.equilibration().root_mean_square_weight()))) {
    store({});
    return normalise_residual(column, plain);
  }

  V* r = method.right_hand_sides()[column];
  if (beyond_range != nullptr) beyond_range->remove_from({r}, {});
  const double around_one = std::ldexp(weighted, steering.weights->offset);
  if (steering.shares == nullptr) {
    weigh_rows<V>(backend(), {rows(), *steering.weights, false, 1 / around_one, {r}, {r}, {}});
    return around_one;
  }
  // Between the two norms, neither the large rows nor the small ones leave the range of the scalar type.
  const double scale = std::sqrt(plain) * std::sqrt(around_one);
  const NormShares distances = verdict.distances();
  generate(backend(), rows(), r, Normalised<V>{r, scale});
  store({distances.plain * (scale / plain), distances.weighted * (scale / around_one)});
  return scale;
}

/// Those that x would have if the method's run ended now.
template <class V>
std::vector<TrueResidual> CheckedSolve<V>::preview_residuals(Columns<const V> b, Columns<const V> x,
                                                             std::span<const double> scales) const {
  const int width = method.solutions().count;
  const Buffer<V> memory(backend(), (unknowns() + rows()) * width);
  const Columns<V> candidates{memory.data(), unknowns(), width};
  method.preview(candidates);
  for (int column = 0; column < b.count; ++column) {
    generate(backend(), unknowns(), candidates[column],
             Corrected<V>{x[column], candidates[column], scales[column]});
  }
  return meter(b, Columns<V>{candidates.data, unknowns(), b.count}, {candidates[width], rows(), b.count});
}

/// What x would be if the method's run ended now.
template <class V>
void CheckedSolve<V>::preview_iterate(int column, const V* x, double scale, V* target) const {
  const int width = method.solutions().count;
  const Buffer<V> memory(backend(), unknowns() * width);
  const Columns<V> corrections{memory.data(), unknowns(), width};
  method.preview(corrections);
  generate(backend(), unknowns(), target, Corrected<V>{x, corrections[column], scale});
  if (null_space != nullptr) null_space->remove_from({target}, {});
}

/// For a range of columns. x takes the correction only if the result has a finite residual.
template <class V>
void CheckedSolve<V>::correct(int first, int last, Columns<const V> b, Columns<V> x,
                              std::span<const double> scales, std::span<Verdict> verdicts) const {
  const auto range_of = [&]<class Value>(Columns<Value> all) {
    return Columns<Value>{all[first], all.stride, last - first};
  };
  const Columns<V> candidates = method.solutions();
  for (int column = first; column < last; ++column) {
    generate(backend(), unknowns(), candidates[column],
             Corrected<V>{x[column], candidates[column], scales[column]});
  }
  if (null_space != nullptr) null_space->remove_from(range_of(candidates), {});
  const auto residuals = meter(range_of(b), range_of(candidates), range_of(method.right_hand_sides()));
  for (int column = first; column < last; ++column) {
    if (std::isfinite(residuals[column - first].norms.plain))
      backend().copy(x[column], candidates[column], {unknowns() * Index{sizeof(V)}}, Direction::on_device);
    Verdict& verdict = verdicts[column];
    present(column, b[column], x[column], residuals[column - first], verdict,
            [&](const TrueResidual& residual) {
              verdict.review(method.outcome(column), scales[column], residual);
            });
  }
}

template <class V>
std::vector<Verdict> CheckedSolve<V>::operator()(Columns<const V> b, Columns<V> x) const {
  return iterate(beyond_range != nullptr ? project(b) : b, x);
}

template <class V>
std::vector<Verdict> CheckedSolve<V>::iterate(Columns<const V> b, Columns<V> x) const {
  std::vector<Verdict> verdicts;
  verdicts.reserve(b.count);
  for (int column = 0; column < b.count; ++column) verdicts.push_back(begin(column, b[column], x[column]));

  std::vector<double> scales(b.count);
  std::vector<Index> shown(b.count, -1);
  bool goes_on = true;
  bool is_running = false;
  const bool recomputes = watchers.monitor && watchers.residuals == Residuals::recomputed;
  const auto show = [&](Iterate iterate, double true_residual) {
    if (iterate.iteration <= std::exchange(shown[iterate.column], iterate.iteration)) return;
    if (recomputes) iterate.true_relative_residual = true_residual;
    const auto write_iterate = [&, column = static_cast<int>(iterate.column)](void* target) {
      if (is_running) return preview_iterate(column, x[column], scales[column], static_cast<V*>(target));
      backend().copy(target, x[column], {unknowns() * Index{sizeof(V)}}, Direction::on_device);
    };
    if (watchers.monitor) watchers.call_monitor(iterate, write_iterate);
    if (watchers.heartbeat && goes_on) goes_on = meter.ranks().all(watchers.heartbeat(iterate));
  };
  const auto look = [&] {
    const auto residuals = recomputes ? preview_residuals(b, x, scales) : std::vector<TrueResidual>(b.count);
    for (int column = 0; column < b.count; ++column) {
      const Verdict& start = verdicts[column];
      if (start.reason()) continue;
      const Progress now = method.outcome(column);
      show({column, start.iterations() + now.iterations, start.relative_residual() * now.residual},
           start.relative_residual() * (residuals[column].norms.plain / start.residual().norms.plain));
    }
    return goes_on;
  };
  const Observer observer =
      watchers.monitor || watchers.heartbeat ? Observer{look, bool{watchers.monitor}} : Observer{};

  std::vector<Goal> goals(method.solutions().count);
  ErrorCheck<V> error_check(*this, b, x, verdicts);
  while (true) {
    if (goes_on) goes_on = error_check.estimate();
    for (int column = 0; column < b.count; ++column) {
      const double residual = verdicts[column].relative_residual();
      show({column, verdicts[column].iterations(), residual}, residual);
      if (!goes_on && !verdicts[column].reason()) verdicts[column].conclude(StopReason::interrupted);
      goals[column] = verdicts[column].next_goal();
      if (!verdicts[column].reason()) scales[column] = prepare_run(column, verdicts[column]);
    }
    if (std::ranges::all_of(verdicts, [](const Verdict& verdict) { return verdict.reason().has_value(); }))
      break;
    is_running = true;
    method.run(goals, observer);
    is_running = false;
    for (int first = 0, last = 0; first < b.count; first = ++last) {  // Neighbours share their product.
      while (last < b.count && !verdicts[last].reason()) ++last;
      if (last > first) correct(first, last, b, x, scales, verdicts);
    }
  }
  error_check.finish();
  backend().wait();
  return verdicts;
}

#define RV_INSTANTIATE(V) template struct CheckedSolve<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
