#include "multigrid/hierarchy.hpp"

#include <fmt/core.h>

#include <utility>

#include "multigrid/coarsening/smoothed_aggregation.hpp"
#include "multigrid/units.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

template <class L>
bool looks_hermitian(const LevelMatrix<L>& matrix) {
  constexpr double asymmetry_that_matters = 1e-5;
  return is_symmetric<L>(matrix, nullptr, asymmetry_that_matters);
}

template <class L>
void correct_units(const LevelMatrix<L>& matrix, bool is_hermitian, const MatrixFeatures& features,
                   const NearNullSpace<L>& space) {
  RealOf<L>* scales = space.scales.data();
  if (is_hermitian && features.has_uneven_fields) balance_fields(matrix.halo(), space.block, scales);
  if (is_hermitian && features.has_negative_sums)
    relax_scales(matrix.csr(), matrix.halo(), space.block, scales);
  if (features.has_dense_rows) shrink_multipliers(matrix.csr(), matrix.halo(), scales);
  if (features.has_wide_range && space.block > 1) shrink_penalties(matrix.csr(), matrix.halo(), space);
}

}  // namespace

template <class V, class L>
Resolution Hierarchy<V, L>::build(const Csr<V>& matrix, const HaloPlan& plan,
                                  NearNullSpace<L> near_null_space, const MatrixFeatures& features) {
  Buffer<V> coarse_values;
  for (Csr<V> exact = matrix;;) {
    Level& level = levels_.empty()
                       ? levels_.emplace_back(plan, scaling_)
                       : levels_.emplace_back(levels_.back().transfer->coarse_plan(), LevelScaling<L>{});
    level.block = near_null_space.block;
    level.entries = plan.ranks().total(exact.entries);
    round_values(level, exact, levels_.size() == 1);
    if (levels_.size() == 1) choose_defaults(level, features);
    if (levels_.size() == 1) correct_units(level.matrix(), is_hermitian_, features, near_null_space);
    level.column_scales = extended<RealOf<L>>(level.plan, near_null_space.scales.data());
    const auto fewer = on_fewer_ranks(level.layout(), *options_.least_rows_per_rank, *options_.coarsest_rows);
    level.is_gathered = fewer.has_value();
    const bool is_coarsest = !fewer && level.layout().rows() <= options_.coarsest_rows;
    level.is_handed_over = is_coarsest && hands_over_;
    if (is_coarsest && !hands_over_) level.inverse.emplace(backend(), exact.rows);
    const Resolution resolution = set_solver(level, exact);
    if (resolution != Resolution::enough) return resolution;

    auto coarse = is_coarsest ? std::nullopt
                  : fewer     ? gather(level, near_null_space, *fewer)
                              : coarsen(level, near_null_space);
    if (!coarse && hands_over_) hand_over(level, exact, near_null_space);
    level.scales = std::move(near_null_space.scales);
    if (!coarse) break;
    near_null_space = std::move(*coarse);
    coarse_values = level.transfer->coarse_values(exact, level.scaling);
    if (options_.reuse != Reuse::refresh) level.transfer->save_memory();
    exact = {level.transfer->coarse_pattern(), coarse_values.data()};
  }
  levels_.front().rounded.reset();
  round_values(levels_.front(), matrix);
  return Resolution::enough;
}

template <class V, class L>
bool Hierarchy<V, L>::refresh(const Csr<V>& matrix) {
  Buffer<V> coarse_values;
  Csr<V> exact = matrix;
  for (Level& level : levels_) {
    round_values(level, exact);
    if (&level == &levels_.front() && is_hermitian_ && !looks_hermitian(level.matrix())) return false;
    if (set_solver(level, exact) != Resolution::enough) return false;
    if (!level.transfer) break;
    coarse_values = level.transfer->coarse_values(exact, level.scaling);
    exact = {level.transfer->coarse_pattern(), coarse_values.data()};
  }
  return true;
}

template <class V, class L>
void Hierarchy<V, L>::round_values(Level& level, const Csr<V>& exact, bool is_brief) const {
  const Timed timed(backend(), "gamg round and pack values");
  if (!level.rounded) level.rounded.emplace(level.plan, exact, level.block, is_brief);
  const LevelScaling<L>& scaling = level.scaling;
  for_each_row(
      backend(), exact,
      Rescale<V, L, L>{exact, scaling.unit, scaling.left(), scaling.right(), level.rounded->values.data()});
  level.rounded->matrix.values_changed();
}

