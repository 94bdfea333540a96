#include "factor/direct/host/factoriser.hpp"

#include "factor/direct/host/memory_limit.hpp"
#include "factor/direct/readings.hpp"
#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {

EliminationTree order_for_factors(PatternView pattern, const OrderOf& order_of,
                                  std::span<const LocalIndex> partners, Threads threads,
                                  const FactorWatch& watch) {
  watch.report(FactorPhase::ordering);
  const Pattern graph = symmetrised(pattern);
  return !order_of ? least_fill_ordering(graph.view(), threads, partners, watch)
                   : elimination_tree(graph.view(), order_of(graph.view()), watch);
}

template <class S>
Factoriser<S>::Factoriser(Pattern pattern, Symmetry symmetry, OrderOf order_of, Threads threads,
                          double tolerance, const FactorWatch& watch)
    : pattern_(std::move(pattern)),
      symmetry_(symmetry),
      order_of_(std::move(order_of)),
      threads_(threads),
      tolerance_(tolerance),
      watch_(watch) {
  if (symmetry == Symmetry::definite) analyse(pattern_.view(), {});
}

template <class S>
void Factoriser<S>::analyse(PatternView pattern, std::span<const LocalIndex> partners) {
  const Stopwatch stopwatch;
  tree_.reset();
  within_memory("the symbolic factorisation", pattern, [&] {
    blocks_ = allows_blocks_ ? find_diagonal_blocks(pattern, scaling_.matrix().values, watch_) : std::nullopt;
    const PatternView factored = blocks_ ? blocks_->pattern.view() : pattern;
    EliminationTree ordered = order_for_factors(factored, order_of_, partners, threads_, watch_);
    if (blocks_) ordered = blocks_->by_stages(ordered);
    watch_.report(FactorPhase::symbolic);
    Supernodes supernodes = find_supernodes(ordered);
    watch_.announce(forecast_of<S>(supernodes.fronts, symmetry_));
    const double triangles = symmetry_ == Symmetry::none ? 2 : 1;
    require_host_memory(name_of(symmetry_), static_cast<Index>(triangles * supernodes.entries() * sizeof(S)),
                        0);
    AssemblyTree tree(factored, std::move(supernodes), symmetry_ != Symmetry::none, watch_);
    if (blocks_) {
      for (FrontEntry& entry : tree.entries_of_matrix.items)
        entry.position = blocks_->positions[entry.position];
    }
    partition_ = partition_tree(tree, threads_.count());
    workspace_ = FrontalWorkspace<S>(tree, partition_, symmetry_);
    tree_ = std::move(tree);
  });
  analysis_seconds_ = stopwatch.seconds();
}

template <class S>
Symmetry Factoriser<S>::symmetry_of(const ScaledMatrix<Wide<S>>& matrix) {
  if (symmetry_ == Symmetry::none) return symmetry_;
  const auto misfit = [&](Symmetry symmetry) {
    return first_asymmetry<Wide<S>>(pattern_.view(), matrix.values, symmetry, tolerance_, symmetry_work_);
  };
  const std::optional<LocalIndex> row = misfit(symmetry_);
  if (!row) return symmetry_;
  const bool is_definite = symmetry_ == Symmetry::definite;
  if (is_complex<S> && !is_definite && !misfit(Symmetry::complex_symmetric))
    return Symmetry::complex_symmetric;
  refuse_asymmetry(symmetry_, *row);
}

template <class S>
void Factoriser<S>::factor(std::span<const Wide<S>> values, bool is_scaled) {
  const char* name = name_of(symmetry_);
  within_memory(name, pattern_.view(), [&] {
    const Stopwatch stopwatch;
    watch_.report(FactorPhase::matching);
    const PatternView pattern = pattern_.view();
    if (!scaling_.follow(pattern, values))
      scaling_.keep(pattern, scale_for_pivoting<Wide<S>>(pattern, {values.begin(), values.end()}, symmetry_,
                                                         watch_, is_scaled));
    const ScaledMatrix<Wide<S>>& matrix = scaling_.matrix();
    factors_.symmetry = symmetry_of(matrix);
    refuse_if_singular(symmetry_, matrix.empty_column, matrix.spare_row);
    factor_seconds_ = stopwatch.seconds();

    if (!tree_ || matrix.pattern.offsets != reordered_.offsets ||
        matrix.pattern.columns != reordered_.columns || (blocks_ && !blocks_->suit(matrix.values))) {
      analyse(matrix.pattern_for(pattern), matrix.partners);
      reordered_ = matrix.pattern;
    }
    const Stopwatch since_analysis;
    factor_by_fronts(*tree_, partition_, matrix, threads_, watch_, workspace_, factors_);
    list_stages(blocks_, matrix, stage_work_, factors_);
    factor_seconds_ += since_analysis.seconds();
  });
}

template <class S>
FactorSummary Factoriser<S>::summary() const {
  FactorSummary summary = summary_of(factors_);
  summary.analysis_seconds = analysis_seconds_;
  summary.factor_seconds = factor_seconds_;
  return summary;
}

#define RV_INSTANTIATE(S) template class Factoriser<S>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
