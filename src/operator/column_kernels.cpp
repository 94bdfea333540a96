#include "operator/column_kernels.hpp"

#include "core/launch.hpp"
#include "operator/row_weights.hpp"

namespace resolvent::detail {

template <class V>
void copy_or_conjugate(Backend& backend, const CopyOrConjugate<V>& kernel) {
  launch_teams(backend, {grid_of_tiles(backend, kernel.rows).teams, kernel.out.count}, kernel);
}

template <class V>
void add_columns(Backend& backend, const AddColumns<V>& kernel) {
  launch_teams(backend, {grid_of_tiles(backend, kernel.rows, generate_batch<V>).teams, kernel.out.count},
               kernel);
}

template <class V>
void weigh_rows(Backend& backend, const WeighRowsOf<V>& kernel) {
  const double entries = static_cast<double>(kernel.rows) * kernel.y.count;
  const Timed timed(backend, "solver row weights",
                    {entries * flops_per_multiply_add<V> / 2, 2 * entries * sizeof(V)});
  launch_teams(backend, {grid_of_tiles(backend, kernel.rows, generate_batch<V>).teams, kernel.y.count},
               kernel);
}

#define RV_INSTANTIATE(V)                                               \
  template void copy_or_conjugate(Backend&, const CopyOrConjugate<V>&); \
  template void add_columns(Backend&, const AddColumns<V>&);            \
  template void weigh_rows(Backend&, const WeighRowsOf<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
