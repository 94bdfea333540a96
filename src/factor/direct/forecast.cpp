#include "factor/direct/forecast.hpp"

#include "factor/direct/factoriser.hpp"
#include "factor/factorisation.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail {

template <class V>
Forecast forecast_factors(Backend& backend, const Csr<V>& matrix, Preconditioner kind,
                          const FactorWatch& watch) {
  const Timed timed(backend, "factor forecast");
  const FactorPattern pattern(backend, matrix);
  const host::Pattern on_host = pattern.on_host(backend);
  return host::within_memory("the estimate of fill", on_host.view(), [&] {
    const host::Symmetry symmetry = symmetry_of(kind);
    host::ScaledMatrix<Wide<V>> scaled;  // Cholesky's order does not depend on the values.
    if (symmetry != host::Symmetry::definite) {
      watch.report(FactorPhase::matching);
      scaled = scale_for_pivoting(on_host.view(), widened(values_on_host(backend, matrix, 0, pattern.view())),
                                  symmetry, watch);
    }
    const host::EliminationTree tree =
        order_for_factors(scaled.pattern_for(on_host.view()), {}, scaled.partners, Threads(backend), watch);
    const host::Supernodes found = find_supernodes(tree);
    const double triangles = symmetry == host::Symmetry::none ? 2 : 1;
    const double entries = triangles * found.entries() - (triangles - 1) * static_cast<double>(matrix.rows);
    return Forecast{entries,
                    triangles * found.multiplications() * flops_per_multiply_add<V>,
                    {tree.order.begin(), tree.order.end()}};
  });
}

#define RV_INSTANTIATE(V) \
  template Forecast forecast_factors(Backend&, const Csr<V>&, Preconditioner, const FactorWatch&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
