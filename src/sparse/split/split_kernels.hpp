#pragma once

#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Adds the off-rank block's sums to y, and what that changes in uᴴy to the local product's partial sums.
template <class V>
struct AddOffRankSums {
  Index count;
  const LocalIndex* rows;  ///< Null for all.
  Columns<const V> sums;
  Columns<V> y;
  Columns<const V> u;
  Partials<Dots<V>> dots;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    const auto change = team.template reduce<Wide<V>>(count, [&](Index i, Wide<V>& sum) {
      const Index row = rows != nullptr ? rows[i] : i;
      const V before = y[column][row];
      const V after = y[column][row] = before + sums[column][i];
      if (dots.data != nullptr) sum += conj(widen(u[column][row])) * (widen(after) - widen(before));
    });
    if (dots.data != nullptr && team.leads()) dots.data[column * dots.count + team.index()].cross += change;
  }
};

struct AddOffsets {
  const Index* first;
  const Index* second;

  RV_KERNEL Index operator()(Index row) const { return first[row] + second[row]; }
};

/// Moves a block's entries to their places in the joined rows: after so many of the other block's.
template <class Value>
struct PlaceEntries {
  const LocalIndex* rows;
  const Index* others_before;
  const Value* from;
  Value* to;

  RV_KERNEL void operator()(Index k) const { to[k + others_before[rows[k]]] = from[k]; }
};

template <class Value, class Position>
struct PickEntries {
  const Value* values;
  const Position* positions;

  RV_KERNEL Value operator()(Index k) const { return values[positions[k]]; }
};

}  // namespace resolvent::detail
