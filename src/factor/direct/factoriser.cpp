#include "factor/direct/factoriser.hpp"

#include <chrono>

#include "factor/direct/readings.hpp"
#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

EliminationTree order_for_factors(PatternView pattern, const OrderOf& order_of,
                                  std::span<const LocalIndex> partners, Threads threads) {
  const Pattern graph = symmetrised(pattern);
  return !order_of ? least_fill_ordering(graph.view(), threads, partners)
                   : elimination_tree(graph.view(), order_of(graph.view()));
}

template <class S>
Factoriser<S>::Factoriser(Pattern pattern, Symmetry symmetry, OrderOf order_of, Threads threads,
                          double tolerance)
    : pattern_(std::move(pattern)),
      symmetry_(symmetry),
      order_of_(std::move(order_of)),
      threads_(threads),
      tolerance_(tolerance) {
  if (symmetry == Symmetry::definite) analyse(pattern_.view(), {});
}

template <class S>
void Factoriser<S>::analyse(PatternView pattern, std::span<const LocalIndex> partners) {
  const Clock::time_point start = Clock::now();
  tree_.reset();
  within_memory("the symbolic factorisation", pattern, [&] {
    Supernodes supernodes = find_supernodes(order_for_factors(pattern, order_of_, partners, threads_));
    const double triangles = symmetry_ == Symmetry::none ? 2 : 1;
    require_host_memory(name_of(symmetry_), static_cast<Index>(triangles * supernodes.entries() * sizeof(S)),
                        0);
    AssemblyTree tree(pattern, std::move(supernodes), symmetry_ != Symmetry::none);
    partition_ = partition_tree(tree, threads_.count());
    need_ = memory_needed(tree, partition_, symmetry_);
    require_host_memory(name_of(symmetry_), need_.factors * Index{sizeof(S)}, need_.work * Index{sizeof(S)});
    tree_ = std::move(tree);
  });
  analysis_seconds_ = seconds_since(start);
}

template <class S>
Symmetry Factoriser<S>::symmetry_of(const ScaledMatrix<S>& matrix) const {
  if (symmetry_ == Symmetry::none) return symmetry_;
  const auto misfit = [&](Symmetry symmetry) {
    return first_asymmetry<S>(pattern_.view(), matrix.values, symmetry, tolerance_);
  };
  const std::optional<LocalIndex> row = misfit(symmetry_);
  if (!row) return symmetry_;
  const bool is_definite = symmetry_ == Symmetry::definite;
  if (is_complex<S> && !is_definite && !misfit(Symmetry::complex_symmetric))
    return Symmetry::complex_symmetric;
  refuse_asymmetry(symmetry_, *row);
}

template <class S>
void Factoriser<S>::factor(std::vector<S> values, const std::function<void(Index)>& reserve) {
  const char* name = name_of(symmetry_);
  within_memory(name, pattern_.view(), [&] {
    const Clock::time_point start = Clock::now();
    const ScaledMatrix<S> matrix = scale_for_pivoting(pattern_.view(), std::move(values), symmetry_);
    factors_.symmetry = symmetry_of(matrix);
    refuse_if_singular(symmetry_, matrix.empty_column, matrix.spare_row);
    factor_seconds_ = seconds_since(start);

    if (!tree_ || matrix.pattern.offsets != reordered_.offsets ||
        matrix.pattern.columns != reordered_.columns) {
      analyse(matrix.pattern_for(pattern_.view()), matrix.partners);
      reordered_ = matrix.pattern;
    }
    const Clock::time_point analysed = Clock::now();
    reserve(need_.factors);
    factor_by_fronts(*tree_, partition_, matrix, threads_, factors_);
    factor_seconds_ += seconds_since(analysed);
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
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
