#pragma once

#include "precondition/small_solve.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Which of each cell's unknowns, or equations, is meant.
struct PlaceInCell {
  int size;
  int index;

  RV_KERNEL Index in(Index cell) const { return cell * size + index; }
};

/// 1 at that place, and 0 at the others.
template <class V>
struct Indicator {
  PlaceInCell place;
  RV_KERNEL V operator()(Index i) const { return static_cast<int>(i) % place.size == place.index ? 1 : 0; }
};

/// Entry i is ⌊i × numerator / denominator⌋.
template <class Integer>
struct Multiples {
  int numerator;
  int denominator;
  RV_KERNEL Integer operator()(Index i) const { return static_cast<Integer>(i * numerator / denominator); }
};

/// Column j gets each row's entry for unknown j of its own cell. It starts as zeros.
template <class V>
struct ListCellBlocks {
  Csr<V> matrix;
  Columns<V> blocks;

  RV_KERNEL void operator()(Index row) const {
    const Index first = row - static_cast<int>(row) % blocks.count;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      if (const Index j = matrix.columns[k] - first; j >= 0 && j < blocks.count)
        blocks[static_cast<int>(j)][row] += matrix.values[k];
    }
  }
};

/// Adds up |sum| / |own|, or 1 if that is less, where `own` is an equation's entry for one unknown of its
/// cell. The sum is of that equation's entries for the unknown in all cells: column 0 of `sums`, by row. With
/// `by_columns`, it is of the unknown's entries in that equation of all cells: a column for each equation.
template <class V>
struct AddImbalances {
  using Sum = double;
  PlaceInCell unknown;
  Columns<const V> blocks;
  Columns<const V> sums;
  bool by_columns;

  RV_KERNEL void operator()(Index row, Sum& total) const {
    const int equation = static_cast<int>(row) % unknown.size;
    const double sum = modulus(by_columns ? sums[equation][row - equation + unknown.index] : sums[0][row]);
    const double own = modulus(blocks[unknown.index][row]);
    total += sum < own ? sum / own : 1;
  }
};

/// A cell's weights w solve wᵀC = eₚᵀ, and are then scaled to a 1-norm of 1. C is its diagonal block, whose
/// columns other than the pressure's give way to the column sums if there are any. If C is singular, the
/// weights are equal.
template <class V>
struct WeighEquations {
  static constexpr int occupancy = 4;
  PlaceInCell pressure;
  Columns<const V> blocks;
  Columns<const V> column_sums;
  V* work;
  V* weights;

  RV_KERNEL void operator()(Index cell) const {
    // Where nothing accumulates, the sums are only rounding errors, and the diagonal block then decides.
    constexpr auto share_of_block = static_cast<RealOf<V>>(64 * epsilon<V>);
    const int size = pressure.size;
    const Index first = cell * size;
    const SmallMatrix<V> transposed{work + first * size, size, size};
    const SmallMatrix<V> w{weights + first, size, 1};
    for (int unknown = 0; unknown < size; ++unknown) {
      const bool takes_sums = column_sums.data != nullptr && unknown != pressure.index;
      w(unknown, 0) = unknown == pressure.index ? 1 : 0;
      for (int equation = 0; equation < size; ++equation) {
        const V own = blocks[unknown][first + equation];
        transposed(unknown, equation) =
            takes_sums ? column_sums[equation][first + unknown] + share_of_block * own : own;
      }
    }
    const bool is_solved = solve_small(transposed, w);
    RealOf<V> norm = 0;
    for (int equation = 0; equation < size; ++equation) norm += modulus(w(equation, 0));
    for (int equation = 0; equation < size; ++equation)
      w(equation, 0) =
          is_solved && is_finite(norm) ? w(equation, 0) / norm : V{1} / static_cast<RealOf<V>>(size);
  }
};

/// A number for each cell: the weighted sum of its entries of x, less `subtracted` if there is any.
template <class V>
struct CombineInCells {
  Index cells;
  int size;
  const V* weights;
  Columns<const V> x;
  Columns<const V> subtracted;
  Columns<V> combined;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(cells, combined[column], [&](Index cell) {
      V sum = subtracted.data != nullptr ? -subtracted[column][cell] : V{};
      for (Index i = cell * size; i < (cell + 1) * size; ++i) sum += weights[i] * x[column][i];
      return sum;
    });
  }
};

/// Adds the adjoint of that combination, applied to a number for each cell.
template <class V>
struct SpreadOverCells {
  Index rows;
  int size;
  const V* weights;
  Columns<const V> of_cells;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(rows, y[column], [&](Index i) {
      return y[column][i] + conj(weights[i]) * of_cells[column][static_cast<int>(i) / size];
    });
  }
};

}  // namespace resolvent::detail
