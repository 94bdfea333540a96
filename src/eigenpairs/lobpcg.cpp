// LOBPCG (Knyazev, SIAM J. Sci. Comput. 23, 2001), in the form of Duersch, Shao, Yang and Gu (SIAM J. Sci.
// Comput. 40, 2018). The basis is [X P W]: the Ritz vectors, the last steps, and the preconditioned
// residuals. P is made orthonormal to X among the coefficients, which costs no pass over the vectors. W is
// orthonormalised only where the Gram matrix calls for it. Converged columns stay in X, but get no P and no
// W.

#include "eigenpairs/lobpcg.hpp"

#include <algorithm>

#include "eigenpairs/basis.hpp"

namespace resolvent::detail {

namespace {

template <class T>
class Lobpcg {
 public:
  /// One that `seeks_missed` goes on until its first guard vector has settled behind the wanted pairs.
  Lobpcg(Pencil<T>& pencil, EigenIteration& iteration, SpectrumEnd end, const PanelMap<T>& preconditioner,
         bool seeks_missed)
      : pencil_(pencil),
        iteration_(iteration),
        end_(end),
        preconditioner_(preconditioner),
        seeks_missed_(seeks_missed),
        block_(std::min(lobpcg_block_size(iteration.count), pencil.dimension())),
        basis_(pencil, 3 * block_) {}

  /// False if no vector has a positive square in the metric.
  bool start(const DenseMatrix<T>& guess) {
    Index filled = std::min(guess.cols(), block_);
    basis_.vectors({0, filled}).copy_from(columns_of(guess, 0, filled));
    filled = basis_.orthonormalise({0, filled});
    const Vector<T> sizes = pencil_.sizes_at(end_);
    constexpr int most_draws = 4;
    for (int draw = 0; draw < most_draws && filled < block_; ++draw) {
      pencil_.randomise(basis_.vectors({filled, block_ - filled}), sizes);
      filled += basis_.orthonormalise({filled, block_ - filled});
    }
    block_ = filled;
    if (block_ == 0) return false;
    basis_.apply_others({0, block_});
    rayleigh_ritz(block_, Coefficients<T>::identity(block_), {});
    return true;
  }

  StopReason run(std::optional<double> shift) {
    while (true) {
      pairs_ = basis_.measure(block_);
      // The images follow by recurrence, so a success is tested again with new ones.
      if (age_of_images_ > 0 && (is_done() || age_of_images_ >= most_age_of_images)) {
        basis_.apply_all({0, block_ + steps_kept_});
        age_of_images_ = 0;
        continue;
      }
      iteration_.show(pairs_);
      if (shift && end_ * (*shift - pairs_[0].value) > pairs_[0].goal(0))
        return StopReason::indefinite_preconditioner;
      if (is_done()) return block_ >= iteration_.count ? StopReason::converged : StopReason::breakdown;
      if (shift && pairs_.front().is_zero() && pairs_.back().is_zero()) return StopReason::singular;
      if (has_stalled()) return ending_of_stall();
      if (const auto refusal = iteration_.refusal_of_step()) return *refusal;
      if (!step()) return ending_of_stall();
    }
  }

  RitzPairs<T> result() const { return {basis_.vectors({0, block_}).duplicate(), pairs_}; }

 private:
  static constexpr Index most_age_of_images = 25;

  std::span<const RitzPair> wanted() const {
    return std::span(pairs_).first(std::min(block_, iteration_.count));
  }

  bool all_meet(double roundings) const {
    return std::ranges::all_of(
        wanted(), [&](const RitzPair& pair) { return pair.meets(iteration_.tolerance, roundings); });
  }

  bool has_guard() const { return seeks_missed_ && block_ > iteration_.count; }

  /// A more wanted eigenvector can have at most the share error / gap in the guard vector, though the steps
  /// have favoured it over all others.
  bool has_guard_settled() const {
    constexpr Index least_steps = 3;
    constexpr double negligible_share = 1e-2;
    constexpr double tolerance_in_cluster = 1e-4;
    if (!has_guard()) return true;
    const RitzPair& guard = pairs_[iteration_.count];
    if (!std::isfinite(guard.error) || guard.meets(iteration_.tolerance)) return true;
    const double last = wanted().back().value;
    // In buckling the gap that counts is that of 1 / λ.
    const double gap = std::abs((guard.value - last) * (pencil_.is_buckling() ? guard.value / last : 1));
    return steps_ >= least_steps && (guard.error <= negligible_share * gap ||
                                     guard.meets(tolerance_in_cluster, RitzPair::roundings_accepted));
  }

