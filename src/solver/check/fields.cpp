#include "solver/check/fields.hpp"

#include "multigrid/for_each_row.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

template <class V>
Fields<V>::Fields(Backend& backend, const SplitCsr<V>& matrix, RowWeights weights, bool is_definite)
    : backend_(backend),
      plan_(matrix.plan),
      own_(matrix.local.rows),
      roots_(backend, own_ + (plan_ != nullptr ? plan_->ghosts().count() : 0)),
      couplings_{matrix.local, matrix.off_rank, roots_.data(), is_definite},
      labels_(backend, own_),
      largest_(backend, own_) {
  const Timed timed(backend, "solver fields");
  {
    const Buffer<V> diagonal(backend, own_);
    for_each_warp(backend, matrix.local.slices(), FindDiagonal<V>{matrix.local, own_, diagonal.data()});
    generate(backend, own_, roots_.data(), RootOfDiagonal<V>{diagonal.data()});
  }
  if (plan_ != nullptr) GhostFetch<double>(*plan_, 1, HaloUse::once)({roots_.data()}, {roots_.data() + own_});

  // Until there is an x, the maxima's memory holds the sets.
  auto* memory = reinterpret_cast<LocalIndex*>(largest_.data());
  const DisjointSets sets{memory, memory + own_};
  const auto label = [&](bool isolates_all) {
    generate(backend, own_, labels_.data(), LabelFields{sets, roots_.data(), weights, isolates_all});
  };
  for_each(backend, own_, BeginSets{sets});
  for_each_row(backend, matrix.local, JoinFields<V>{couplings_, sets, nullptr});
  if (!is_definite) {
    label(true);
    for_each_row(backend, matrix.local, JoinFields<V>{couplings_, sets, labels_.data()});
  }
  if (matrix.off_rank.entries > 0) for_each(backend, own_, MarkGhostCompany<V>{couplings_, sets});
  label(is_definite);
}

/// A field that spans ranks has a part on each, and a round takes its maximum to the next part.
template <class V>
void Fields<V>::share_maxima(const FieldScales& scales) const {
  const Buffer<double> maxima(backend_, roots_.size());
  const GhostFetch<double> fetch(*plan_, 1, HaloUse::once);
  const TakeGhostMaxima<V> take{couplings_, scales, maxima.data()};
  do {
    generate(backend_, own_, maxima.data(), ListFieldMaxima{scales});
    fetch({maxima.data()}, {maxima.data() + own_});
  } while (ranks().any(reduce(backend_, couplings_.off_rank.entries > 0 ? own_ : 0, take).value != 0));
}

template <class V>
FieldScales Fields<V>::scales(const V* x, double x_largest, const V* b, RowWeights weights) const {
  const Timed timed(backend_, "solver field scales");
  FieldScales scales{x_largest, labels_.data(), couplings_.is_definite ? roots_.data() : nullptr,
                     largest_.data()};
  largest_.zero();
  const auto maxima = ranks().total(reduce(backend_, own_, FindFieldMaxima<V>{scales, x, b, weights}));
  if (plan_ != nullptr) share_maxima(scales);
  scales.floor = epsilon<V> * epsilon<V> * maxima[0].value;
  scales.largest_multiplier = maxima[1].value;
  return scales;
}

template <class V>
double Fields<V>::ratio(const FieldScales& scales) const {
  return std::max(ranks().total(reduce(backend_, own_, FindFieldRatio{scales})).value, 1.0);
}

#define RV_INSTANTIATE(V) template class Fields<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
