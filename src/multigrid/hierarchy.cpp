#include "multigrid/hierarchy.hpp"

#include <fmt/core.h>

#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

template <class L>
bool looks_hermitian(const LevelMatrix<L>& matrix) {
  constexpr double asymmetry_that_matters = 1e-5;
  return is_hermitian<L>(matrix.product(), nullptr, asymmetry_that_matters);
}

}  // namespace

template <class V, class L>
Resolution Hierarchy<V, L>::build(const Csr<V>& matrix, NearNullSpace<L> near_null_space) {
  Buffer<V> coarse_values;
  for (Csr<V> exact = matrix;;) {
    Level& level =
        levels_.emplace_back(backend(), exact.rows, levels_.empty() ? scaling_ : LevelScaling<L>{});
    level.block = near_null_space.block;
    round_values(level, exact);
    if (levels_.size() == 1) choose_defaults(level);
    if (exact.rows <= options_.coarsest_rows) level.inverse.emplace(backend(), exact.rows);
    const Resolution resolution = set_solver(level, exact, near_null_space.scales.data());
    if (resolution != Resolution::enough) return resolution;

    auto coarse = level.inverse ? std::nullopt : coarsen(level, near_null_space);
    level.scales = std::move(near_null_space.scales);
    if (!coarse) break;
    near_null_space = std::move(*coarse);
    coarse_values = level.transfer->coarse_values(exact, level.scaling);
    if (options_.reuse != Reuse::refresh) level.transfer->save_memory();
    exact = {level.transfer->coarse_pattern(), coarse_values.data()};
  }
  if (!levels_.front().rounded) round_values(levels_.front(), matrix);
  return Resolution::enough;
}

template <class V, class L>
bool Hierarchy<V, L>::refresh(const Csr<V>& matrix) {
  Buffer<V> coarse_values;
  Csr<V> exact = matrix;
  for (Level& level : levels_) {
    round_values(level, exact);
    if (&level == &levels_.front() && is_hermitian_ && !looks_hermitian(level.matrix())) return false;
    if (set_solver(level, exact, level.scales.data()) != Resolution::enough) return false;
    if (!level.transfer) break;
    coarse_values = level.transfer->coarse_values(exact, level.scaling);
    exact = {level.transfer->coarse_pattern(), coarse_values.data()};
  }
  return true;
}

template <class V, class L>
void Hierarchy<V, L>::round_values(Level& level, const Csr<V>& exact) const {
  const Timed timed(backend(), "gamg round and pack values");
  if (!level.rounded) level.rounded.emplace(backend(), exact);
  const LevelScaling<L>& scaling = level.scaling;
  for_each_row(
      backend(), exact,
      Rescale<V, L, L>{exact, scaling.unit, scaling.left(), scaling.right(), level.rounded->values.data()});
  level.rounded->matrix.values_changed();
}

template <class V, class L>
void Hierarchy<V, L>::choose_defaults(const Level& finest) {
  is_hermitian_ = looks_hermitian(finest.matrix());
  // Upwinding leaves few couplings near the largest, and so small aggregates.
  options_.threshold = options_.threshold.value_or(is_hermitian_ ? 0.2 : 0.1);
  options_.smoother = options_.smoother.value_or(is_hermitian_ ? Smoother::chebyshev : Smoother::l1_jacobi);
  // A level costs a GPU six launches, in which time it could multiply by a much larger inverse.
  options_.coarsest_rows = options_.coarsest_rows.value_or(backend().device() == Device::gpu ? 500 : 150);
  step_lengths_ = step_lengths(*options_.smoother, options_.smoothing_steps);
}

template <class V, class L>
Resolution Hierarchy<V, L>::set_solver(Level& level, const Csr<V>& exact, const RealOf<L>* scales) const {
  const Resolution resolution = level.weights.set(level.matrix(), scales, is_hermitian_ && !level.inverse);
  if (level.inverse) {
    const Buffer<V> scaled(backend(), exact.entries);
    const LevelScaling<L>& scaling = level.scaling;
    for_each_row(backend(), exact,
                 Rescale<V, V, L>{exact, scaling.unit, scaling.left(), scaling.right(), scaled.data()});
    level.inverse->set_values({exact, scaled.data()}, least_row_norm<V, L> / 8);
  }
  return resolution == Resolution::faint && !gives_up_if_faint_ ? Resolution::enough : resolution;
}

