// A hierarchy's V-cycle, and its adjoint: the same cycle with Aᴴ for A, Rᴴ for P, and Pᴴ for R. The
// smoother's weights are real, and its steps after the coarse correction reverse those before, so it needs no
// change.

#include "multigrid/hierarchy.hpp"

namespace resolvent::detail {

template <class V, class L>
void Hierarchy<V, L>::reserve_vectors(int columns) {
  columns_ = 0;
  Index prolongated = 0;
  for (Level& level : levels_) {
    const Index restricted = level.transfer ? level.transfer->restrictor().csr().cols : 0;
    level.stride =
        ceil_div(std::max({level.matrix().csr().cols, restricted, prolongated}), warp_size) * warp_size;
    level.vectors = Buffer<L>(backend(), 3 * columns * level.stride);
    level.adjoints.reset();
    if (!level.is_gathered) level.rounded->matrix.reserve(columns);
    if (!level.transfer) break;
    level.transfer->reserve(columns);
    prolongated = level.transfer->prolongator().csr().cols;
  }
  columns_ = columns;
}

/// A Hermitian hierarchy is its own adjoint.
template <class V, class L>
void Hierarchy<V, L>::reserve(int columns, Orientation orientation) {
  if (columns > columns_) reserve_vectors(columns);
  if (orientation == Orientation::plain || is_hermitian_) return;
  for (Level& level : levels_) {
    if (level.inverse) level.inverse->find_adjoint();
    if (level.adjoints) {
      if (level.adjoints->matrix) level.adjoints->matrix->values_changed();
      continue;
    }
    auto made = std::make_unique<Adjoints>();
    if (level.is_smoothed()) made->matrix.emplace(level.matrix(), columns_);
    if (level.transfer) {
      made->prolongator.emplace(level.transfer->restrictor(), columns_);
      made->restrictor.emplace(level.transfer->prolongator(), columns_);
    }
    level.adjoints = std::move(made);
  }
}

template <class V, class L>
Columns<L> Hierarchy<V, L>::vector(const Level& level, int which, int columns) const {
  return {level.vectors.data() + which * columns_ * level.stride, level.stride, columns};
}

template <class V, class L>
Update<L> Hierarchy<V, L>::start_of(const Level& level, int columns) const {
  return {.t = vector(level, 0, columns),
          .omega = static_cast<RealOf<L>>(step_lengths_.front()),
          .weights = level.weights.data(),
          .smoothed = vector(level, 1, columns)};
}

template <class V, class L>
Columns<L> Hierarchy<V, L>::cycle_from(std::size_t depth, const CycleVariant<V>& variant, int columns,
                                       StopFlags stopped) const {
  const Level& level = levels_[depth];
  const Adjoints* adjoints = variant.orientation == Orientation::adjoint ? level.adjoints.get() : nullptr;
  const Columns<L> b = vector(level, 0, columns);
  Columns<L> x = vector(level, 1, columns);
  Columns<L> spare = vector(level, 2, columns);
  if (level.inverse) {
    level.inverse->apply(b, x, stopped, adjoints != nullptr);
    return x;
  }
  if constexpr (std::is_same_v<V, L>) {
    if (level.is_handed_over) {
      if (!variant.coarse_solver) return b;
      variant.coarse_solver->apply(b, x, stopped);
      return x;
    }
  }
  const auto multiply = [&](const Update<L>& update) {
    adjoints != nullptr ? adjoints->matrix->step(x, update, stopped)
                        : level.matrix().step(x, update, stopped);
  };
  const auto correct = [&](Columns<L> residual, const Update<L>& update) {
    const Update<L> start = start_of(levels_[depth + 1], columns);
    adjoints != nullptr ? adjoints->restrictor->step(residual, start, stopped)
                        : level.transfer->restrictor().step(residual, start, stopped);
    const Columns<L> coarse = cycle_from(depth + 1, variant, columns, stopped);
    adjoints != nullptr ? adjoints->prolongator->step(coarse, update, stopped)
                        : level.transfer->prolongator().step(coarse, update, stopped);
  };
  if (level.is_gathered) {
    correct(b, {.t = x});
    return x;
  }
  const auto smooth = [&](double omega) {
    multiply({b, -1, {}, x, static_cast<RealOf<L>>(omega), level.weights.data(), spare});
    std::swap(x, spare);
  };

  std::for_each(step_lengths_.begin() + 1, step_lengths_.end(), smooth);
  if (level.transfer) {
    multiply({.b = b, .sign = -1, .t = spare});
    correct(spare, {.b = x, .t = spare});
    std::swap(x, spare);
  }
  std::for_each(step_lengths_.rbegin(), step_lengths_.rend(), smooth);
  return x;
}

template <class V, class L>
int Hierarchy<V, L>::launches() const {
  int count = 0;
  for (const Level& level : levels_) {
    count += level.inverse || level.is_handed_over
                 ? 1
                 : 2 * static_cast<int>(step_lengths_.size()) * level.matrix().launches();
    if (level.transfer)
      count += level.transfer->restrictor().launches() + level.transfer->prolongator().launches();
  }
  return count;
}

#define RV_INSTANTIATE(V, L)                                                                           \
  template void Hierarchy<V, L>::reserve(int, Orientation);                                            \
  template Update<L> Hierarchy<V, L>::start_of(const Level&, int) const;                               \
  template Columns<L> Hierarchy<V, L>::cycle_from(std::size_t, const CycleVariant<V>&, int, StopFlags) \
      const;                                                                                           \
  template int Hierarchy<V, L>::launches() const;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
