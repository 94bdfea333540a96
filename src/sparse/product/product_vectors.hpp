#pragma once

#include "vector/operator.hpp"

namespace resolvent::detail {

/// The most columns that share one reading of the matrix.
inline constexpr int max_panel_width = 16;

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
  Columns<const V> piece_sums;  ///< Null if long rows are summed like the others.
  DotRequest<V> dots;           ///< None are wanted if it has no partials.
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

  RV_KERNEL Column column(int index) const {
    return {x[index], y[index], piece_sums[index], dots.u[index], {}};
  }

  RV_KERNEL V scaled(V sum, V partner) const { return scaling.applies ? scaling(sum, partner) : sum; }

  RV_KERNEL void finish_row(Column& own, Index row, V partner, V sum) const {
    own.y[row] = scaled(sum, partner);
    dots.add(partner, sum, own.dots);
  }

  /// Adds up what the team's threads hold of a column's dots, and leaves it where Partials looks for it.
  template <class Team>
  RV_KERNEL void store_dots(Team team, int index, const Dots<V>& own) const {
    const Dots<V> sum = team.sum(own);
    if (team.leads()) dots.partials[index * team.count() + team.index()] = sum;
  }

  /// Calls `multiply(column)` unless the team's column has stopped, and stores the team's dots.
  template <class Team, class Multiply>
  RV_KERNEL void run(Team team, Multiply multiply) const {
    const int index = team.column();
    if (stopped[index]) return;
    Column own = column(index);
    multiply(own);
    if (dots.partials != nullptr) store_dots(team, index, own.dots);
  }
};

}  // namespace resolvent::detail
