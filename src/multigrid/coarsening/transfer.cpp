#include "multigrid/coarsening/transfer.hpp"

namespace resolvent::detail {

namespace {

/// F T, for a smoother with the plan's ghosts.
template <class L>
struct SmoothedTentative {
  SmoothedTentative(const Csr<L>& smoother, const HaloPlan& plan, const Csr<L>& tentative,
                    const TransferSides& sides)
      : rows(tentative, {sides.coarse}, plan, sides.coarse_block),
        product(plan.context().local(), smoother, rows.pattern(), sides.of_fine_product()),
        values(product.values<L>(smoother, {rows.pattern(), rows.values(tentative.values).data})) {}

  GhostRows rows;
  PatternOfProduct product;
  Buffer<L> values;
};

}  // namespace

template <class V, class L>
Transfer<V, L>::Transfer(const TransferSides& sides, OwnedCsr<L> tentative, TransferSmoothers<L> smoothers,
                         Index most_entries)
    : sides_(sides), context_(sides.coarse.context().local()) {
  Backend& backend = backend_of(context_);
  if (auto& smoother = smoothers.of_prolongator) {
    const Timed timed(backend, "gamg smooth prolongator");
    SmoothedTentative<L> p(smoother->view(), sides.fine_plan, tentative.view(), sides);
    smoother.reset();
    smoothed_.emplace(std::move(p.product));
    smoothed_values_ = std::move(p.values);
    p_plan_.emplace(p.rows.columns());
  }
  if (auto& smoother = smoothers.of_restrictor) {
    const Timed timed(backend, "gamg smooth restrictor");
    const SmoothedTentative<L> q(smoother->view(), *smoothers.restrictor_plan, tentative.view(), sides);
    smoother.reset();
    r_.emplace(adjoint<L>({q.product.pattern(), q.values.data()}, sides.fine_plan.ghosts().layout,
                          q.rows.columns(), 1, {sides.fine_block, sides.coarse_block}));
  }
  if (smoothed_ && find_patterns({smoothed_->pattern(), smoothed_values_.data()}, most_entries)) return;
  smoothed_.reset();
  smoothed_values_ = {};
  r_.reset();
  unsmoothed_.emplace(std::move(tentative));
  p_plan_.emplace(Ghosts{sides.coarse});
  find_patterns_of_unsmoothed();
}

template <class V, class L>
Transfer<V, L>::Transfer(const TransferSides& sides)
    : sides_(sides), context_(sides.coarse.context().local()) {
  const RowLayout& fine = sides.fine_plan.ghosts().layout;
  OwnedRows<L> p = identity_between<L>(fine, sides.coarse);
  unsmoothed_.emplace(std::move(p.arrays));
  p_plan_.emplace(std::move(p.plan));
  r_.emplace(identity_between<L>(sides.coarse, fine));
  find_patterns_of_unsmoothed();
}

template <class V, class L>
void Transfer<V, L>::find_patterns_of_unsmoothed() {
  if (!find_patterns(unsmoothed_->view(), max_entries))
    throw InputError("gamg: a coarse matrix would have more entries than its indices can reach");
}

template <class V, class L>
auto Transfer<V, L>::find_fine_product(const Pattern& p, Index most_entries) const
    -> std::optional<FineProduct> {
  GhostRows p_rows(p, p_plan_->ghosts(), sides_.fine_plan, sides_.coarse_block);
  auto product = PatternOfProduct::within(most_entries, context_, sides_.fine, p_rows.pattern(),
                                          sides_.of_fine_product());
  if (!p_plan_->ranks().all(product.has_value())) return std::nullopt;
  GhostRows with_ghosts(product->pattern(), p_rows.columns(), r_->plan, sides_.coarse_block);
  return FineProduct{std::move(p_rows), std::move(*product), std::move(with_ghosts)};
}

/// With no R yet, it is Pᴴ. False if R S P has more entries than the limit, or S P more than twice as many.
template <class V, class L>
bool Transfer<V, L>::find_patterns(const Csr<L>& p, Index most_entries) {
  if (!r_) {
    r_.emplace(adjoint(p, sides_.fine_plan.ghosts().layout, p_plan_->ghosts(), 1,
                       {sides_.fine_block, sides_.coarse_block}));
  }
  const Csr<L> r = r_->arrays.view();
  {
    const Timed timed(backend_of(context_), "gamg Galerkin pattern");
    a_p_ = find_fine_product(p, 2 * most_entries);
    if (a_p_) {
      r_a_p_ = PatternOfProduct::within(most_entries, context_, r, a_p_->with_ghosts.pattern(),
                                        sides_.of_coarse_product());
    }
    if (!p_plan_->ranks().all(a_p_ && r_a_p_)) return false;
  }
  // A rank that is left with no rows takes no part in the coarse level's exchanges.
  coarse_plan_.emplace(r.rows > 0 ? a_p_->with_ghosts.columns() : Ghosts{sides_.coarse});
  coarse_pattern_ = r_a_p_->pattern();
  coarse_pattern_.cols = r.rows + coarse_plan_->ghosts().count();
  prolongator_.emplace(*p_plan_, p, BlockShape{sides_.fine_block, sides_.coarse_block}).values_changed();
  restrictor_.emplace(r_->plan, r, BlockShape{sides_.coarse_block, sides_.fine_block}).values_changed();
  return true;
}

/// R S P = (R F) (A (unit |F| P)), which needs no scaled copy of A.
template <class V, class L>
Buffer<V> Transfer<V, L>::coarse_values(const Csr<V>& fine, const LevelScaling<L>& scaling) {
  Backend& backend = backend_of(context_);
  const Timed timed(backend, "gamg Galerkin values");
  const auto rescaled = [&](const Csr<L>& matrix, double unit, DiagonalFactor<L> left,
                            DiagonalFactor<L> right) {
    Buffer<V> values(backend, matrix.entries);
    for_each_row(backend, matrix, Rescale<L, V, L>{matrix, unit, left, right, values.data()});
    return values;
  };
  const Csr<L>& p = prolongator_->csr();
  const Csr<L>& r = restrictor_->csr();
  if (!a_p_) a_p_ = find_fine_product(p, max_entries);
  const auto& [p_rows, product, with_ghosts] = a_p_.value();
  const Buffer<V> a_p = product.template values<V>(
      fine, {p_rows.pattern(), p_rows.values(rescaled(p, scaling.unit, scaling.right(), {}).data()).data});
  const bool is_scaled = p_plan_->ranks().any(scaling.factors != nullptr);
  const Extended<L> factors = is_scaled ? extended(r_->plan, scaling.factors) : Extended<L>{};
  return r_a_p_->values<V>({r, rescaled(r, 1, {}, {factors.data}).data()},
                           {with_ghosts.pattern(), with_ghosts.values(a_p.data()).data});
}

#define RV_INSTANTIATE(V, L) template class Transfer<V, L>;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
