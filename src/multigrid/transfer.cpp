#include "multigrid/transfer.hpp"

#include "multigrid/prolongation.hpp"

namespace resolvent::detail {

template <class V, class L>
Transfer<V, L>::Transfer(Context context, const Pattern& fine, OwnedCsr<L> tentative,
                         TransferSmoothers<L> smoothers, Index most_entries)
    : context_(std::move(context)) {
  Backend& backend = backend_of(context_);
  const Csr<L> t = tentative.view();
  if (auto& smoother = smoothers.of_prolongator) {
    const Timed timed(backend, "gamg smooth prolongator");
    smoothed_.emplace(context_, smoother->view(), t);
    smoothed_values_ = smoothed_->values(smoother->view(), t);
    smoother.reset();
  }
  if (auto& smoother = smoothers.of_restrictor) {
    const Timed timed(backend, "gamg smooth restrictor");
    const PatternOfProduct product(context_, smoother->view(), t);
    const Buffer<L> values = product.values(smoother->view(), t);
    smoother.reset();
    r_.emplace(adjoint<L>(backend, {product.pattern(), values.data()}));
  }
  if (smoothed_ && find_patterns(fine, {smoothed_->pattern(), smoothed_values_.data()}, most_entries)) return;
  smoothed_.reset();
  smoothed_values_ = {};
  r_.reset();
  if (!find_patterns(fine, unsmoothed_.emplace(std::move(tentative)).view(), max_entries))
    throw InputError("gamg: a coarse matrix would have more entries than its indices can reach");
}

/// With no R yet, it is Pᴴ. False if R S P has more entries than the limit, or S P more than twice as many.
template <class V, class L>
bool Transfer<V, L>::find_patterns(const Pattern& fine, const Csr<L>& p, Index most_entries) {
  Backend& backend = backend_of(context_);
  const Csr<L> r = (r_ ? *r_ : r_.emplace(adjoint(backend, p))).view();
  {
    const Timed timed(backend, "gamg Galerkin pattern");
    a_p_ = PatternOfProduct::within(2 * most_entries, context_, fine, p);
    if (a_p_) r_a_p_ = PatternOfProduct::within(most_entries, context_, r, a_p_->pattern());
    if (!r_a_p_) return false;
  }
  prolongator_.emplace(backend, p).values_changed();
  restrictor_.emplace(backend, r).values_changed();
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
  if (!a_p_) a_p_.emplace(context_, fine, p);
  const Buffer<V> a_p = a_p_->values<V>(fine, {p, rescaled(p, scaling.unit, scaling.right(), {}).data()});
  return r_a_p_->values<V>({r, rescaled(r, 1, {}, scaling.left()).data()}, {a_p_->pattern(), a_p.data()});
}

#define RV_INSTANTIATE(V, L) template class Transfer<V, L>;
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE)

}  // namespace resolvent::detail
