#pragma once

#include "vector/operator.hpp"

namespace resolvent::detail {

/// y −= (nᴴy) n, from that dot's partial sums; with the next dots, if they have a place.
template <class V>
struct RemoveComponent {
  static constexpr int occupancy = 4;
  struct Inputs {
    V n, y, u;
  };

  Index rows;
  const V* n;
  Columns<V> y;
  Partials<Dots<V>> component;
  DotRequest<V> next;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    const V weight = static_cast<V>(component.total(team).cross);
    V* own = y[team.column()];
    const V* u = next.partials != nullptr ? next.u[team.column()] : n;
    const auto sum = team.template reduce_staged<Dots<V>>(
        rows,
        [&](Index i) {
          return Inputs{n[i], own[i], u[i]};
        },
        [&](Index i, const Inputs& in, Dots<V>& dots) {
          next.add(in.u, own[i] = in.y - weight * in.n, dots);
        });
    if (next.partials != nullptr) Partials<Dots<V>>{next.partials, team.count()}.store(team, sum);
  }
};

/// y = x / divisor, in double precision; with y's norm.
template <class V>
struct DivideAndMeasure {
  using Sum = SumOfSquares;
  const V* x;
  double divisor;
  V* y;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    sum.add(y[i] = static_cast<V>(widen(x[i]) / divisor));
  }
};

}  // namespace resolvent::detail
