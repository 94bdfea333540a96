#include "factor/direct/forecast.hpp"

#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"
#include "factor/plan.hpp"
#include "ordering/column_counts.hpp"
#include "ordering/orderings.hpp"
#include "ordering/pivoting.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail {

namespace {

/// What LU orders by COLAMD; or nothing if its pivots stay on the diagonal.
template <class V>
std::optional<host::Pattern> structure_for_pivoting(Backend& backend, const Csr<V>& matrix,
                                                    const Pattern& pattern, host::PatternView on_host) {
  using T = std::conditional_t<is_complex<V>, std::complex<RealOf<V>>, V>;
  using S = std::conditional_t<is_complex<V>, std::complex<double>, double>;
  const Buffer<V> spread(backend, pattern.entries);
  spread.zero();
  for_each(backend, pattern.rows, SpreadValues<V>{matrix, pattern, spread.data()});
  const std::vector<T> own = download(backend, reinterpret_cast<const T*>(spread.data()), spread.size());
  const std::vector<S> values(own.begin(), own.end());
  if (host::pivots_on_diagonal<S>(on_host, values, host::row_scales<S>(on_host, values))) return std::nullopt;
  return host::structure_to_factor<S>(on_host, values);
}

}  // namespace

template <class V>
Forecast forecast_factors(Backend& backend, const Csr<V>& matrix, Preconditioner kind, double limit) {
  const Timed timed(backend, "factor forecast");
  const FactorPattern pattern(backend, matrix);
  const host::Pattern on_host = pattern.on_host(backend);
  const host::PatternView view = on_host.view();
  return host::within_memory("the estimate of fill", view, [&] {
    const bool is_lu = kind == Preconditioner::lu;
    const auto pivoted = is_lu ? structure_for_pivoting(backend, matrix, pattern.view(), view) : std::nullopt;
    const bool dissects = FactorPlan(backend, matrix.rows, kind, {}).ordering == Ordering::nd;
    const host::Order order = pivoted    ? host::column_minimum_degree(pivoted->view())
                              : dissects ? host::nested_dissection(view)
                                         : host::approximate_minimum_degree(view);
    const host::ColumnCounts counts = pivoted ? host::count_pivoted_fill(pivoted->view(), order, limit)
                                              : host::count_symmetric_fill(view, order, limit);
    return Forecast{2 * counts.entries - static_cast<double>(matrix.rows),
                    counts.squares * flops_per_multiply_add<V> / (is_lu ? 1 : 2),
                    {order.begin(), order.end()}};
  });
}

#define RV_INSTANTIATE(V) template Forecast forecast_factors(Backend&, const Csr<V>&, Preconditioner, double);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
