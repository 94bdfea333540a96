#include "vector/operator.hpp"

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

template <class V>
void copy_columns(Backend& backend, Index n, Columns<const V> from, Columns<V> to, StopFlags stopped) {
  launch_teams(backend, {grid_of_tiles(backend, n, generate_batch<V>).teams, to.count},
               CopyColumns<V>{n, from, to, stopped});
}

template <class V>
Partials<Dots<V>> find_dots(Backend& backend, Index n, Columns<const V> y, DotRequest<V> dots,
                            StopFlags stopped) {
  const double entries = static_cast<double>(n) * y.count;
  const Timed timed(backend, "solver dots",
                    {2 * entries * flops_per_multiply_add<V>, 2 * entries * sizeof(V)});
  const int teams = backend.teams(n, occupancy<DotsKernel<V>>);
  launch_teams(backend, {teams, y.count}, DotsKernel<V>{n, y, dots, stopped});
  return {dots.partials, teams};
}

template <class V>
Operator<V>::Operator(Backend& backend, Index rows) : Operator(backend, Communicator::alone(), rows) {}

template <class V>
Partials<Dots<V>> Operator<V>::apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                               StopFlags stopped) const {
  apply(x, y, stopped);
  return find_dots<V>(backend_, rows_, y, dots, stopped);
}

#define RV_INSTANTIATE(V)                                                               \
  template class Operator<V>;                                                           \
  template void copy_columns(Backend&, Index, Columns<const V>, Columns<V>, StopFlags); \
  template Partials<Dots<V>> find_dots(Backend&, Index, Columns<const V>, DotRequest<V>, StopFlags);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
