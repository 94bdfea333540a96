#include "multigrid/coarsening/smoothed_aggregation.hpp"

#include "multigrid/units.hpp"

namespace resolvent::detail {

namespace {

template <class L>
class SmoothedAggregation final : public Coarsening<L> {
 public:
  SmoothedAggregation(const MultigridOptions& options, bool is_hermitian, const MatrixFeatures& features)
      : options_(options), is_hermitian_(is_hermitian), features_(features) {}

  std::optional<CoarseSpace<L>> coarsen(const FineLevel<L>& fine) const override {
    const NearNullSpace<L>& space = fine.near_null_space;
    const Buffer<float> marks = features_.has_dense_rows
                                    ? mark_dense_nodes(fine.plan.backend(), fine.matrix, space.block,
                                                       longest_sparse(fine.matrix, fine.depth))
                                    : Buffer<float>();
    if (features_.has_dense_rows) mark_multipliers(fine.plan.backend(), fine.weights, space.block, marks);
    std::optional<Couplings> couplings(
        std::in_place, fine.plan.context().local(), fine.matrix,
        rule_for(fine, fine.column_scales, with_ghosts(fine.plan, marks).data));
    const bool is_aggressive = !options_.aggressive_levels || fine.depth < *options_.aggressive_levels;
    const Aggregates aggregates = aggregate(*couplings, threshold(fine), is_aggressive ? 2 : 1);
    const RowLayout layout =
        RowLayout::from_local_rows(fine.plan.context(), aggregates.count * space.coarse_block());
    if (layout.rows() == 0 || 5 * layout.rows() > 4 * fine.plan.ghosts().layout.rows()) return std::nullopt;
    auto [tentative, coarse] =
        fit_near_null_space(fine.plan.backend(), aggregates, space, couplings->has_dense_blocks());

    // In a graph with few short cycles, smoothing makes the coarse matrix nearly dense.
    constexpr Index entries_that_cost_nothing = 100'000;
    const Index most_entries =
        2 * fine.matrix.entries * ceil_div(coarse.block, space.block) + entries_that_cost_nothing;
    return CoarseSpace<L>{layout, std::move(coarse), std::move(tentative),
                          smoothers_of(fine, couplings, marks), most_entries};
  }

 private:
  /// Signs mean something only where the near-null vector is positive. Central differences of a wind give
  /// positive entries too, but those are not weak.
  bool heeds_signs(const FineLevel<L>& fine) const {
    return features_.has_positive_couplings && is_hermitian_ && fine.near_null_space.block == 1 &&
           fine.near_null_space.given == 0;
  }

  CouplingRule<RealOf<L>> rule_for(const FineLevel<L>& fine, const RealOf<L>* scales,
                                   const float* is_dense) const {
    return {scales, fine.near_null_space.block, heeds_signs(fine), is_dense};
  }

  /// A dense row stands out less on a coarse level, which has fewer and longer rows.
  Index longest_sparse(const Pattern& matrix, Index depth) const {
    return longest_sparse_row(matrix.rows, matrix.entries) / (features_.has_dense_rows && depth > 0 ? 4 : 1);
  }

  Extended<float> with_ghosts(const HaloPlan& plan, const Buffer<float>& marks) const {
    return features_.has_dense_rows ? extended<float>(plan, marks.data()) : Extended<float>{};
  }

  double threshold(const FineLevel<L>& fine) const {
    if (options_.threshold) return *options_.threshold;
    // The corners of a stretched bilinear cell have just over a quarter of the largest coupling.
    if (heeds_signs(fine)) return 0.35;
    // Upwinding leaves few couplings near the largest, and so small aggregates.
    return is_hermitian_ ? 0.2 : 0.1;
  }

  /// Below this share of their row's largest, couplings take no part in smoothing the prolongator.
  double filter_threshold(const FineLevel<L>& fine) const {
    if (fine.near_null_space.given > 0) return 0;
    return heeds_signs(fine) ? threshold(fine) : std::min(threshold(fine), 0.1);
  }

  /// It frees the couplings and releases the level's values, since what follows is the peak of the memory.
  TransferSmoothers<L> smoothers_of(const FineLevel<L>& fine, std::optional<Couplings>& couplings,
                                    const Buffer<float>& marks) const {
    const int block = fine.near_null_space.block;
    const auto smoother_for = [&](const Csr<L>& matrix, const RealOf<L>* scales) {
      const double omega = is_hermitian_ ? 1.5 : 1.2;  // More is unstable in a strong wind.
      return prolongator_smoother(matrix, *couplings, scales, fine.weights, omega, filter_threshold(fine),
                                  longest_sparse(matrix, fine.depth));
    };
    TransferSmoothers<L> smoothers;
    if (options_.prolongator_smoothing > 0)
      smoothers.of_prolongator = smoother_for(fine.matrix, fine.column_scales);
    // Pᴴ would lean downwind, and so give the coarse matrix central differences, which the smoother
    // amplifies.
    std::optional<NearAdjoint<L>> flipped;
    if (smoothers.of_prolongator && !is_hermitian_) flipped.emplace(fine.matrix, fine.plan, block);
    fine.release_values();
    if (flipped) {
      const HaloPlan& plan = smoothers.restrictor_plan.emplace(flipped->take_plan());
      const auto scales = extended(plan, fine.column_scales);
      couplings.emplace(plan.context().local(), flipped->view(),
                        rule_for(fine, scales.data, with_ghosts(plan, marks).data));
      smoothers.of_restrictor = smoother_for(flipped->view(), scales.data);
    }
    couplings.reset();
    return smoothers;
  }

  MultigridOptions options_;
  bool is_hermitian_;
  MatrixFeatures features_;
};

}  // namespace

template <class L>
std::unique_ptr<Coarsening<L>> make_smoothed_aggregation(const MultigridOptions& options, bool is_hermitian,
                                                         const MatrixFeatures& features) {
  return std::make_unique<SmoothedAggregation<L>>(options, is_hermitian, features);
}

#define RV_INSTANTIATE(L)                                                                             \
  template std::unique_ptr<Coarsening<L>> make_smoothed_aggregation<L>(const MultigridOptions&, bool, \
                                                                       const MatrixFeatures&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
