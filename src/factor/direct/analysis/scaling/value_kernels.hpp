#pragma once

// The kernels that put a matrix's values on its graph, scale them, and compare them with their mirror images.

#include "factor/direct/analysis/scaling/shifts.hpp"

namespace resolvent::detail::analysis {

template <class V>
struct LoadOntoGraph {
  const V* given;
  GraphValues<Wide<V>> matrix;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    const Wide<V> value = matrix.values[k] = matrix.graph.value_of(row, k, given);
    if (matrix.mirror_values != matrix.values) matrix.mirror_values[matrix.graph.mirror_of(k)] = value;
  }
};

/// A rule of for_each_row. It adds the same as ShiftDiagonal, without one thread's loop over a row.
template <class S>
struct AddToDiagonal {
  using Sum = Highest<double>;
  GraphValues<S> matrix;
  double shift;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL double load(Index /*row*/, Index k) const { return modulus(matrix.values[k]); }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, double size, Sum& largest) { largest += {size}; }

  RV_KERNEL void finish(Index row, const Sum& largest) const {
    const Index k = matrix.graph.diagonal_of(row);
    const S diagonal = matrix.values[k];
    const S unit = diagonal == S{} ? S{largest.value > 0 ? largest.value : 1} : diagonal;
    matrix.mirror_values[k] = matrix.values[k] = diagonal + shift * unit;
  }
};

/// What each row's scale is lowered by.
struct Lightening {
  Pattern matrix;
  Pattern graph;
  Symmetry symmetry;

  /// The graph's row also holds the matrix's column, and the matrix's row may hold repeats.
  RV_KERNEL int operator()(Index row) const {
    return host::lightening(std::min(matrix.length(row), graph.length(row)), graph.rows, symmetry);
  }
};

struct FormScales {
  Shifts shifts;
  Lightening lightening;
  double* row_scales;
  double* column_scales;

  RV_KERNEL void operator()(Index i) const {
    row_scales[i] = std::ldexp(1.0, shifts.rows.shifts[i] - lightening(i));
    if (shifts.is_lu()) column_scales[i] = std::ldexp(1.0, shifts.columns.shifts[i]);
  }
};

template <class S>
struct ApplyScales {
  GraphValues<S> matrix;
  const double* row_scales;
  const double* column_scales;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    const LocalIndex column = matrix.graph.columns[k];
    matrix.values[k] = matrix.values[k] * row_scales[row] * column_scales[column];
    if (matrix.mirror_values != matrix.values)
      matrix.mirror_values[k] = matrix.mirror_values[k] * row_scales[column] * column_scales[row];
  }
};

/// The first row of the scaled matrix with an entry that does not match its mirror image.
template <class S>
struct FindAsymmetry {
  using Sum = FirstIndex;
  GraphValues<S> matrix;
  Lightening lightening;
  Symmetry symmetry;
  double tolerance;

  RV_KERNEL void operator()(LocalIndex row, Index k, Sum& first) const {
    const GraphView& graph = matrix.graph;
    const S value = matrix.values[k];
    const S other = host::mirrored(matrix.values[graph.mirror_of(k)], symmetry);
    if (!host::differs(value, other, 0, tolerance) || graph.origin_of(row, k) == no_entry) return;
    const double unit = std::ldexp(1.0, -lightening(row) - lightening(graph.columns[k]));
    first.note(row, host::differs(value, other, unit, tolerance));
  }
};

}  // namespace resolvent::detail::analysis
