#include "factor/direct/analysis/scaling/scaling.hpp"

#include <utility>

#include "factor/direct/analysis/scaling/matched_rows.hpp"
#include "factor/direct/analysis/scaling/pairing.hpp"
#include "factor/direct/analysis/scaling/transversal.hpp"
#include "factor/direct/analysis/scaling/value_kernels.hpp"
#include "ordering/refusals.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

namespace analysis {

namespace {

std::optional<LocalIndex> if_found(FirstIndex first) {
  return first.found() ? std::optional(static_cast<LocalIndex>(first.index)) : std::nullopt;
}

[[noreturn]] void refuse_asymmetry(Symmetry symmetry, Index row) {
  throw InputError(fmt::format(
      "{} matrix with both triangles stored, but row {}, counted from 0, does not match its "
      "column; try -pc_type lu",
      symmetry == Symmetry::definite ? "cholesky needs a Hermitian" : "ldlt needs a symmetric or Hermitian",
      row));
}

void refuse_if_singular(Symmetry symmetry, std::optional<LocalIndex> empty_column,
                        std::optional<LocalIndex> spare_row) {
  const char* name = host::name_of(symmetry);
  constexpr auto cause = host::Cause::zero_pivot;
  if (empty_column)
    host::refuse(name, "the matrix is singular: there is no pivot for column", cause, *empty_column);
  if (spare_row) host::refuse(name, "the matrix is singular: there is no pivot for row", cause, *spare_row);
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
        matching_(backend, partners_.size()) {}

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
    if (is_lu() && survey.weak.found() && !is_nearly_symmetric(backend_, matrix()))
      return with_matched_rows(survey, watch);

    PairingCounts counts;
    bool lacks_matching = false;
    std::optional<LocalIndex> spare_row = if_found(survey.empty_row);
    if (survey.weak.found()) {
      int* work = matching_.work_space();
      const bool may_match = !is_scaled && !spare_row && !survey.empty_column.found();
      if (!requires_matching_) {
        find_balanced_shifts(backend_, matrix(), shifts(), work);
        lacks_matching = may_match && has_large_transversal(backend_, matrix(), shifts(), work);
      }
      bool is_matched = false;
      if (may_match && !lacks_matching) {
        spare_row = matching_.find(matrix(), diagonals_.data(), watch);
        is_matched = !spare_row && matching_.give_shifts(shifts());
      }
      if (requires_matching_ && !is_matched) find_balanced_shifts(backend_, matrix(), shifts(), work);
      counts = pair_weak_unknowns(backend_, matrix(), shifts(), {partners_.data(), is_weak_.data()}, work);
    }
    if (is_scaled) shifts_.zero();
    apply_shifts();
    const Symmetry symmetry = symmetry_of_values();
    refuse_if_singular(lightening_.symmetry, if_found(survey.empty_column), spare_row);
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

  ScaledGraph<S> with_matched_rows(const DiagonalSurvey& survey, const FactorWatch& watch) {
    refuse_if_singular(Symmetry::none, if_found(survey.empty_column), if_found(survey.empty_row));
    refuse_if_singular(Symmetry::none, std::nullopt, matching_.find(matrix(), diagonals_.data(), watch));
    matching_.give_shifts(shifts());
    apply_shifts();
    const bool was_matched = std::exchange(last_graph_, LastGraph::none) == LastGraph::matched;
    const bool has_new_pattern = matched_.load(backend_, matrix(), matching_.view());
    last_graph_ = LastGraph::matched;
    const GraphValues<S> reordered = matched_.matrix();
    return {.symmetry = Symmetry::none,
            .graph = reordered.graph,
            .values = reordered.values,
            .mirror_values = reordered.mirror_values,
            .row_scales = scales_.data(),
            .column_scales = of_columns(scales_),
            .origins = matching_.view().row_of,
            .has_new_graph = has_new_pattern || !was_matched};
  }

  void apply_shifts() const {
    const Timed timed(backend_, "scaling products");
    each_item(backend_, rows_, FormScales{shifts(), lightening_, scales_.data(), of_columns(scales_)});
    each_entry(backend_, graph_.view(), ApplyScales<S>{matrix(), scales_.data(), of_columns(scales_)});
  }

  Symmetry symmetry_of_values() const {
    const Symmetry expected = lightening_.symmetry;
    if (is_lu()) return expected;
    const Timed timed(backend_, "scaling symmetry");
    const auto misfit = [&](Symmetry symmetry) {
      return sum_of_entries(backend_, graph_.view(),
                            FindAsymmetry<S>{matrix(), lightening_, symmetry, tolerance_});
    };
    const FirstIndex row = misfit(expected);
    if (!row.found()) return expected;
    if (is_complex<S> && expected != Symmetry::definite && !misfit(Symmetry::complex_symmetric).found())
      return Symmetry::complex_symmetric;
    refuse_asymmetry(expected, row.index);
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
  HeaviestMatching matching_;

  MatchedRows<S> matched_;
  /// Balancing takes up to a hundred passes over the matrix, which only an accelerator makes in less time
  /// than a matching.
  bool requires_matching_ = !backend_.is_accelerator();
  LastGraph last_graph_ = LastGraph::none;
};

}  // namespace analysis

template <class V>
struct PivotScaling<V>::State : analysis::GraphScaling<Wide<V>> {
  using analysis::GraphScaling<Wide<V>>::GraphScaling;
};

template <class V>
PivotScaling<V>::PivotScaling(Backend& backend, const Pattern& matrix, host::Symmetry symmetry,
                              double tolerance)
    : state_(std::make_unique<State>(backend, matrix, symmetry, tolerance)) {}

template <class V>
PivotScaling<V>::~PivotScaling() = default;

template <class V>
Pattern PivotScaling<V>::graph() const {
  return state_->matrix().graph;
}

template <class V>
void PivotScaling<V>::require_matching() {
  state_->require_matching();
}

template <class V>
ScaledGraph<Wide<V>> PivotScaling<V>::scale(const Csr<V>& matrix, double shift, bool is_scaled,
                                            const FactorWatch& watch) {
  Backend& backend = state_->backend();
  const Timed timed(backend, "scaling");
  const analysis::GraphValues<Wide<V>> values = state_->matrix();
  analysis::each_entry(backend, values.graph, analysis::LoadOntoGraph<V>{matrix.values, values});
  return state_->scale(shift, is_scaled, watch);
}

#define RV_INSTANTIATE(V) template class PivotScaling<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