template <class V, class L>
void Hierarchy<V, L>::choose_defaults(const Level& finest, const MatrixFeatures& features) {
  is_hermitian_ = looks_hermitian(finest.matrix());
  // A far stiffer inclusion moves almost freely, and a pin would hide that motion from the coarsest level.
  pins_null_vectors_ = is_hermitian_ && !features.has_wide_range;
  coarsening_ = make_smoothed_aggregation<L>(options_, is_hermitian_, features);
  options_.smoother = options_.smoother.value_or(is_hermitian_ ? Smoother::chebyshev : Smoother::l1_jacobi);
  // A level costs a GPU six launches, in which time it could multiply by a much larger inverse.
  const bool on_gpu = backend().device() == Device::gpu;
  options_.coarsest_rows = options_.coarsest_rows.value_or(on_gpu ? 500 : 150);
  // With fewer rows, a product is over before its halo has arrived.
  options_.least_rows_per_rank = options_.least_rows_per_rank.value_or(on_gpu ? 10'000 : 500);
  step_lengths_ = step_lengths(*options_.smoother, options_.smoothing_steps);
}

template <class V, class L>
Resolution Hierarchy<V, L>::set_solver(Level& level, const Csr<V>& exact) const {
  const Resolution resolution =
      level.weights.set(level.matrix(), level.column_scales.data, is_hermitian_ && level.is_smoothed());
  if (level.inverse || level.is_handed_over) {
    Buffer<V> scaled(backend(), exact.entries);
    const LevelScaling<L>& scaling = level.scaling;
    for_each_row(backend(), exact,
                 Rescale<V, V, L>{exact, scaling.unit, scaling.left(), scaling.right(), scaled.data()});
    if (level.inverse)
      level.inverse->set_values({exact, scaled.data()}, least_row_norm<V, L> / 8,
                                pins_null_vectors_ && level.block > 1);
    if (level.is_handed_over) level.handed_values = std::move(scaled);
  }
  return resolution == Resolution::faint && !gives_up_if_faint_ ? Resolution::enough : resolution;
}

/// A level at which coarsening stalls has been set up to be smoothed.
template <class V, class L>
void Hierarchy<V, L>::hand_over(Level& level, const Csr<V>& exact, const NearNullSpace<L>& near_null_space) {
  if (!std::exchange(level.is_handed_over, true)) set_solver(level, exact);
  if constexpr (std::is_same_v<V, L>) {
    handed_vectors_ = vectors_of(backend(), near_null_space);
    handed_count_ = near_null_space.coarse_block();
  }
}

/// Returns the next level's near-null space; or nothing if that level would not be worth its cost. build()
/// rounds the finest level's values again.
template <class V, class L>
auto Hierarchy<V, L>::coarsen(Level& level, const NearNullSpace<L>& near_null_space) const
    -> std::optional<NearNullSpace<L>> {
  const Csr<L> a = level.matrix().csr();
  const Index depth = std::ranges::count(levels_, false, &Level::is_gathered) - 1;
  const auto release_values = [&] {
    if (levels_.size() == 1) level.rounded.reset();
  };
  auto coarse = coarsening_->coarsen({a, level.plan, near_null_space, level.column_scales.data,
                                      level.weights.data(), depth, release_values});
  if (!coarse) return std::nullopt;
  level.transfer.emplace(
      TransferSides{a, level.plan, coarse->layout, coarse->near_null_space.block, level.block},
      std::move(coarse->tentative), std::move(coarse->smoothers), coarse->most_entries);
  return std::move(coarse->near_null_space);
}

/// A rank that takes rows has them as R's ghosts, after its own.
template <class V, class L>
NearNullSpace<L> Hierarchy<V, L>::gather(Level& level, const NearNullSpace<L>& near_null_space,
                                         const RowLayout& fewer) const {
  const Timed timed(backend(), "gamg gather");
  const auto& [block, scales, vectors, given] = near_null_space;
  const HaloPlan& plan =
      level.transfer.emplace(TransferSides{level.matrix().csr(), level.plan, fewer, block, block})
          .restrictor()
          .halo();
  const Index rows = fewer.local_rows();
  const auto move = [&]<class Value>(const Value* from, Value* to) {
    backend().copy(to, extended(plan, from).data, {rows * Index{sizeof(Value)}}, Direction::on_device);
  };
  NearNullSpace<L> moved{block, {backend(), rows}, {backend(), rows * given}, given};
  move(scales.data(), moved.scales.data());
  for (int j = 0; j < given; ++j) move(vectors.data() + j * scales.size(), moved.vectors.data() + j * rows);
  return moved;
}

template <class V, class L>
std::string Hierarchy<V, L>::describe() const {
  std::string text = fmt::format("{:>5} {:>11} {:>12} {:>7} {:>5}  {}\n", "level", "rows", "entries", "a row",
                                 "block", "treatment");
  double rows = 0;
  double entries = 0;
  for (int depth = 0; const Level& level : levels_) {
    if (level.is_gathered) {
      text += fmt::format("gathered from {} ranks onto {}\n", ranks_with_rows(level.layout()),
                          ranks_with_rows(level.transfer->coarse_plan().ghosts().layout));
      continue;
    }
    const Pattern a{.rows = level.layout().rows(), .entries = level.entries};
    const std::string smoother = fmt::format(
        "{} × {}, bound {:.2f}", step_lengths_.size(),
        options_.smoother == Smoother::chebyshev ? "Chebyshev" : "l1-Jacobi", level.weights.bound());
    const char* remark = !level.transfer                 ? "; does not coarsen"
                         : level.transfer->is_smoothed() ? ""
                                                         : "; prolongator not smoothed";
    text += fmt::format("{:>5} {:>11} {:>12} {:>7.1f} {:>5}  {}\n", depth++, a.rows, a.entries,
                        static_cast<double>(a.entries) / static_cast<double>(a.rows), level.block,
                        level.inverse          ? "dense inverse"
                        : level.is_handed_over ? "coarse solver"
                                               : smoother + remark);
    rows += static_cast<double>(a.rows);
    entries += static_cast<double>(a.entries);
  }
  const Level& finest = levels_.front();
  return text + fmt::format("grid complexity {:.2f}, operator complexity {:.2f}\n",
                            rows / static_cast<double>(finest.layout().rows()),
                            entries / static_cast<double>(std::max<Index>(finest.entries, 1)));
}

#define RV_INSTANTIATE(V, L)                                                                   \
  template Resolution Hierarchy<V, L>::build(const Csr<V>&, const HaloPlan&, NearNullSpace<L>, \
                                             const MatrixFeatures&);                           \
  template bool Hierarchy<V, L>::refresh(const Csr<V>&);                                       \
  template std::string Hierarchy<V, L>::describe() const;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