/// Returns the next level's near-null space; or nothing if that level would not be worth its cost.
template <class V, class L>
auto Hierarchy<V, L>::coarsen(Level& level, const NearNullSpace<L>& near_null_space) const
    -> std::optional<NearNullSpace<L>> {
  const Csr<L> a = level.matrix().csr();
  const double threshold = options_.threshold.value_or(0);
  std::optional<Couplings> couplings(std::in_place, context_, a, near_null_space.scales.data(), level.block);
  const bool is_aggressive = std::ssize(levels_) <= options_.aggressive_levels.value_or(std::ssize(levels_));
  const Aggregates aggregates = aggregate(*couplings, threshold, is_aggressive ? 2 : 1);
  const Index coarse_rows = aggregates.count * near_null_space.coarse_block();
  if (coarse_rows == 0 || 5 * coarse_rows > 4 * a.rows) return std::nullopt;
  auto [tentative, coarse] = fit_near_null_space(backend(), aggregates, near_null_space);

  const auto smoother_for = [&](const Csr<L>& matrix) {
    const double omega = is_hermitian_ ? 1.5 : 1.2;  // More is unstable in a strong wind.
    return prolongator_smoother(matrix, *couplings, near_null_space, level.weights.data(), omega,
                                std::min(threshold, 0.1));
  };
  TransferSmoothers<L> smoothers;
  if (options_.prolongator_smoothing > 0) smoothers.of_prolongator = smoother_for(a);
  // Pᴴ would lean downwind, and so give the coarse matrix central differences, which the smoother amplifies.
  std::optional<NearAdjoint<L>> flipped;
  if (smoothers.of_prolongator && !is_hermitian_) flipped.emplace(backend(), a);
  // What follows is the peak of the memory, and needs only a's pattern. build() rounds the values again.
  if (levels_.size() == 1) level.rounded.reset();
  if (flipped) {
    couplings.emplace(context_, flipped->view(), near_null_space.scales.data(), level.block);
    smoothers.of_restrictor = smoother_for(flipped->view());
    flipped.reset();
  }
  couplings.reset();
  // In a graph with few short cycles, smoothing makes the coarse matrix nearly dense.
  constexpr Index entries_that_cost_nothing = 100'000;
  const Index most_entries = 2 * a.entries * ceil_div(coarse.block, level.block) + entries_that_cost_nothing;
  level.transfer.emplace(context_, a, std::move(tentative), std::move(smoothers), most_entries);
  return std::move(coarse);
}

template <class V, class L>
void Hierarchy<V, L>::reserve(int columns) {
  if (columns <= columns_) return;
  columns_ = 0;
  for (Level& level : levels_) level.vectors = Buffer<L>(backend(), 3 * columns * stride_of(level));
  columns_ = columns;
}

template <class V, class L>
Columns<L> Hierarchy<V, L>::vector(const Level& level, int which, int columns) const {
  const Index stride = stride_of(level);
  return {level.vectors.data() + which * columns_ * stride, stride, columns};
}

template <class V, class L>
Update<L> Hierarchy<V, L>::start_of(const Level& level, int columns) const {
  return {.t = vector(level, 0, columns),
          .omega = static_cast<RealOf<L>>(step_lengths_.front()),
          .weights = level.weights.data(),
          .smoothed = vector(level, 1, columns)};
}

template <class V, class L>
Columns<const L> Hierarchy<V, L>::cycle_from(std::size_t depth, int columns, StopFlags stopped) const {
  const Level& level = levels_[depth];
  const Columns<const L> b = vector(level, 0, columns);
  Columns<L> x = vector(level, 1, columns);
  Columns<L> spare = vector(level, 2, columns);
  if (level.inverse) {
    level.inverse->apply(b, x, stopped);
    return x;
  }
  const auto smooth = [&](double omega) {
    level.matrix().apply(x, {b, -1, {}, x, static_cast<RealOf<L>>(omega), level.weights.data(), spare},
                         stopped);
    std::swap(x, spare);
  };

  std::for_each(step_lengths_.begin() + 1, step_lengths_.end(), smooth);
  if (level.transfer) {
    level.matrix().apply(x, {.b = b, .sign = -1, .t = spare}, stopped);
    level.transfer->restrictor().apply(spare, start_of(levels_[depth + 1], columns), stopped);
    level.transfer->prolongator().apply(cycle_from(depth + 1, columns, stopped), {.b = x, .t = spare},
                                        stopped);
    std::swap(x, spare);
  }
  std::for_each(step_lengths_.rbegin(), step_lengths_.rend(), smooth);
  return x;
}

template <class V, class L>
int Hierarchy<V, L>::launches() const {
  int count = 0;
  for (const Level& level : levels_) {
    count += level.inverse ? 1 : 2 * static_cast<int>(step_lengths_.size()) * level.matrix().launches();
    if (level.transfer)
      count += level.transfer->restrictor().launches() + level.transfer->prolongator().launches();
  }
  return count;
}

template <class V, class L>
std::string Hierarchy<V, L>::describe() const {
  std::string text = fmt::format("{:>5} {:>11} {:>12} {:>7} {:>5}  {}\n", "level", "rows", "entries", "a row",
                                 "block", "treatment");
  double rows = 0;
  double entries = 0;
  for (int depth = 0; const Level& level : levels_) {
    const Csr<L>& a = level.matrix().csr();
    const std::string smoother = fmt::format(
        "{} × {}, bound {:.2f}", step_lengths_.size(),
        options_.smoother == Smoother::chebyshev ? "Chebyshev" : "l1-Jacobi", level.weights.bound());
    const char* remark = !level.transfer                 ? "; does not coarsen"
                         : level.transfer->is_smoothed() ? ""
                                                         : "; prolongator not smoothed";
    text += fmt::format("{:>5} {:>11} {:>12} {:>7.1f} {:>5}  {}\n", depth++, a.rows, a.entries,
                        static_cast<double>(a.entries) / static_cast<double>(a.rows), level.block,
                        level.inverse ? "dense inverse" : smoother + remark);
    rows += static_cast<double>(a.rows);
    entries += static_cast<double>(a.entries);
  }
  const Pattern& finest = levels_.front().matrix().csr();
  return text + fmt::format("grid complexity {:.2f}, operator complexity {:.2f}\n",
                            rows / static_cast<double>(finest.rows),
                            entries / static_cast<double>(std::max<Index>(finest.entries, 1)));
}

#define RV_INSTANTIATE(V, L) template class Hierarchy<V, L>;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
