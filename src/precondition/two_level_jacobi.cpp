#include "precondition/two_level_jacobi.hpp"

namespace resolvent::detail {

template <class V>
TwoLevelJacobi<V>::TwoLevelJacobi(std::shared_ptr<const Operator<V>> jacobi, const Communicator& ranks,
                                  const Wide<V>* weight, bool is_adjoint, int columns)
    : Operator<V>(jacobi->backend(), ranks, jacobi->rows()),
      jacobi_(std::move(jacobi)),
      weight_(weight),
      is_adjoint_(is_adjoint),
      sums_(this->backend(), Index{this->backend().max_teams()} * columns),
      global_sums_(this->backend(), ranks, columns * Index{sizeof(Wide<V>)}) {}

template <class V>
Partials<Dots<V>> TwoLevelJacobi<V>::apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                                     StopFlags stopped) const {
  Backend& backend = this->backend();
  const Index rows = this->rows();
  const double entries = static_cast<double>(rows) * y.count;
  const Timed timed(backend, "jacobi apply", {entries * flops_per_multiply_add<V>, 4 * entries * sizeof(V)});
  const int teams = backend.teams(rows, DivideAndAddConstant<V>::occupancy);
  const Partials<Wide<V>> sums{sums_.data(), teams};
  launch_teams(backend, {teams, y.count}, RestrictToConstant<V>{rows, x, sums, stopped});
  launch_teams(backend, {teams, y.count},
               DivideAndAddConstant<V>{rows, jacobi_->divisors(), weight_, is_adjoint_,
                                       global_sums_(sums, y.count), x, y, dots, stopped});
  return {dots.partials, teams};
}

template <class V>
Wide<V> coarse_weight(Backend& backend, const Communicator& ranks, const SplitCsr<V>& matrix) {
  Dots<V> own = reduce(backend, matrix.local.entries, SumValuesAndModuli<V>{matrix.local.values});
  own += reduce(backend, matrix.off_rank.entries, SumValuesAndModuli<V>{matrix.off_rank.values});
  const Dots<V> all = ranks.total(own);
  constexpr double roundings = 1024;
  return modulus(all.cross) > roundings * epsilon<V> * all.square ? Wide<V>{1} / all.cross : Wide<V>{};
}

#define RV_INSTANTIATE(V)           \
  template class TwoLevelJacobi<V>; \
  template Wide<V> coarse_weight(Backend&, const Communicator&, const SplitCsr<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
