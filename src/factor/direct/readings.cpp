#include "factor/direct/readings.hpp"

namespace resolvent::detail::host {
namespace {

template <class S, class Visit>
void for_each_pivot_block(const PanelFactors<S>& factors, Visit visit) {
  for (const PanelStore<S>& store : factors.stores) {
    for (const InversePivot<S>& pivot : store.pivots) {
      if (pivot.partner >= 0) visit(&pivot);
    }
  }
}

/// By Sylvester's law it is that of D, and so of D⁻¹.
template <class S>
Inertia inertia_of(const PanelFactors<S>& factors) {
  Inertia inertia;
  for_each_pivot_block(
      factors, [&](const InversePivot<S>* block) { inertia.negative += negative_eigenvalues(block); });
  inertia.positive = factors.size() - inertia.negative;
  return inertia;
}

/// A cycle of k items is k − 1 exchanges.
bool is_odd_permutation(const std::vector<StepOrigin>& origins) {
  std::vector<bool> is_seen(origins.size());
  bool is_odd = false;
  for (std::size_t first = 0; first < origins.size(); ++first) {
    if (is_seen[first]) continue;
    for (std::size_t at = origins[first].index; at != first; at = origins[at].index) {
      is_seen[at] = true;
      is_odd = !is_odd;
    }
  }
  return is_odd;
}

/// Entry (i, j) of a panel's L or U.
template <class S>
S trapezoid_entry(const PanelStore<S>& store, const FactorPanel& panel, bool upper, Index i, Index j) {
  return i > j ? store.values.data()[panel.first_value_of(upper) + i + j * panel.rows]
               : static_cast<S>(i == j ? 1 : 0);
}

}  // namespace

template <class S>
FactorSummary summary_of(const PanelFactors<S>& factors) {
  FactorSummary summary;
  for (const PanelStore<S>& store : factors.stores) {
    for (const FactorPanel& panel : store.panels)
      count_panel<S>(panel.pivots, panel.rows, factors.has_upper(), summary);
  }
  summary.entries += std::ssize(factors.couplings);
  if (is_hermitian(factors.symmetry)) summary.inertia = inertia_of(factors);
  return summary;
}

template <class S>
std::pair<Wide<S>, double> log_determinant_of(const PanelFactors<S>& factors) {
  Wide<S> phase{is_odd_permutation(factors.rows) != is_odd_permutation(factors.columns) ? -1.0 : 1.0};
  double logarithm = 0;
  for_each_pivot_block(factors, [&](const InversePivot<S>* block) {
    const Wide<S> of_inverse = widen(determinant_of_block(block));
    phase *= conj(of_inverse) / modulus(of_inverse);
    logarithm -= std::log(modulus(of_inverse));
  });
  for (Index step = 0; step < factors.size(); ++step)
    logarithm -= std::log(factors.rows[step].scale) + std::log(factors.columns[step].scale);
  return {phase / modulus(phase), logarithm};
}

template <class S>
void list_triangles(const PanelFactors<S>& factors,
                    const std::function<void(bool, Index, Index, Wide<S>)>& emit) {
  for (const PanelStore<S>& store : factors.stores) {
    for (const FactorPanel& panel : store.panels) {
      const auto of_upper = [&](Index i, Index j) {
        return mirrored(trapezoid_entry(store, panel, factors.has_upper(), i, j), factors.symmetry);
      };
      for (Index j = 0; j < panel.pivots; ++j) {
        const Index step = panel.first_step + j;
        const double scale = factors.rows[step].scale;
        // Row j of D has `own` on its diagonal, and `coupling` at its partner.
        const InversePivot<S>* pivot = &store.pivots[step - store.first_step];
        const S determinant = determinant_of_block(pivot + std::min(pivot->partner, 0));
        const S own = (pivot->partner == 0 ? S{1} : pivot[pivot->partner].diagonal) / determinant;
        const S coupling = -pivot->coupling / determinant;
        for (Index i = j + std::min(pivot->partner, 0); i < panel.rows; ++i) {
          const LocalIndex row = store.lower_steps[panel.first_index + i];
          const LocalIndex column = store.steps(factors.has_upper())[panel.first_index + i];
          const S lower = trapezoid_entry(store, panel, false, i, j);
          const S upper = own * of_upper(i, j) + coupling * of_upper(i, j + pivot->partner);
          if (lower != S{}) emit(false, row, step, widen(lower) * scale / factors.rows[row].scale);
          if (upper != S{}) emit(true, step, column, widen(upper) / scale / factors.columns[column].scale);
        }
      }
    }
  }
}

#define RV_INSTANTIATE(S)                                                         \
  template FactorSummary summary_of(const PanelFactors<S>&);                      \
  template std::pair<Wide<S>, double> log_determinant_of(const PanelFactors<S>&); \
  template void list_triangles(const PanelFactors<S>&,                            \
                               const std::function<void(bool, Index, Index, Wide<S>)>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