  bool is_done(double roundings = RitzPair::roundings_aimed_at) const {
    return all_meet(roundings) && has_guard_settled();
  }

  /// Whether the residuals have long ceased to fall. At first they may rise while the Ritz values fall.
  bool has_stalled() {
    double digits_left = 0;
    double sum = 0;
    double rounding = 0;
    for (const RitzPair& pair : std::span(pairs_).first(wanted().size() + (has_guard() ? 1 : 0))) {
      if (!std::isfinite(pair.error)) continue;
      digits_left += std::log10(std::max(pair.error / pair.goal(iteration_.tolerance), 1.0));
      // In buckling it is −1 / λ that falls, while λ may pass through infinity.
      sum += pencil_.is_buckling() ? -1 / pair.value : end_ * pair.value;
      rounding += pencil_.is_buckling() ? pair.rounding / pair.value / pair.value : pair.rounding;
    }
    if (digits_left < least_digits_left_ - 0.02 ||
        sum < least_sum_ - RitzPair::roundings_accepted * rounding) {
      least_digits_left_ = std::min(least_digits_left_, digits_left);
      least_sum_ = std::min(least_sum_, sum);
      last_gain_ = steps_;
    }
    const bool is_near_rounding = is_done(RitzPair::roundings_accepted);
    return steps_ - last_gain_ > (is_near_rounding ? 8 + steps_ / 16 : 50 + steps_ / 4);
  }

  StopReason ending_of_stall() const {
    const bool has_all = block_ >= iteration_.count && is_done(RitzPair::roundings_accepted);
    return has_all ? StopReason::converged : StopReason::stagnated;
  }

  /// False if the residuals bring no new direction.
  bool step() {
    std::vector<Index> active;
    for (Index j = 0; j < block_; ++j) {
      // Half the goal keeps a column from going in and out.
      if (pairs_[j].error <= pairs_[j].goal(iteration_.tolerance) / 2 || !std::isfinite(pairs_[j].error))
        continue;
      if (j != std::ssize(active)) basis_.scratch({std::ssize(active), 1}).copy_from(basis_.scratch({j, 1}));
      active.push_back(j);
    }
    if (active.empty()) return false;
    ColumnRange w{block_ + steps_kept_, std::ssize(active)};
    DenseMatrix<T> directions = basis_.vectors(w);
    // Single precision has too little range for a small residual in a stiff matrix's units.
    constexpr bool is_single = sizeof(Real<T>) < sizeof(double);
    if (is_single) pencil_.space().normalise(basis_.scratch({0, w.count}));
    preconditioner_(basis_.scratch({0, w.count}), directions);
    if (is_single) pencil_.space().normalise(basis_.vectors(w));
    basis_.project(w);
    basis_.apply_metric(w);

    std::optional<Coefficients<T>> orthonormalising = safe_orthonormalising(w);
    if (!orthonormalising) {
      w.count = basis_.orthonormalise(w);
      orthonormalising = safe_orthonormalising(w);
    }
    if (w.count == 0 || !orthonormalising) return false;
    basis_.apply_others(w);
    rayleigh_ritz(w.first + w.count, *orthonormalising, active);
    ++steps_;
    return true;
  }

  /// Empty if W leans on X and P, so that the errors in their images would grow, or if it is ill-conditioned.
  std::optional<Coefficients<T>> safe_orthonormalising(ColumnRange w) const {
    constexpr double growth_limit = sizeof(Real<T>) < sizeof(double) ? 4 : 100;
    constexpr double most_overlap = 1e-3;
    const Coefficients<T> gram = basis_.gram_matrix(w.first + w.count);
    for (Index j = w.first; j < gram.cols; ++j) {
      for (Index i = 0; i < w.first; ++i) {
        if (std::norm(gram(i, j)) > most_overlap * most_overlap * std::real(gram(j, j))) return std::nullopt;
      }
    }
    return gram.inverse_cholesky(growth_limit);
  }

