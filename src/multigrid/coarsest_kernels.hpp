#pragma once

// Gauss-Jordan inversion in place, in double precision, a panel of pivots K at a time:
//   U = A(K, K)⁻¹ A(K, :),   L = A(:, K),   A ← A − L U,   A(K, :) ← U
// where the columns K of A are first replaced by those of the identity. Rows are not exchanged, which is
// stable where A + Aᴴ is definite.

#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

inline constexpr int pivots_per_panel = warp_size / 2;

/// A square matrix, row after row, whose size is a multiple of the panel's.
template <class W>
struct Square {
  W* entries;
  int size;

  RV_KERNEL W& operator()(int row, int col) const { return entries[Index{row} * size + col]; }
};

/// Into a matrix of zeros. Rows past the last are empty.
template <class V>
struct SpreadRows {
  Csr<V> matrix;
  double shift;
  const int* is_pinned;  ///< Null if no row is. A pin is a spring that doubles the diagonal.
  Square<Wide<V>> dense;
  double* diagonal;

  RV_KERNEL void operator()(Index index) const {
    const auto row = static_cast<int>(index);
    for (Index k = matrix.begin(row); k < matrix.end(row); ++k)
      dense(row, matrix.columns[k]) += widen(matrix.values[k]);
    const double size = modulus(dense(row, row));
    diagonal[row] = size > shift ? size : 1;
    if (size > 0) dense(row, row) += is_pinned != nullptr && is_pinned[row] != 0 ? size : shift;
  }
};

template <class W>
struct DiagonalModuli {
  Square<W> a;
  RV_KERNEL double operator()(Index row) const {
    return modulus(a(static_cast<int>(row), static_cast<int>(row)));
  }
};

/// Half of a warp's lanes hold the columns of A(K, K), and the others columns of A(K, :). Every warp does the
/// same row operations on both, which leaves its part of U. It also copies its part of L.
template <class W>
struct SolvePanel {
  static constexpr int occupancy = 2;
  static constexpr int panel = pivots_per_panel;
  Square<W> a;
  const double* diagonal;
  int first;
  Square<W> upper;
  Square<W> lower;  ///< Transposed.

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const auto own = [&](int lane) { return static_cast<int>(index) * panel + lane - panel; };
    auto columns = warp.template per_lane<Sums<W, panel>>();
    warp.each([&](int lane) {
      const int col = lane < panel ? first + lane : own(lane);
      const bool is_replaced = lane >= panel && index * panel == first;
      RV_UNROLL
      for (int i = 0; i < panel; ++i) {
        columns[lane][i] = is_replaced ? W{first + i == col ? 1.0 : 0.0} : a(first + i, col);
      }
      RV_UNROLL
      for (int i = 0; i < panel; ++i) {
        if (lane < panel) lower(lane, own(panel + i)) = a(own(panel + i), col);
      }
    });
    RV_UNROLL
    for (int k = 0; k < panel; ++k) {
      const auto multipliers = warp.broadcast(columns, k);
      const bool is_lost = modulus(multipliers[k]) < 1e-11 * diagonal[first + k];
      const W reciprocal = W{1} / (is_lost ? W{diagonal[first + k]} : multipliers[k]);
      warp.each([&](int lane) {
        const W scaled = columns[lane][k] * reciprocal;
        RV_UNROLL
        for (int i = 0; i < panel; ++i) columns[lane][i] -= multipliers[i] * scaled;
        columns[lane][k] = scaled;
      });
    }
    warp.each([&](int lane) {
      RV_UNROLL
      for (int i = 0; i < panel; ++i) {
        if (lane >= panel) upper(i, own(lane)) = columns[lane][i];
      }
    });
  }
};

template <class W>
struct EliminatePanel {
  static constexpr int occupancy = 4;
  Square<W> a;
  int first;
  Square<W> upper;
  Square<W> lower;

  RV_KERNEL bool in_panel(int i) const { return i >= first && i < first + pivots_per_panel; }

  RV_KERNEL void operator()(Index index) const {
    const int row = static_cast<int>(index) / a.size;
    const int col = static_cast<int>(index) % a.size;
    W entry = in_panel(col) ? W{} : a(row, col);
    RV_UNROLL
    for (int k = 0; k < pivots_per_panel; ++k) entry -= lower(k, row) * upper(k, col);
    a(row, col) = in_panel(row) ? upper(row - first, col) : entry;
  }
};

template <class V>
struct MultiplyByInverse {
  static constexpr int occupancy = 4;
  Index rows;
  Square<Wide<V>> inverse;
  Columns<const V> b;
  Columns<V> x;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each_warp(rows, [&](auto warp, Index row) {
      const Wide<V>* entries = &inverse(static_cast<int>(row), 0);
      const V* input = b[team.column()];
      auto sums = warp.template per_lane<Wide<V>>();
      warp.each([&](int lane) {
        for (int k = lane; k < rows; k += warp_size) sums[lane] += entries[k] * widen(input[k]);
      });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) x[team.column()][row] = static_cast<V>(sums[lane]);
      });
    });
  }
};

}  // namespace resolvent::detail
