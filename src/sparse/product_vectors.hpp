#pragma once

#include "vector/operator.hpp"

namespace resolvent::detail {

/// Makes the product y = alpha A x + beta u, where u is the partner of the dots: so it needs no load of its
/// own.
template <class V>
struct Scaling {
  bool applies = false;
  V alpha{};
  V beta{};

  RV_KERNEL V operator()(V sum, V partner) const {
    return unfused_product(alpha, sum) + unfused_product(beta, partner);
  }
};

/// The vectors of y = A x, and the part that all of the product's kernels share.
template <class V>
struct ProductVectors {
  Columns<const V> x;
  Columns<V> y;
  Columns<const V> piece_sums;
  DotRequest<V> dots;  ///< None are wanted if it has no partials.
  StopFlags stopped;
  Scaling<V> scaling{};

  /// One right-hand side's vectors, and one thread's share of its dots.
  struct Column {
    const V* x;
    V* y;
    const V* piece_sums;
    const V* u;
    Dots<V> dots;

    /// The row's entry of u. Ask for it before summing the row, so that the loads overlap.
    RV_KERNEL V partner(Index row) const { return u != nullptr ? u[row] : V{}; }
  };

  RV_KERNEL void finish_row(Column& column, Index row, V partner, V sum) const {
    column.y[row] = scaling.applies ? scaling(sum, partner) : sum;
    dots.add(partner, sum, column.dots);
  }

  /// Calls `multiply(column)` unless the team's column has stopped, and stores the team's dots.
  template <class Team, class Multiply>
  RV_KERNEL void run(Team team, Multiply multiply) const {
    const int index = team.column();
    if (stopped[index]) return;
    Column column{x[index], y[index], piece_sums[index], dots.u[index], {}};
    multiply(column);
    if (dots.partials != nullptr)
      Partials<Dots<V>>{dots.partials, team.count()}.store(team, team.sum(column.dots));
  }
};

}  // namespace resolvent::detail
