#pragma once

// A front in an accelerator's memory. It has one side if it is symmetric, and else two. Side 0 is its lower
// triangle, and side 1 the transpose of its upper one, so that the same code serves both.

#include "core/within_team.hpp"
#include "factor/direct/panels.hpp"
#include "factor/direct/pivot_tests.hpp"

namespace resolvent::detail {

/// Pivots are tried so many at a time: a thread holds a row of them in registers.
template <class S>
inline constexpr int pivot_block = is_complex<S> ? 16 : 32;

/// A front of up to this size is assembled and eliminated in a team's shared memory.
template <class S>
inline constexpr int largest_small_front = is_complex<S> ? 44 : 64;

/// What a team takes of a large front.
template <class S>
inline constexpr int front_tile_rows = is_complex<S> ? 64 : 128;
inline constexpr int front_tile_columns = 64;

/// So many scalars make the 16 bytes that are copied at once. Columns start on multiples of it.
template <class S>
inline constexpr int scalars_in_chunk = 16 / sizeof(S);

template <class S>
RV_KERNEL Index in_whole_chunks(Index scalars) {
  return ceil_div(scalars, scalars_in_chunk<S>) * scalars_in_chunk<S>;
}

/// The row at which a column starts in memory: that of the chunk with its diagonal.
template <class S>
RV_KERNEL LocalIndex start_of_chunk(LocalIndex row) {
  return row & -scalars_in_chunk<S>;
}

/// The sum of those starts for the columns up to this one, and so how much nearer it lies than in a
/// rectangle.
template <class S>
RV_KERNEL constexpr Index rows_left_out(LocalIndex column) {
  constexpr int chunk = scalars_in_chunk<S>;
  const LocalIndex start = column & -chunk;
  return Index{start} * (2 * column - start + 2 - chunk) / 2;
}

/// Consecutive columns of a trapezoid, from one that starts a chunk.
template <class S>
struct PackedColumns {
  S* first;
  Index stride;  ///< The entries in that one.

  RV_KERNEL S* operator[](int k) const { return first + (k * stride - rows_left_out<S>(k)); }
};

/// Its rows are those that the children delayed, its own pivots, and its border, in that order. The first two
/// kinds are fully summed.
template <class S>
struct DeviceFront {
  S* columns;       ///< The fully summed ones, a packed trapezoid for each side. They become the factors.
  S* contribution;  ///< The others, as packed triangles. They last until the parent is assembled.
  S* work;          ///< Of a large front: a block of columns for each side, and then those of W = U D.
  Index first_border;
  Index first_summed;  ///< In the lists of all the fronts' fully summed lines, and of their pivots.
  LocalIndex size;
  LocalIndex summed;
  LocalIndex first_pivot;  ///< A step of the symbolic order, as all labels are.
  LocalIndex pivots;
  LocalIndex first_child;
  LocalIndex children;

  RV_KERNEL LocalIndex delayed() const { return summed - pivots; }
  RV_KERNEL LocalIndex border() const { return size - summed; }
  RV_KERNEL Index stride() const { return in_whole_chunks<S>(size); }
  RV_KERNEL Index triangle() const { return Index{border()} * (border() + 1) / 2; }

  RV_KERNEL Index trapezoid() const { return summed * stride() - rows_left_out<S>(summed - 1); }

  /// These three are indexed by the front's rows, from the diagonal on.
  RV_KERNEL S* summed_column(int side, LocalIndex j) const {
    return PackedColumns<S>{side == 0 ? columns : columns + trapezoid(), stride()}[j];
  }
  RV_KERNEL PackedColumns<const S> summed_from(int side, LocalIndex j) const {
    return {summed_column(side, j), stride() - j};
  }
  RV_KERNEL S* column(int side, LocalIndex j) const {
    if (j < summed) return summed_column(side, j);
    const Index own = j - summed;
    return contribution + (side * triangle() + own * border() - own * (own - 1) / 2 - j);
  }
};

/// A fully summed row or column.
struct SummedLine {
  LocalIndex label;
  LocalIndex source;  ///< Its place in the list for the child that delayed it, or −1.
};

using host::PivotFailure;

/// How far a front's elimination has come. Its fully summed columns are the eliminated ones, the candidates,
/// and those that have failed.
struct FrontState {
  LocalIndex eliminated;
  LocalIndex end_of_candidates;
  LocalIndex start_of_pass;  ///< What was eliminated when the failed columns last became candidates.
  /// The rest of the front is updated once for each window of blocks. It lacks the terms of the pivots from
  /// `start_of_window` on, unless that window is over.
  int window;
  LocalIndex start_of_window;
  LocalIndex start_of_block;
  int tried;  ///< The block's columns, and those that passed the test on its own rows.
  int found;
  LocalIndex failed_label;
  PivotFailure failure;
  bool has_grown;
  bool is_too_large[pivot_block<double>];  ///< For each column of L in the block.

  /// Makes the failed columns candidates again.
  RV_KERNEL void reopen(LocalIndex summed) {
    start_of_pass = eliminated;
    end_of_candidates = summed;
  }
  RV_KERNEL LocalIndex first_pending(int current) const {
    return window == current ? start_of_window : eliminated;
  }
};

/// One team's share of a launch.
struct FrontTile {
  LocalIndex front;
  std::uint16_t row;
  std::uint16_t column;
};

/// What the kernels see of all the fronts.
template <class S>
struct DeviceFronts {
  const DeviceFront<S>* shapes;
  FrontState* states;
  InversePivot<S>* pivots;
  SummedLine* lines;  ///< For each fully summed place, one of each side: the row and then the column.
  host::Symmetry symmetry;
  double sign;  ///< That all the pivots of a definite matrix must have.
  host::PivotBounds bounds;

  RV_KERNEL int sides() const { return symmetry == host::Symmetry::none ? 2 : 1; }
  RV_KERNEL bool is_definite() const { return symmetry == host::Symmetry::definite; }
  RV_KERNEL SummedLine& line(int side, Index place) const { return lines[place * sides() + side]; }

  /// Where a block is worked on. Pivots that may fail need a copy, so that the front stays as it was.
  RV_KERNEL S* trial_column(const DeviceFront<S>& front, LocalIndex start_of_block, int side, int j) const {
    return is_definite() ? front.summed_column(side, start_of_block + j)
                         : front.work + (side * pivot_block<S> + j) * front.stride();
  }
  /// Column k of W, counted from the start of the window.
  RV_KERNEL S* scaled_column(const DeviceFront<S>& front, Index k) const {
    return front.work + (trial_columns() + k) * front.stride();
  }
  RV_KERNEL int trial_columns() const { return is_definite() ? 0 : sides() * pivot_block<S>; }
};

}  // namespace resolvent::detail
