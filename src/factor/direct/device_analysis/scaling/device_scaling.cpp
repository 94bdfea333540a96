#include "factor/direct/device_analysis/scaling/device_scaling.hpp"

#include <utility>

#include "factor/direct/device_analysis/scaling/matched_rows.hpp"
#include "factor/direct/device_analysis/scaling/pairing.hpp"
#include "factor/direct/device_analysis/scaling/transversal.hpp"
#include "factor/direct/device_analysis/scaling/value_kernels.hpp"
#include "factor/direct/scaling.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

namespace analysis {

namespace {

std::optional<LocalIndex> if_found(FirstIndex first) {
  return first.found() ? std::optional(static_cast<LocalIndex>(first.index)) : std::nullopt;
}

}  // namespace

/// All of the scaling that does not depend on the precision of the matrix.
template <class S>
class GraphScaling {
 public:
  GraphScaling(Backend& backend, const Pattern& matrix, Symmetry symmetry, double tolerance)
      : backend_(backend),
        graph_(backend, matrix),
        lightening_{matrix, graph_.view(), symmetry},
        tolerance_(tolerance),
        rows_(matrix.rows),
        sides_(symmetry == Symmetry::none ? 2 : 1),
        values_(backend, graph_.view().entries),
        mirror_values_(backend, symmetry == Symmetry::none ? values_.size() : 0),
        scales_(backend, sides_ * rows_),
        shifts_(backend, sides_ * rows_),
        largest_(backend, sides_ * rows_),
        diagonals_(backend, rows_),
        partners_(backend, symmetry == Symmetry::definite ? 0 : rows_),
        is_weak_(backend, partners_.size()),
        work_(backend, 4 * partners_.size()) {}

  Backend& backend() const { return backend_; }

  /// Where the values must be put before each call of scale().
  GraphValues<S> matrix() const {
    return {graph_.view(), values_.data(), is_lu() ? mirror_values_.data() : values_.data()};
  }

  void require_matching() {
    requires_matching_ = true;
    last_graph_ = LastGraph::none;
  }

  ScaledGraph<S> scale(double shift, bool is_scaled, const FactorWatch& watch) {
    if (shift > 0) for_each_row(backend_, graph_.view(), AddToDiagonal<S>{matrix(), shift});
    const DiagonalSurvey survey = find_plain_shifts(backend_, matrix(), shifts());
    if (is_lu() && survey.weak.found() && !is_nearly_symmetric(backend_, matrix())) {
      const bool was_matched = std::exchange(last_graph_, LastGraph::none) == LastGraph::matched;
      ScaledGraph<S> scaled = matched_.scale(backend_, matrix(), watch);
      scaled.has_new_graph |= !was_matched;
      last_graph_ = LastGraph::matched;
      return scaled;
    }

    PairingCounts counts;
    bool lacks_matching = false;
    std::optional<LocalIndex> spare_row = if_found(survey.empty_row);
    if (survey.weak.found()) {
      find_balanced_shifts(backend_, matrix(), shifts(), work_.data());
      if (!is_scaled && !spare_row && !survey.empty_column.found()) {
        lacks_matching =
            !requires_matching_ && has_large_transversal(backend_, matrix(), shifts(), work_.data());
        if (!lacks_matching) spare_row = find_matched_shifts(backend_, matrix(), shifts(), watch);
      }
      counts =
          pair_weak_unknowns(backend_, matrix(), shifts(), {partners_.data(), is_weak_.data()}, work_.data());
    }
    if (is_scaled) shifts_.zero();
    apply_shifts();
    const Symmetry symmetry = symmetry_of_values();
    host::refuse_if_singular(lightening_.symmetry, if_found(survey.empty_column), spare_row);
    return {.symmetry = symmetry,
            .graph = graph_.view(),
            .values = values_.data(),
            .mirror_values = mirror_values_.data(),
            .row_scales = scales_.data(),
            .column_scales = of_columns(scales_),
            .partners = counts.paired > 0 ? partners_.data() : nullptr,
            .is_weak = counts.unpaired > 0 ? is_weak_.data() : nullptr,
            .lacks_matching = lacks_matching,
            .has_new_graph = std::exchange(last_graph_, LastGraph::own) != LastGraph::own};
  }

 private:
  enum class LastGraph { none, own, matched };

  bool is_lu() const { return lightening_.symmetry == Symmetry::none; }

  /// For LU, an array holds the rows' entries and then the columns'.
  template <class Value>
  Value* of_columns(const Buffer<Value>& array) const {
    return array.data() + (sides_ - 1) * rows_;
  }

  Shifts shifts() const {
    return {lightening_.symmetry,
            {shifts_.data(), largest_.data()},
            {of_columns(shifts_), of_columns(largest_)},
            diagonals_.data()};
  }

  void apply_shifts() const {
    const Timed timed(backend_, "scaling products");
    each_item(backend_, rows_, FormScales{shifts(), lightening_, scales_.data(), of_columns(scales_)});
    each_item(backend_, values_.size(), ApplyScales<S>{matrix(), scales_.data(), of_columns(scales_)});
  }

  Symmetry symmetry_of_values() const {
    const Symmetry expected = lightening_.symmetry;
    if (is_lu()) return expected;
    const Timed timed(backend_, "scaling symmetry");
    const auto misfit = [&](Symmetry symmetry) {
      return sum_of_items(backend_, values_.size(),
                          FindAsymmetry<S>{matrix(), lightening_, symmetry, tolerance_});
    };
    const FirstIndex row = misfit(expected);
    if (!row.found()) return expected;
    if (is_complex<S> && expected != Symmetry::definite && !misfit(Symmetry::complex_symmetric).found())
      return Symmetry::complex_symmetric;
    host::refuse_asymmetry(expected, row.index);
  }

  Backend& backend_;
  SymmetricGraph graph_;
  Lightening lightening_;
  double tolerance_;
  Index rows_;
  Index sides_;

  Buffer<S> values_;
  Buffer<S> mirror_values_;
  Buffer<double> scales_;
  Buffer<int> shifts_;
  Buffer<int> largest_;
  Buffer<int> diagonals_;
  Buffer<LocalIndex> partners_;
  Buffer<bool> is_weak_;
  Buffer<int> work_;

  MatchedRows<S> matched_;
  bool requires_matching_ = false;
  LastGraph last_graph_ = LastGraph::none;
};

}  // namespace analysis

template <class V>
struct DeviceScaling<V>::State : analysis::GraphScaling<Wide<V>> {
  using analysis::GraphScaling<Wide<V>>::GraphScaling;
};

template <class V>
DeviceScaling<V>::DeviceScaling(Backend& backend, const Pattern& matrix, host::Symmetry symmetry,
                                double tolerance)
    : state_(std::make_unique<State>(backend, matrix, symmetry, tolerance)) {}

template <class V>
DeviceScaling<V>::~DeviceScaling() = default;

template <class V>
Pattern DeviceScaling<V>::graph() const {
  return state_->matrix().graph;
}

template <class V>
void DeviceScaling<V>::require_matching() {
  state_->require_matching();
}

template <class V>
ScaledGraph<Wide<V>> DeviceScaling<V>::scale(const Csr<V>& matrix, double shift, bool is_scaled,
                                             const FactorWatch& watch) {
  Backend& backend = state_->backend();
  const Timed timed(backend, "scaling");
  analysis::each_item(backend, graph().entries, analysis::LoadOntoGraph<V>{matrix.values, state_->matrix()});
  return state_->scale(shift, is_scaled, watch);
}

#define RV_INSTANTIATE(V) template class DeviceScaling<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
