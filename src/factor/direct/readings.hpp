#pragma once

// What complete factors tell of themselves and of their matrix.

#include <functional>

#include "factor/direct/front_shapes.hpp"
#include "factor/direct/panels.hpp"
#include "operator/factor_watch.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::detail::host {

/// Adds the entries and the operations of some pivots, whose columns have so many rows.
template <class S>
void count_panel(LocalIndex pivots, LocalIndex rows, bool has_upper, FactorSummary& summary) {
  const FrontShape shape{0, pivots, rows - pivots};
  summary.entries += static_cast<Index>(has_upper ? 2 * shape.entries() - pivots : shape.entries());
  summary.operations += shape.multiplications() * flops_per_multiply_add<S> * (has_upper ? 2 : 1);
}

template <class S>
FactorSize forecast_of(const std::vector<FrontShape>& fronts, Symmetry symmetry) {
  FactorSummary summary;
  for (const FrontShape& front : fronts)
    count_panel<S>(front.pivots, front.pivots + front.border, symmetry == Symmetry::none, summary);
  return {static_cast<double>(summary.entries), summary.operations};
}

/// Its entries, operations and inertia.
template <class S>
FactorSummary summary_of(const PanelFactors<S>& factors);

/// The determinant's phase, and the logarithm of its modulus.
template <class S>
std::pair<Wide<S>, double> log_determinant_of(const PanelFactors<S>& factors);

/// `emit(is_upper, row, column, value)` for the nonzeros of L and D Uᵀ by their steps, with the scales
/// undone.
template <class S>
void list_triangles(const PanelFactors<S>& factors,
                    const std::function<void(bool, Index, Index, Wide<S>)>& emit);

}  // namespace resolvent::detail::host
