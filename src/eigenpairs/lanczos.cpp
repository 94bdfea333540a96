#include "eigenpairs/lanczos.hpp"

#include <algorithm>
#include <numeric>

#include "eigenpairs/basis.hpp"

namespace resolvent::detail {

namespace {

/// Fewer steps may not have brought out an eigenvalue at all.
constexpr Index least_lanczos_steps = 8;

}  // namespace

template <class T>
Lanczos<T>::Lanczos(Pencil<T>& pencil, EigenIteration& iteration, LanczosOperator<T> op, Ranking ranking,
                    Index basis_size, RitzPairs<T>& found)
    : pencil_(pencil),
      iteration_(iteration),
      op_(std::move(op)),
      ranking_(ranking),
      basis_size_(std::min(std::max(basis_size, iteration.count + 2), pencil.dimension())),
      found_(found),
      tolerance_(iteration.tolerance),
      is_accepted_(found.vectors.cols(), false),
      vectors_(pencil.space().zeros(iteration.count + basis_size_ + 1)),
      work_(pencil.space().zeros(2)) {}

template <class T>
Index Lanczos<T>::accepted_count() const {
  return std::count(is_accepted_.begin(), is_accepted_.end(), true);
}

template <class T>
StopReason Lanczos<T>::converge() {
  constexpr int most_fruitless_runs = 4;
  for (int fruitless = 0; accepted_count() < iteration_.count;) {
    const Index before = accepted_count();
    if (const StopReason reason = run(); reason != StopReason::converged) return reason;
    if (accepted_count() > before) continue;
    if (++fruitless == most_fruitless_runs) return StopReason::stagnated;
    // The errors of locked pairs bound the accuracy of the rest, which may need more. So all are found again.
    if (std::exchange(tolerance_, 0) > 0) is_accepted_.assign(is_accepted_.size(), false);
  }
  return StopReason::converged;
}

template <class T>
StopReason Lanczos<T>::search_for_missed() {
  // Each run that finds more puts at least one pair in its final place.
  for (Index runs = 0; runs <= iteration_.count; ++runs) {
    if (const StopReason reason = run(); reason != StopReason::converged || !has_found_more_) return reason;
    if (const StopReason reason = converge(); reason != StopReason::converged) return reason;
  }
  return StopReason::stagnated;
}

/// `converged` means only that the run came to its own end.
template <class T>
StopReason Lanczos<T>::run() {
  // An inverse separates the wanted eigenvalues well, unless fewer exist than were asked for.
  constexpr int most_restarts_with_inverse = 100;
  has_found_more_ = false;
  if (!begin_run()) return StopReason::converged;
  for (int restarts = 0;;) {
    std::optional<StopReason> refusal = iteration_.refusal_of_step();
    if (restarts > most_restarts_with_inverse && op_.shift) refusal = StopReason::stagnated;
    if (refusal) {
      const Projection last = project();
      if (last.wanted > 0) harvest(last, last.wanted, false);
      return *refusal;
    }
    extend();
    const bool is_full = size_ == basis_size_ || is_exhausted_;
    // A solve costs far more than a test.
    const bool tests_early = op_.shift && size_ >= least_lanczos_steps && size_ % (1 + basis_size_ / 48) == 0;
    if (!is_full && !tests_early) continue;

    const Projection projection = project();
    show(projection);
    if (projection.wanted == 0 && shows_nothing_new(projection)) return StopReason::converged;
    const Index dominant = dominant_count(projection);
    const bool has_enough = std::ssize(locked_) + size_ >= iteration_.count || is_exhausted_;
    const auto ripe = std::span(projection.values)
                          .first(dominant > 0 ? dominant
                                 : has_enough ? projection.wanted
                                              : 0);
    if (!ripe.empty() &&
        std::ranges::all_of(ripe, [&](const auto& ritz) { return has_converged(projection, ritz); })) {
      if (harvest(projection, std::ssize(ripe), true)) return StopReason::converged;
      if (std::ranges::all_of(ripe, [&](const auto& ritz) { return is_at_rounding(projection, ritz); })) {
        for (std::size_t j = 0; j < is_accepted_.size(); ++j)
          is_accepted_[j] = found_.pairs[j].meets(iteration_.tolerance, RitzPair::roundings_accepted);
        return StopReason::converged;
      }
      strictness_ /= 32;
    }
    if (is_full) {
      restart(projection);
      ++restarts;
    }
  }
}

/// False if no direction is left.
template <class T>
bool Lanczos<T>::begin_run() {
  locked_.clear();
  Coefficients<T> unfinished(found_.vectors.cols(), 1);
  for (Index j = 0; j < found_.vectors.cols(); ++j) {
    unfinished(j, 0) = is_accepted_[j] ? 0 : 1;
    if (!is_accepted_[j]) continue;
    vectors_.column(std::ssize(locked_)).copy_from(found_.vectors.column(j));
    locked_.push_back(found_.pairs[j]);
  }
  const Index first = std::ssize(locked_);
  projected_ = {basis_size_ + 1, basis_size_ + 1};
  size_ = kept_ = 0;
  is_exhausted_ = false;
  strictness_ = 0.25;
  if (first == pencil_.dimension()) return false;
  if (first == found_.vectors.cols()) return draw_vector(first);
  pencil_.space().combine(found_.vectors, unfinished, columns_of(vectors_, first, 1));
  return orthonormalise(first, first, nullptr) > 0 || draw_vector(first);
}

template <class T>
bool Lanczos<T>::draw_vector(Index column) {
  pencil_.randomise(columns_of(vectors_, column, 1), pencil_.sizes_of_metric());
  return orthonormalise(column, column, nullptr) > 0;
}

template <class T>
DenseMatrix<T> Lanczos<T>::in_metric(const DenseMatrix<T>& x) {
  const Metric metric = pencil_.metric();
  if (metric == Metric::identity) return shared(x);
  DenseMatrix<T> image = columns_of(work_, 0, 1);
  metric == Metric::b ? pencil_.multiply_b(x, shared(image)) : pencil_.multiply_a(x, shared(image));
  if (metric == Metric::sum) {
    pencil_.multiply_b(x, columns_of(work_, 1, 1));
    image.axpy(static_cast<Real<T>>(pencil_.typical_ratio()), columns_of(work_, 1, 1));
  }
  return image;
}

/// Classical Gram-Schmidt: first against the neighbours that the recurrence names, and then against all,
/// again while that takes away half of the square (Daniel, Gragg, Kaufman and Stewart, Math. Comp. 30, 1976).
/// Each pass finds the column's own square with its other products. Returns the length that was left, or 0 if
/// that was only rounding. `diagonal` gets the coefficient of the column before.
template <class T>
double Lanczos<T>::orthonormalise(Index column, Index first_neighbour, double* diagonal) {
  constexpr int most_passes = 5;
  const PanelSpace<T>& space = pencil_.space();
  DenseMatrix<T> w = columns_of(vectors_, column, 1);
  const double scale = space.normalise(shared(w)).front();
  double initial_square = 0;
  for (int pass = 0; pass < most_passes; ++pass) {
    pencil_.confine(shared(w));
    const Index first = pass == 0 ? first_neighbour : 0;
    const Index others = column - first;
    const Coefficients<T> products =
        space.inner_products(columns_of(vectors_, first, others + 1), in_metric(w));
    const double square = std::real(products(others, 0));
    if (square < 0) examine_negative_square(pencil_, w);
    if (pass == 0) initial_square = square;
    if (square <= 0) return 0;
    const Coefficients<T> overlaps = products.part(0, 0, others, 1);
    space.combine(columns_of(vectors_, first, others), overlaps, shared(w), -1, 1);
    if (diagonal != nullptr) *diagonal += scale * std::real(overlaps(others - 1, 0));
    double left = square;
    for (const auto& overlap : overlaps.values) left -= std::norm(overlap);
    if (pass == 0 || left < square / 2) continue;
    if (left < 16 * epsilon<T> * epsilon<T> * initial_square) return 0;
    w.scale(static_cast<Real<T>>(1 / std::sqrt(left)));
    return scale * std::sqrt(left);
  }
  return 0;
}

/// One step. After a breakdown the basis spans an invariant subspace, and goes on with a random vector.
template <class T>
void Lanczos<T>::extend() {
  const Index first = std::ssize(locked_);
  const Index next = first + size_ + 1;
  DenseMatrix<T> w = columns_of(vectors_, next, 1);
  op_.apply(columns_of(vectors_, next - 1, 1), w);
  beta_ = orthonormalise(next, size_ == kept_ ? first : next - 2, &projected_(size_, size_));
  is_exhausted_ = next == pencil_.dimension() || (beta_ == 0 && !draw_vector(next));
  if (is_exhausted_) beta_ = 0;
  projected_(size_, size_ + 1) = projected_(size_ + 1, size_) = beta_;
  ++size_;
}

template <class T>
auto Lanczos<T>::project() const -> Projection {
  Eigensystem<double> system = eigensystem(projected_.part(0, 0, size_, size_));
  Projection projection{.values = {}, .vectors = std::move(system.vectors)};
  for (Index j = 0; j < size_; ++j) {
    const double coupling = size_ > kept_ ? beta_ * projection.vectors(size_ - 1, j) : projected_(size_, j);
    projection.values.push_back({system.values[j], std::abs(coupling), j});
  }
  std::ranges::stable_sort(projection.values, {},
                           [&](const RitzValue& ritz) { return ranking_(op_.eigenvalue(ritz.theta)); });
  // To displace a locked pair, a value must be more wanted by more than the errors of both.
  for (Index& j = projection.wanted; j < std::min(size_, iteration_.count); ++j) {
    const Index place = iteration_.count - 1 - j;
    if (place >= std::ssize(locked_)) continue;
    const RitzPair& rival = locked_[place];
    const double value = op_.eigenvalue(projection.values[j].theta);
    const double margin = 2 * rival.error + rival.goal(0, 2 * RitzPair::roundings_aimed_at);
    const double worst = std::max(ranking_(value - margin), ranking_(value + margin));
    if (!(worst < ranking_(rival.value)) || std::abs(value - rival.value) <= margin) break;
  }
  return projection;
}

template <class T>
void Lanczos<T>::show(const Projection& projection) {
  std::vector<RitzPair> pairs = locked_;
  for (const RitzValue& ritz : std::span(projection.values).first(projection.wanted)) {
    pairs.push_back({.value = op_.eigenvalue(ritz.theta),
                     .error = op_.shift ? ritz.residual / ritz.theta / ritz.theta : ritz.residual});
  }
  std::ranges::stable_sort(pairs, {}, [&](const RitzPair& pair) { return ranking_(pair.value); });
  iteration_.show(pairs);
}

template <class T>
bool Lanczos<T>::is_at_rounding(const Projection& projection, const RitzValue& ritz) const {
  double largest = 0;
  for (const RitzValue& other : projection.values) largest = std::max(largest, std::abs(other.theta));
  return ritz.residual <= epsilon<T> / 4 * largest;
}

/// By the recurrence. With an inverse, one more solve turns the residual ρ into one of ρ / θ² for the pencil.
template <class T>
bool Lanczos<T>::has_converged(const Projection& projection, const RitzValue& ritz) const {
  const double size = std::abs(op_.eigenvalue(ritz.theta));
  double goal = tolerance_ * size + epsilon<T> * (pencil_.typical_ratio() + size);
  if (op_.shift) goal = std::min(goal * std::abs(ritz.theta), 1e-3) * std::abs(ritz.theta);
  return ritz.residual <= strictness_ * goal || is_at_rounding(projection, ritz);
}

/// A more wanted eigenvector can have at most the share ρ / gap in the first Ritz vector, though the run has
/// favoured it over all others. Neither end of the operator's spectrum may be within reach of the wanted
/// part.
template <class T>
bool Lanczos<T>::shows_nothing_new(const Projection& projection) const {
  constexpr double negligible_share = 1e-3;
  const double last = locked_.back().value;
  const auto is_settled = [&](const RitzValue& ritz, double reach) {
    const auto is_wanted = [&](double theta) { return ranking_(op_.eigenvalue(theta)) < ranking_(last); };
    return has_converged(projection, ritz) ||
           (!is_wanted(ritz.theta - reach) && !is_wanted(ritz.theta + reach));
  };
  const RitzValue& first = projection.values.front();
  const auto [lowest, highest] = std::ranges::minmax(projection.values, {}, &RitzValue::theta);
  const bool is_first_settled = has_converged(projection, first) ||
                                first.residual <= negligible_share * std::abs(first.theta - op_.theta(last));
  return is_first_settled && is_settled(lowest, lowest.residual) && is_settled(highest, highest.residual);
}

/// The first Ritz values, if they are so large that their rounding would swamp the other wanted ones: the
/// rigid modes near a shift, or the modes of penalty rows. They are locked first, and the others found in a
/// new run.
template <class T>
Index Lanczos<T>::dominant_count(const Projection& projection) const {
  constexpr double dominant_ratio = sizeof(Real<T>) < sizeof(double) ? 1e2 : 1e4;
  const double least = op_.shift ? 0 : pencil_.typical_ratio();
  for (Index j = 1; j < projection.wanted; ++j) {
    const double next = std::max(std::abs(projection.values[j].theta), least);
    if (std::abs(projection.values[j - 1].theta) > dominant_ratio * next) return j;
  }
  return 0;
}

template <class T>
Coefficients<T> Lanczos<T>::leading_vectors(const Projection& projection, Index count) const {
  Coefficients<T> vectors(size_, count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < size_; ++i) vectors(i, j) = projection.vectors(i, projection.values[j].column);
  }
  return vectors;
}

