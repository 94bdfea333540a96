#include "solver/check/fields.hpp"

#include "multigrid/for_each_row.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

template <class V>
Fields<V>::Fields(Backend& backend, const SplitCsr<V>& matrix, RowWeights weights, bool is_definite)
    : backend_(backend),
      plan_(matrix.plan),
      own_(matrix.local.rows),
      labels_(backend, own_ + (plan_ != nullptr ? plan_->ghosts().count() : 0)),
      units_(backend, labels_.size()) {
  const Timed timed(backend, "solver fields");
  {
    const Buffer<V> diagonal(backend, own_);
    for_each_warp(backend, matrix.local.slices(), FindDiagonal<V>{matrix.local, own_, diagonal.data()});
    generate(backend, own_, units_.data(), RootOfDiagonal<V>{diagonal.data(), weights, is_definite});
  }
  if (plan_ != nullptr) GhostFetch<double>(*plan_, 1, HaloUse::once)({units_.data()}, {units_.data() + own_});
  {
    const Index all = labels_.size();
    const Buffer<LocalIndex> memory(backend, 2 * all);
    const DisjointSets sets{memory.data(), memory.data() + all};
    for_each(backend, all, BeginSets{sets});
    const auto join = [&](const Csr<V>& block, Index first_column) {
      if (block.entries == 0) return;
      for_each_row(
          backend, block,
          JoinFields<V>{block, static_cast<LocalIndex>(first_column), units_.data(), is_definite, sets});
    };
    join(matrix.local, 0);
    join(matrix.off_rank, own_);
    generate(backend, all, labels_.data(), LabelFields{sets, units_.data()});
  }
  if (!is_definite) units_ = {};
  largest_ = Buffer<double>(backend, labels_.size());
}

/// A field that spans ranks has a part on each, and a round takes its maximum to the next part.
template <class V>
void Fields<V>::share_maxima(const FieldScales& scales) const {
  const Buffer<double> maxima(backend_, labels_.size());
  const GhostFetch<double> fetch(*plan_, 1, HaloUse::once);
  const TakeGhostMaxima take{labels_.data() + own_, maxima.data() + own_, largest_.data()};
  do {
    generate(backend_, own_, maxima.data(), ListFieldMaxima{scales});
    fetch({maxima.data()}, {maxima.data() + own_});
  } while (ranks().any(reduce(backend_, labels_.size() - own_, take).value != 0));
}

template <class V>
FieldScales Fields<V>::scales(const V* x, double x_largest, const V* b, RowWeights weights) const {
  const Timed timed(backend_, "solver field scales");
  FieldScales scales{x_largest, labels_.data(), units_.data(), largest_.data()};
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
