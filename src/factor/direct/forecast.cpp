#include "factor/direct/forecast.hpp"

#include "factor/direct/device_analysis/device_order.hpp"
#include "factor/direct/device_analysis/scaling/device_scaling.hpp"
#include "factor/direct/device_analysis/tree/device_tree.hpp"
#include "factor/direct/host/factoriser.hpp"
#include "factor/direct/pivot_tests.hpp"
#include "factor/direct/readings.hpp"
#include "factor/factorisation.hpp"
#include "factor/launch.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail {

namespace {

template <class V>
Forecast forecast_of(const std::vector<host::FrontShape>& fronts, const host::Order& order,
                     host::Symmetry symmetry) {
  FactorSummary summary;
  for (const host::FrontShape& front : fronts)
    host::count_panel<V>(front.pivots, front.pivots + front.border, symmetry == host::Symmetry::none,
                         summary);
  return {static_cast<double>(summary.entries), summary.operations, {order.begin(), order.end()}};
}

template <class V>
Forecast forecast_on_host(Backend& backend, const Csr<V>& matrix, host::Symmetry symmetry,
                          const FactorWatch& watch) {
  const FactorPattern pattern(backend, matrix);
  const host::Pattern on_host = pattern.on_host(backend);
  return host::within_memory("the estimate of fill", on_host.view(), [&] {
    host::ScaledMatrix<Wide<V>> scaled;  // Cholesky's order does not depend on the values.
    if (symmetry != host::Symmetry::definite) {
      watch.report(FactorPhase::matching);
      scaled = scale_for_pivoting(on_host.view(), widened(values_on_host(backend, matrix, 0, pattern.view())),
                                  symmetry, watch);
    }
    const host::PatternView whole = scaled.pattern_for(on_host.view());
    const auto blocks =
        symmetry == host::Symmetry::none ? find_diagonal_blocks(whole, scaled.values, watch) : std::nullopt;
    const host::EliminationTree tree = order_for_factors(blocks ? blocks->pattern.view() : whole, {},
                                                         scaled.partners, Threads(backend), watch);
    Forecast forecast = forecast_of<V>(find_supernodes(tree).fronts, tree.order, symmetry);
    if (blocks) forecast.entries += static_cast<double>(blocks->couplings.items.size());
    return forecast;
  });
}

/// A matrix whose zeros make it singular is forecast by its pattern, since a shift may still factor it.
template <class V>
Forecast forecast_on_device(Backend& backend, const Csr<V>& matrix, host::Symmetry symmetry,
                            const FactorWatch& watch) {
  DeviceScaling<V> scaling(backend, matrix, symmetry, host::unbounded);
  ScaledGraph<Wide<V>> scaled{};
  try {
    watch.report(FactorPhase::matching);
    scaled = scaling.scale(matrix, 0, false, watch);
  } catch (const FactorisationError&) {
    scaled.graph = scaling.graph();
  }
  const Buffer<LocalIndex> order = least_fill_on_device(backend, scaled.graph, scaled.partners, watch);
  return forecast_of<V>(find_supernodes(backend, scaled.graph, order.data(), nullptr, scaled.partners).fronts,
                        download(backend, order.data(), order.size()), symmetry);
}

}  // namespace

template <class V>
Forecast forecast_factors(Backend& backend, const Csr<V>& matrix, Preconditioner kind,
                          const FactorWatch& watch) {
  const Timed timed(backend, "factor forecast");
  return backend.is_accelerator() ? forecast_on_device(backend, matrix, symmetry_of(kind), watch)
                                  : forecast_on_host(backend, matrix, symmetry_of(kind), watch);
}

#define RV_INSTANTIATE(V) \
  template Forecast forecast_factors(Backend&, const Csr<V>&, Preconditioner, const FactorWatch&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
