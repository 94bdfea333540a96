#pragma once

#include "factor/incomplete/red_black.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

struct NumberByColour {
  const Index* blacks_before;
  RedBlackOrder order;

  RV_KERNEL void operator()(Index row) const {
    const Index before = blacks_before[row];
    const Index place = blacks_before[row + 1] > before ? order.reds + before : row - before;
    order.places[row] = static_cast<LocalIndex>(place);
    order.unknowns[place] = static_cast<LocalIndex>(row);
  }
};

/// One colour's rows of the matrix. A red row has no diagonal entry, and a black one has it last.
struct ColourRows {
  Pattern matrix;
  RedBlackOrder order;
  bool black;

  RV_KERNEL Index place(Index i) const { return black ? order.reds + i : i; }
  RV_KERNEL Index operator()(Index i) const {
    return matrix.length(order.unknowns[place(i)]) - (black ? 0 : 1);
  }

  /// `visit(position in the matrix, position in the row)`
  template <class Visit>
  RV_KERNEL void for_each_entry(Index i, Visit visit) const {
    const Index row = order.unknowns[place(i)];
    for (Index k = matrix.begin(row), end = matrix.end(row), next = 0; k < end; ++k) {
      if (matrix.columns[k] != row) {
        visit(k, next++);
      } else if (black) {
        visit(k, matrix.length(row) - 1);
      }
    }
  }
};

struct ListColourColumns {
  ColourRows rows;
  const Index* offsets;
  LocalIndex* columns;

  RV_KERNEL void operator()(Index i) const {
    const auto first_column = static_cast<LocalIndex>(rows.black ? 0 : rows.order.reds);
    rows.for_each_entry(i, [&, own = columns + offsets[i]](Index k, Index next) {
      own[next] = rows.order.places[rows.matrix.columns[k]] - first_column;
    });
  }
};

/// Copies a colour's values, and finds its pivots. The red rows come first. A bad pivot becomes zero.
template <class V>
struct FactorColour {
  static constexpr int occupancy = 4;
  ColourRows rows;
  const V* matrix_values;
  PivotRule<V> rule;
  const Index* offsets;
  V* values;
  V* pivots;

  RV_KERNEL void operator()(Index i) const {
    const Index row = rows.order.unknowns[rows.place(i)];
    const V diagonal = matrix_values[find_entry(rows.matrix, row, row)];
    V pivot = diagonal;
    rows.for_each_entry(i, [&, own = values + offsets[i]](Index k, Index next) {
      const V value = matrix_values[k];
      own[next] = rows.black ? value : -value / diagonal;
      const Index column = rows.matrix.columns[k];
      if (const Index mirror = rows.black && column != row ? find_entry(rows.matrix, column, row) : -1;
          mirror >= 0) {
        pivot -= value / pivots[rows.order.places[column]] * matrix_values[mirror];
      }
    });
    pivots[rows.place(i)] = rule.rejects(pivot, diagonal) ? V{} : pivot;
  }
};

/// [R⁻¹b_red; 0], by place.
template <class V>
struct SolveReds {
  RedBlackOrder order;
  const V* pivots;
  const V* b;

  RV_KERNEL V operator()(Index place) const {
    return place < order.reds ? b[order.unknowns[place]] / pivots[place] : V{};
  }
};

/// reduced = b_black − reduced, with its norm.
template <class V>
struct SubtractFromBlacks {
  using Sum = SumOfSquares;
  RedBlackOrder order;
  const V* b;
  V* reduced;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    sum.add(reduced[i] = b[order.unknowns[order.reds + i]] - reduced[i]);
  }
};

/// x, given the reduced solution and −R⁻¹F times it.
template <class V>
struct JoinColours {
  SolveReds<V> reds;
  const V* red_part;
  const V* reduced;
  RealOf<V> scale;

  RV_KERNEL V operator()(Index row) const {
    const Index place = reds.order.places[row];
    return place < reds.order.reds ? reds(place) + scale * red_part[place]
                                   : scale * reduced[place - reds.order.reds];
  }
};

}  // namespace resolvent::detail