/// Keeps the wanted Ritz vectors and nearly half of the others. The projected matrix becomes an arrow.
template <class T>
void Lanczos<T>::restart(const Projection& projection) {
  const Index first = std::ssize(locked_);
  const Index wanted = std::max<Index>(projection.wanted, 1);
  const Index kept = std::min(wanted + 2 * (size_ - wanted) / 5, size_ - 1);
  const DenseMatrix<T> ritz_vectors = pencil_.space().zeros(kept);
  pencil_.space().combine(columns_of(vectors_, first, size_), leading_vectors(projection, kept),
                          shared(ritz_vectors));
  columns_of(vectors_, first, kept).copy_from(ritz_vectors);
  vectors_.column(first + kept).copy_from(vectors_.column(first + size_));
  projected_ = {basis_size_ + 1, basis_size_ + 1};
  for (Index j = 0; j < kept; ++j) {
    projected_(j, j) = projection.values[j].theta;
    projected_(j, kept) = projected_(kept, j) =
        beta_ * projection.vectors(size_ - 1, projection.values[j].column);
  }
  size_ = kept_ = kept;
}

/// Joins the first Ritz vectors to the locked ones by Rayleigh-Ritz on the pencil itself, and keeps the most
/// wanted. Returns whether all of those have converged. An inverse first purifies them: it damps the stiff
/// components, which the metric hardly sees but A magnifies (Ericsson and Ruhe, Math. Comp. 35, 1980).
template <class T>
bool Lanczos<T>::harvest(const Projection& projection, Index count, bool purifies) {
  const PanelSpace<T>& space = pencil_.space();
  const Index first = std::ssize(locked_);
  RitzBasis<T> basis(pencil_, first + count);
  basis.vectors({0, first}).copy_from(columns_of(vectors_, 0, first));
  basis.apply_all({0, first});
  DenseMatrix<T> fresh = basis.vectors({first, count});
  space.combine(columns_of(vectors_, first, size_), leading_vectors(projection, count), shared(fresh));
  if (purifies && op_.shift) {
    basis.scratch({0, count}).copy_from(fresh);
    op_.apply(basis.scratch({0, count}), fresh);
  }
  const Index size = first + basis.orthonormalise({first, count});
  basis.apply_others({first, size - first});
  basis.transform(graded_eigensystem(basis.objective(size, 1)).vectors);
  basis.apply_all({0, size});

  const std::vector<RitzPair> pairs = basis.measure(size);
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index j) { return ranking_(pairs[j].value); });
  order.resize(std::min(size, iteration_.count));
  found_ = {space.zeros(std::ssize(order))};
  is_accepted_.clear();
  for (const Index j : order) {
    found_.vectors.column(std::ssize(found_.pairs)).copy_from(basis.vectors({j, 1}).column(0));
    found_.pairs.push_back(pairs[j]);
    is_accepted_.push_back(pairs[j].meets(tolerance_));
  }
  has_found_more_ = true;
  return accepted_count() == std::ssize(order);
}

#define RV_INSTANTIATE(T) template class Lanczos<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
