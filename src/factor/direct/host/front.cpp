#include "factor/direct/host/front.hpp"

#include <array>
#include <utility>

#include "factor/direct/front_shapes.hpp"
#include "factor/direct/pivot_refusals.hpp"

namespace resolvent::detail::host {

template <class S>
FrontEliminator<S>::FrontEliminator(Symmetry symmetry, double sign, PivotBounds bounds, Threads threads,
                                    NumericProgress& progress, PanelWorkspace<S>& workspace,
                                    PanelStore<S>& store)
    : symmetry_(symmetry),
      sign_(sign),
      bounds_(bounds),
      threads_(threads),
      progress_(progress),
      store_(store),
      workspace_(workspace) {}

/// target −= trapezoid × (the row of the other)ᵀ, from one row on.
template <class S>
void FrontEliminator<S>::subtract_panel(S* target, const S* trapezoid, const S* other, LocalIndex row,
                                        LocalIndex from) const {
  std::array<S, panel_width + 1> factors;  // NOLINT(*-member-init): only those that are set are read.
  for (int j = 0; j < pivots_; ++j) factors[j] = mirrored(other[row + Index{front_.size} * j], symmetry_);
  kernels_.subtract_product(target + from, trapezoid + from, front_.size, factors.data(), front_.size - from,
                            pivots_);
}

template <class S>
void FrontEliminator<S>::load_symmetric_column(LocalIndex column, S* target) const {
  for (LocalIndex i = pivots_; i < column; ++i) target[i] = mirrored(front_(column, i), symmetry_);
  std::copy_n(&front_(column, column), front_.size - column, target + column);
  subtract_panel(target, lower(0), work(0), column, pivots_);
  if (is_hermitian(symmetry_)) target[column] = real(target[column]);
}

template <class S>
double FrontEliminator<S>::largest_but(S* column, LocalIndex skipped, LocalIndex also_skipped) const {
  const S first = std::exchange(column[skipped], S{});
  const S second = std::exchange(column[also_skipped], S{});
  const double largest = kernels_.largest(column + pivots_, front_.size - pivots_);
  column[also_skipped] = second;
  column[skipped] = first;
  return largest;
}

/// The fully summed row with the largest entry, or the skipped one if all others are zero.
template <class S>
LocalIndex FrontEliminator<S>::largest_summed(const S* column, LocalIndex skipped) const {
  LocalIndex best = skipped;
  double largest = 0;
  for (LocalIndex i = pivots_; i < front_.summed; ++i) {
    if (i == skipped || !(magnitude(column[i]) > largest)) continue;
    best = i;
    largest = magnitude(column[i]);
  }
  return best;
}

template <class S>
void FrontEliminator<S>::exchange_rows(S* trapezoid, int columns, LocalIndex one, LocalIndex other) const {
  for (S* column = trapezoid; columns-- > 0; column += front_.size) std::swap(column[one], column[other]);
}

/// A symmetric exchange. The pivot's own column is in W by now, so only the one that it displaces is copied.
template <class S>
void FrontEliminator<S>::move_to_pivot(LocalIndex pivot, LocalIndex from) {
  if (from == pivot) return;
  front_(from, from) = front_(pivot, pivot);
  for (LocalIndex i = pivot + 1; i < from; ++i) front_(from, i) = mirrored(front_(i, pivot), symmetry_);
  std::copy_n(&front_(from + 1, pivot), front_.size - from - 1, &front_(from + 1, from));
  exchange_rows(lower(0), pivots_, pivot, from);
  exchange_rows(work(0), pivots_ + 2, pivot, from);
  std::swap(front_.rows[pivot], front_.rows[from]);
}

template <class S>
void FrontEliminator<S>::take_single_pivot(const S* column) {
  if (!is_finite(column[pivots_])) refuse_overflow(name_of(symmetry_), front_.columns[pivots_]);
  const S inverse = S{1} / column[pivots_];
  S* multipliers = lower(pivots_);
  for (Index i = pivots_ + 1, end = front_.size; i < end; ++i) multipliers[i] = column[i] * inverse;
  store_.pivots.push_back({inverse});
}

template <class S>
void FrontEliminator<S>::take_double_pivot() {
  const S* first = work(pivots_);
  const S* second = work(pivots_ + 1);
  const S below = first[pivots_ + 1];
  const auto [top, bottom] =
      InverseOfDouble<S>::of(first[pivots_], below, mirrored(below, symmetry_), second[pivots_ + 1]);
  S* left = lower(pivots_);
  S* right = lower(pivots_ + 1);
  left[pivots_ + 1] = S{};
  for (Index i = pivots_ + 2, end = front_.size; i < end; ++i) {
    left[i] = first[i] * top.diagonal + second[i] * bottom.coupling;
    right[i] = first[i] * top.coupling + second[i] * bottom.diagonal;
  }
  store_.pivots.insert(store_.pivots.end(), {top, bottom});
}

template <class S>
int FrontEliminator<S>::try_definite() {
  load_symmetric_column(pivots_, work(pivots_));
  const RealOf<S> pivot = real(work(pivots_)[pivots_]);
  if (std::isinf(1 / pivot)) refuse_pivot(symmetry_, PivotFailure::zero_pivot, front_.rows[pivots_]);
  if (std::isfinite(pivot) && pivot * sign_ < 0)
    refuse_pivot(symmetry_, PivotFailure::sign_change, front_.rows[pivots_]);
  take_single_pivot(work(pivots_));
  return 1;
}

template <class S>
int FrontEliminator<S>::try_indefinite(LocalIndex candidate) {
  S* first = work(pivots_);
  S* second = work(pivots_ + 1);
  load_symmetric_column(candidate, first);
  const double largest = largest_but(first, candidate, candidate);
  if (largest > bounds_.entry) throw EntriesHaveGrown();
  if (largest == 0 && first[candidate] == S{}) refuse_column(candidate);
  const double growth = growth_of_single(first[candidate], largest);
  const LocalIndex partner = growth <= bounds_.good ? candidate : largest_summed(first, candidate);
  SymmetricPivot choice = growth <= bounds_.most ? SymmetricPivot::candidate : SymmetricPivot::none;
  if (partner != candidate) {
    load_symmetric_column(partner, second);
    const double second_largest = largest_but(second, candidate, partner);
    const double alone =
        growth_of_single(second[partner], std::max(second_largest, magnitude(second[candidate])));
    const double together =
        growth_of_double(first[candidate], first[partner], mirrored(first[partner], symmetry_),
                         second[partner], largest_but(first, candidate, partner), second_largest);
    choice = choose_pivot(bounds_, growth, alone, together);
  }
  if (choice == SymmetricPivot::none) return 0;
  if (choice == SymmetricPivot::both) {
    move_to_pivot(pivots_, candidate);
    move_to_pivot(pivots_ + 1, partner == pivots_ ? candidate : partner);
    take_double_pivot();
    return 2;
  }
  if (choice == SymmetricPivot::partner) {
    std::copy(second + pivots_, second + front_.size, first + pivots_);
    candidate = partner;
  }
  move_to_pivot(pivots_, candidate);
  take_single_pivot(first);
  return 1;
}

/// Crout's order: the pivot's column of L, and then its row of U.
template <class S>
int FrontEliminator<S>::try_unsymmetric(LocalIndex candidate) {
  const LocalIndex pivot = pivots_;
  S* column = lower(pivot);
  std::copy_n(&front_(pivot, candidate), front_.size - pivot, column + pivot);
  subtract_panel(column, lower(0), work(0), candidate, pivot);
  const double largest = kernels_.largest(column + pivot, front_.size - pivot);
  if (largest > bounds_.entry) throw EntriesHaveGrown();
  if (largest == 0 && column[candidate] == S{}) refuse_column(candidate);
  LocalIndex row = candidate;
  if (!(growth_of_single(column[row], largest) <= bounds_.good)) {
    const LocalIndex other = largest_summed(column, candidate);
    if (magnitude(column[other]) > magnitude(column[row])) row = other;
    if (!(growth_of_single(column[row], largest) <= bounds_.most)) return 0;
  }
  if (candidate != pivot) {
    std::copy_n(&front_(pivot, pivot), front_.size - pivot, &front_(pivot, candidate));
    exchange_rows(work(0), pivot, pivot, candidate);
    std::swap(front_.columns[pivot], front_.columns[candidate]);
  }
  S* upper = work(pivot);
  for (LocalIndex j = pivot + 1; j < front_.size; ++j) upper[j] = front_(row, j);
  if (row != pivot) {
    for (LocalIndex j = pivot + 1; j < front_.size; ++j) front_(row, j) = front_(pivot, j);
    exchange_rows(lower(0), pivot + 1, pivot, row);
    std::swap(front_.rows[pivot], front_.rows[row]);
  }
  subtract_panel(upper, work(0), lower(0), pivot, pivot + 1);
  take_single_pivot(column);
  return 1;
}

template <class S>
void FrontEliminator<S>::update_rest() {
  using Update = RowBlockUpdate<S>;
  constexpr int strip = Update::strip;
  constexpr Index scratch_size = Index{Update::most_rows} * parts_of<S> * parts_of<S> * (panel_width + 1);
  const Front<S> rest = front_.without_first(pivots_);
  const Index strip_size = Index{strip} * parts_of<S> * pivots_;
  RealOf<S>* packed = workspace_.packed_work.room_for(ceil_div(rest.size, strip) * strip_size);
  const RealOf<S> conjugation = is_hermitian(symmetry_) ? -1 : 1;
  for (int k = 0; k < pivots_; ++k) {
    const S* column = work(k) + pivots_;
    RealOf<S>* to = packed + Index{k} * strip * parts_of<S>;
    for (Index first = 0; first < rest.size; first += strip, to += strip_size) {
      for (int i = 0; i < strip; ++i) {
        const S value = first + i < rest.size ? column[first + i] : S{};
        to[i] = real(value);
        if constexpr (is_complex<S>) to[strip + i] = conjugation * imag(value);
      }
    }
  }

  const Threads threads = threads_.only_if(Index{rest.size} * rest.size * pivots_ > 1 << 20);
  RealOf<S>* scratch = workspace_.scratch.room_for(scratch_size * threads.count());
  // Blocks are lower where there would be too few to go round. The last ones of a triangle are the longest.
  constexpr Index tile = Update::most_rows / 8;
  const Index height = threads.count() == 1
                           ? Update::most_rows
                           : std::clamp<Index>(rest.size / (4 * threads.count() * tile), 2, 8) * tile;
  const Index blocks = ceil_div(rest.size, height);
  const auto update_block = [&](Index task, int thread) {
    if (is_large(rest.size)) progress_.watch.check();
    const Index row = (blocks - 1 - task) * height;
    kernels_.update({&rest(row, 0), rest.stride, lower(0) + pivots_ + row, front_.size, packed,
                     std::min(height, rest.size - row), rest.size, pivots_,
                     symmetry_ == Symmetry::none ? rest.size : row, scratch + thread * scratch_size});
  };
  progress_.watch.share(threads, blocks, update_block);
}

template <class S>
void FrontEliminator<S>::store_panel() {
  const bool has_upper = symmetry_ == Symmetry::none;
  const auto first_step = static_cast<LocalIndex>(std::ssize(store_.pivots) - pivots_);
  store_.panels.push_back(
      {store_.values.size(), std::ssize(store_.lower_steps), first_step, front_.size, pivots_});
  store_.values.resize(store_.values.size() + Index{front_.size} * pivots_ * (has_upper ? 2 : 1));
  store_.lower_steps.insert(store_.lower_steps.end(), front_.rows, front_.rows + front_.size);
  if (!has_upper) return;
  store_.upper_steps.insert(store_.upper_steps.end(), front_.columns, front_.columns + front_.size);
  for (int j = 0; j < pivots_; ++j) {
    const S inverse = store_.pivots[first_step + j].diagonal;
    const S* scaled = work(j);
    S* upper = lower(pivots_ + j);
    for (Index i = j + 1, end = front_.size; i < end; ++i) upper[i] = scaled[i] * inverse;
  }
}

/// Reports are batched, since most panels take less time than one.
template <class S>
void FrontEliminator<S>::report_panel() {
  constexpr Index worth_a_report = 1 << 16;
  unreported_ += static_cast<Index>(FrontShape{0, pivots_, front_.size - pivots_}.multiplications());
  if (unreported_ >= worth_a_report) progress_.add(std::exchange(unreported_, 0));
}

/// A column of zeros would stay so, and delaying it would only swell every front up to the root.
template <class S>
void FrontEliminator<S>::refuse_column(LocalIndex column) const {
  refuse_pivot(symmetry_, PivotFailure::zero_column, front_.columns[column]);
}

/// Where all that is left is fully summed, a pivot exists unless the values are zero or not finite.
template <class S>
void FrontEliminator<S>::refuse_rest() const {
  for (LocalIndex j = 0; j < front_.size; ++j) {
    for (LocalIndex i = symmetry_ == Symmetry::none ? 0 : j; i < front_.size; ++i) {
      if (!is_finite(front_(i, j))) refuse_overflow(name_of(symmetry_), front_.columns[j]);
    }
  }
  refuse_column(0);
}

/// The candidates take turns, until each that is left has failed since the last pivot.
template <class S>
Front<S> FrontEliminator<S>::eliminate(Front<S> front) {
  front_ = front;
  for (LocalIndex candidate = 0, failures = 0; failures < front_.summed;) {
    const Index widest = std::min(front_.summed, panel_width + 1);
    lower_ = store_.values.room_for(front_.size * widest * (symmetry_ == Symmetry::none ? 2 : 1));
    workspace_.work.room_for(front_.size * (widest + 1));
    for (pivots_ = 0; pivots_ < panel_width && failures < front_.summed - pivots_; ++candidate) {
      if (is_large(front_.size)) progress_.watch.check();
      if (candidate < pivots_ || candidate >= front_.summed) candidate = pivots_;
      const int found = symmetry_ == Symmetry::definite ? try_definite()
                        : symmetry_ == Symmetry::none   ? try_unsymmetric(candidate)
                                                        : try_indefinite(candidate);
      pivots_ += found;
      failures = found > 0 ? 0 : failures + 1;
    }
    if (pivots_ == 0) break;
    if (pivots_ < front_.size) update_rest();
    store_panel();
    report_panel();
    front_ = front_.without_first(pivots_);
    candidate -= pivots_;
  }
  if (front_.summed > 0 && front_.summed == front_.size) refuse_rest();
  return front_;
}

#define RV_INSTANTIATE(S) template class FrontEliminator<S>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
