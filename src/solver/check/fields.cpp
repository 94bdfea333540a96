#include "solver/check/fields.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sparse/diagonal.hpp"
#include "sparse/for_each_row.hpp"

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
    extract_diagonal(backend, matrix.local, diagonal.data());
    generate(backend, own_, roots_.data(), RootOfDiagonal<V>{diagonal.data()});
  }
  if (plan_ != nullptr) {
    exchanged_ = Buffer<double>(backend, roots_.size());
    fetch_.emplace(*plan_, 1, HaloUse::once)({roots_.data()}, {roots_.data() + own_});
  }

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
  if (plan_ != nullptr) link_ranks(sets);
  label(is_definite);
}

/// Two ranks' sets are one field if each has a strong entry for the other. Only the boundary passes through
/// the host.
template <class V>
void Fields<V>::link_ranks(const DisjointSets& sets) {
  const RowLayout& layout = plan_->ghosts().layout;
  const Csr<V>& off_rank = couplings_.off_rank;
  const Buffer<double>& all_sets = exchanged_;
  generate(backend_, own_, all_sets.data(), ListSets{sets, layout.first_row()});
  (*fetch_)({all_sets.data()}, {all_sets.data() + own_});
  const Buffer<LocalIndex> of_entries(backend_, off_rank.entries);
  if (off_rank.entries > 0)
    for_each(backend_, own_, LabelGhostCouplings<V>{couplings_, sets, of_entries.data()});
  const std::vector<double> ghosts_sets = downloaded(backend_, all_sets.data() + own_, roots_.size() - own_);
  const std::vector<LocalIndex> labels = downloaded(backend_, of_entries.data(), off_rank.entries);
  const std::vector<LocalIndex> ghosts = downloaded(backend_, off_rank.columns, off_rank.entries);

  using Pair = std::array<Index, 2>;  // Of an own set and another rank's.
  std::map<Pair, FieldLink> offered;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (labels[k] >= 0)
      offered.insert({{layout.first_row() + labels[k], static_cast<Index>(ghosts_sets[ghosts[k]])},
                      {labels[k], ghosts[k]}});
  }
  std::vector<std::vector<Pair>> offers(ranks().size());
  for (const auto& [pair, link] : offered) offers[layout.owner(pair[1])].push_back({pair[1], pair[0]});
  std::vector<FieldLink> links;
  for (const std::vector<Pair>& from_rank : ranks().all_to_all(std::move(offers))) {
    for (const Pair& pair : from_rank) {
      if (const auto own = offered.find(pair); own != offered.end()) links.push_back(own->second);
    }
  }
  links_ = uploaded(backend_, links);
}

/// A field that spans ranks has a part on each, and a round takes its maximum to the next part.
template <class V>
void Fields<V>::share_maxima(const FieldScales& scales) const {
  const Buffer<double>& maxima = exchanged_;
  const TakeGhostMaxima take{links_.data(), maxima.data() + own_, scales.largest};
  do {
    generate(backend_, own_, maxima.data(), ListFieldMaxima{scales});
    (*fetch_)({maxima.data()}, {maxima.data() + own_});
  } while (ranks().any(reduce(backend_, links_.size(), take).value != 0));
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
  scales.plain_floor = epsilon<V> * epsilon<V> * x_largest;
  scales.largest_multiplier = maxima[1].value;
  if (maxima[2].value > 0)
    for_each_row_in_pieces(backend_, couplings_.local,
                           ScaleIsolated<V>{couplings_.local, roots_.data(), scales});
  return scales;
}

template <class V>
double Fields<V>::ratio(const FieldScales& scales, const std::function<const V*()>& residual) const {
  const auto find = [&](const V* r) {
    return ranks().total(reduce(backend_, own_, FindFieldRatio<V>{scales, r}));
  };
  auto found = find(nullptr);
  if (found[1].value > 0) found = find(residual());
  return std::max(found[0].value, 1.0);
}

template <class V>
double Fields<V>::growth(const V* x, double x_largest, const V* b, RowWeights weights) const {
  const Buffer<double> sources(backend_, own_);
  generate(backend_, own_, sources.data(), ListFieldMaxima{scales(nullptr, x_largest, b, weights)});
  return ranks()
      .total(reduce(backend_, own_, FindGrowth{{scales(x, x_largest, b, weights)}, sources.data()}))
      .value;
}

#define RV_INSTANTIATE(V) template class Fields<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
