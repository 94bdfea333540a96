#include "factor/triangular/factor_operator.hpp"

#include "core/launch.hpp"

namespace resolvent::detail {

template <class V>
FactorOperator<V>::FactorOperator(Backend& backend, const Pattern& factors, const Elimination& elimination,
                                  SparseFormat format, int max_columns)
    : Operator<V>(backend, factors.rows),
      lower_(backend, factors, elimination, Sweep::forward, format),
      upper_(backend, factors, elimination, Sweep::backward, format),
      in_place_(lower_.can_solve_in_place() && upper_.can_solve_in_place()),
      reciprocals_(backend, factors.rows),
      between_sweeps_(backend, in_place_ ? 0 : factors.rows * max_columns),
      tickets_(backend, in_place_ ? 0 : max_columns) {}

template <class V>
void FactorOperator<V>::set_values(const V* factors, const V* pivots, bool in_single_precision) {
  generate(this->backend(), this->rows(), reciprocals_.data(), ReciprocalOf<V>{pivots});
  lower_.set_values(factors, pivots, in_single_precision);
  upper_.set_values(factors, pivots, in_single_precision);
}

template <class V>
void FactorOperator<V>::prepare(const PrepareSweep<V>& kernel, int columns) const {
  const int passes = (kernel.reciprocals != nullptr ? 3 : 0) + (kernel.pending.data != nullptr ? 1 : 0);
  const Timed timed(this->backend(), "triangular prepare",
                    {.bytes = static_cast<double>(passes * this->rows() * columns * Index{sizeof(V)})});
  launch_teams(this->backend(),
               {grid_of_tiles(this->backend(), this->rows(), generate_batch<V>).teams, columns}, kernel);
}

template <class V>
void FactorOperator<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  const Index n = this->rows();
  const Columns<V> between{between_sweeps_.data(), n, y.count};
  prepare({n, stopped, reciprocals_.data(), x, y, between, tickets_.data()}, y.count);
  if (in_place_) {
    lower_.solve_in_place(y, stopped);
    upper_.solve_in_place(y, stopped);
    return;
  }
  lower_.solve_in_turn(y, between, tickets_.data(), stopped);
  prepare({.rows = n, .stopped = stopped, .pending = y, .tickets = tickets_.data()}, y.count);
  upper_.solve_in_turn(between, y, tickets_.data(), stopped);
}

#define RV_INSTANTIATE(V) template class FactorOperator<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
