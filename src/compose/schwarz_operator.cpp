#include "compose/schwarz_operator.hpp"

namespace resolvent::detail {

template <class V>
Schwarz<V>::Schwarz(const HaloPlan& plan, SchwarzType type, Orientation orientation,
                    SharedOperator<V> inverse, bool is_empty, int columns)
    : Operator<V>(plan.backend(), plan.ranks(), plan.ghosts().own()),
      plan_(plan),
      overlaps_(plan.ranks().any(plan.ghosts().count() > 0)),
      inverse_(std::move(inverse)),
      is_empty_(is_empty) {
  if (!overlaps_) return;
  vectors_ = Buffer<V>(this->backend(), 2 * (this->rows() + plan_.ghosts().count()) * columns);
  vectors_.zero();  // Ghosts that are not fetched stay so, as does the solution of an empty subdomain.
  if (type == SchwarzType::basic || orientation == Orientation::plain) fetch_.emplace(plan_, columns);
  if (type == SchwarzType::basic || orientation == Orientation::adjoint) return_.emplace(plan_, columns);
}

template <class V>
void Schwarz<V>::solve(Columns<const V> x, Columns<V> y, Index rows, StopFlags stopped) const {
  if (inverse_ != nullptr) return inverse_->apply(x, y, stopped);
  if (!is_empty_) copy_columns(this->backend(), rows, x, y, stopped);
}

template <class V>
void Schwarz<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  const Index own = this->rows();
  if (!overlaps_) return solve(x, y, own, stopped);
  const Index size = own + plan_.ghosts().count();
  const Columns<V> rhs{vectors_.data(), size, y.count};
  const Columns<V> solution{vectors_.data() + vectors_.size() / 2, size, y.count};
  const auto ghosts_of = [&](Columns<V> all) { return Columns<V>{all.data + own, size, y.count}; };

  const auto take_own = [&] { copy_columns(this->backend(), own, x, rhs, stopped); };
  fetch_ ? (*fetch_)(x, ghosts_of(rhs), take_own) : take_own();
  solve(rhs, solution, size, stopped);
  const auto keep_own = [&] { copy_columns<V>(this->backend(), own, solution, y, stopped); };
  return_ ? (*return_)(ghosts_of(solution), y, stopped, keep_own) : keep_own();
}

#define RV_INSTANTIATE(V) template class Schwarz<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