  /// With Z the eigenvectors of the projected problem, and Z⊥ those that are not taken, P = S Z⊥ Q. Here Q is
  /// an orthonormal basis of the rows of Z⊥ that belong to the active columns of the old X.
  void rayleigh_ritz(Index size, const Coefficients<T>& orthonormalising, const std::vector<Index>& active) {
    const Coefficients<T> projected = basis_.objective(size, end_).in_basis(orthonormalising);
    const Coefficients<T> z =
        (is_graded(projected) ? graded_eigensystem(projected) : eigensystem(projected)).vectors;
    const Coefficients<T> rest = z.part(0, block_, size, size - block_);
    Coefficients<T> steps(rest.cols, 0);
    for (const Index j : active) steps.append(rest.part(j, 0, 1, rest.cols).adjoint());
    Coefficients<T> chosen = z.part(0, 0, size, block_);
    chosen.append(rest.times(steps.orthonormal_columns()));
    basis_.transform(orthonormalising.times(chosen));
    steps_kept_ = chosen.cols - block_;
    ++age_of_images_;
  }

  /// Whether rounding in the largest entry would keep a wanted pair from its goal.
  bool is_graded(const Coefficients<T>& projected) const {
    double largest = 0;
    for (Index j = 0; j < projected.rows; ++j) largest = std::max(largest, std::abs(projected(j, j)));
    for (Index j = 0; j < std::min(std::ssize(pairs_), iteration_.count); ++j) {
      const RitzPair& pair = pairs_[j];
      // Each has the square 1 in the metric, so this is the goal in the units of the projected problem.
      const double goal = pair.goal(iteration_.tolerance) * std::abs(pair.with_b) /
                          (pencil_.is_buckling() ? std::abs(pair.value) : 1);
      if (epsilon<double> * largest > goal) return true;
    }
    return false;
  }

  Pencil<T>& pencil_;
  EigenIteration& iteration_;
  SpectrumEnd end_;
  const PanelMap<T>& preconditioner_;
  bool seeks_missed_;
  Index block_;
  RitzBasis<T> basis_;
  Index steps_kept_ = 0;  // The columns of P.
  std::vector<RitzPair> pairs_;
  Index steps_ = 0;
  Index age_of_images_ = 0;
  Index last_gain_ = 0;
  double least_digits_left_ = std::numeric_limits<double>::infinity();
  double least_sum_ = std::numeric_limits<double>::infinity();
};

/// Whether each of the first pairs is where it was, as far as the errors can tell.
bool are_same_values(std::span<const RitzPair> before, std::span<const RitzPair> after) {
  return after.size() >= before.size() &&
         std::ranges::equal(before, after.first(before.size()), [](const RitzPair& a, const RitzPair& b) {
           return std::abs(a.value - b.value) <= a.error + a.goal(0, RitzPair::roundings_accepted);
         });
}

}  // namespace

template <class T>
StopReason run_lobpcg(Pencil<T>& pencil, EigenIteration& iteration, SpectrumEnd end,
                      const PanelMap<T>& preconditioner, std::optional<double> shift, RitzPairs<T>& found) {
  const auto run_from = [&](Index columns, bool seeks_missed) {
    Lobpcg<T> method(pencil, iteration, end, preconditioner, seeks_missed);
    if (!method.start(columns_of(found.vectors, 0, columns))) return StopReason::breakdown;
    const StopReason reason = method.run(shift);
    found = method.result();
    return reason;
  };
  StopReason reason = run_from(found.vectors.cols(), false);
  if (!iteration.has_guess) return reason;
  // A guess may lie in an invariant subspace that lacks a wanted pair, as the symmetric modes do. So the
  // guard vectors start again from random ones, until a run finds nothing new.
  for (Index runs = 0; reason == StopReason::converged; ++runs) {
    if (runs > iteration.count) return StopReason::stagnated;
    RitzPairs<T> before{shared(found.vectors), found.pairs};
    reason = run_from(iteration.count, true);
    if (!are_same_values(std::span(before.pairs).first(iteration.count), found.pairs)) continue;
    found = std::move(before);
    // A guard vector that has long ceased to fall has settled too.
    return reason == StopReason::stagnated ? StopReason::converged : reason;
  }
  return reason;
}

#define RV_INSTANTIATE(T)                                                                      \
  template StopReason run_lobpcg(Pencil<T>&, EigenIteration&, SpectrumEnd, const PanelMap<T>&, \
                                 std::optional<double>, RitzPairs<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
