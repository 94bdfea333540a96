#pragma once

// Finds the exponents of the scales. Where the diagonal is weak and there is no matching, they balance the
// matrix:
// 1. Each row with a diagonal entry is scaled by it. A coupling that then far outweighs it is heavy.
// 2. A row gives that scale up if it has more heavy couplings than most of those neighbours, as a regularised
//    constraint does. That lowers the fewest rows, which is the aim of the dual of a heaviest matching.
// 3. So does a row whose diagonal is negligible beside its constraints, if there are about as many of those
//    as of such rows. They can all be paired, as a late interior-point step's basic variables can.
// 4. The rows that are left are balanced among themselves (Ruiz, RAL-TR-2001-034). For LU a similarity comes
//    first, which evens out the unknowns' units and keeps the diagonal (Osborne, J. ACM 7(4), 1960).
// 5. The others are scaled by their largest entry in a column that has a scale, and all are balanced.
// Only the third step depends on a symmetric matrix's units, if each unknown is near a diagonal entry.

#include "factor/direct/analysis/scaling/rules.hpp"
#include "factor/direct/analysis/scaling/symmetric_graph.hpp"

namespace resolvent::detail::analysis {

using host::exponent_of;
using host::no_exponent;
using host::strong_within;
using host::Symmetry;

/// A matrix on its graph. Unless it is for LU, the two arrays are the same.
template <class S>
struct GraphValues {
  GraphView graph;
  S* values;
  S* mirror_values;
};

/// One side of the scaling: the rows, or the columns.
struct Side {
  static constexpr int no_shift = std::numeric_limits<int>::min();
  int* shifts;
  int* largest;  ///< The greatest exponent in each, with only the other side's shifts. Maximum::neutral if
                 ///< none.
};

/// Unless the factors are LU, the two sides are the same.
struct Shifts {
  Symmetry symmetry;
  Side rows;
  Side columns;
  int* diagonals;  ///< Their exponents, with no shifts.

  RV_KERNEL bool is_lu() const { return symmetry == Symmetry::none; }
  RV_KERNEL bool is_weak(Index i) const {
    return diagonals[i] + rows.shifts[i] + columns.shifts[i] < -strong_within;
  }
};

/// What the diagonal's test finds on its way.
struct DiagonalSurvey {
  FirstIndex weak;
  FirstIndex empty_row;
  FirstIndex empty_column;

  RV_KERNEL DiagonalSurvey& operator+=(const DiagonalSurvey& other) {
    weak += other.weak;
    empty_row += other.empty_row;
    empty_column += other.empty_column;
    return *this;
  }
};

/// LU's rows get a largest entry of about 1, and a symmetric matrix gets a diagonal of about 1. A definite
/// matrix is not surveyed. Blocks.
template <class S>
DiagonalSurvey find_plain_shifts(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts);

/// Follows find_plain_shifts(), for a weak diagonal. The work space has two entries for each row. Blocks.
template <class S>
void find_balanced_shifts(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts, int* work);

template <class S>
struct ReadDiagonal {
  GraphValues<S> matrix;
  Shifts shifts;

  RV_KERNEL void operator()(Index row) const {
    shifts.diagonals[row] = exponent_of(matrix.values[matrix.graph.diagonal_of(row)]);
    shifts.columns.shifts[row] =
        shifts.is_lu() ? 0 : host::plain_shift(shifts.diagonals[row], shifts.symmetry);
  }
};

template <class S>
struct ShiftedExponent {
  using Fold = Maximum;
  const S* values;
  const int* shifts;  ///< Null for the given units.

  RV_KERNEL int operator()(LocalIndex /*row*/, LocalIndex column, Index k) const {
    const int exponent = exponent_of(values[k]);
    const int shift = shifts != nullptr ? shifts[column] : 0;
    return exponent == no_exponent || shift == Side::no_shift ? int{Fold::neutral} : exponent + shift;
  }
};

struct ShiftByLargest {
  Side rows;

  RV_KERNEL void operator()(Index row) const {
    const int largest = rows.largest[row];
    rows.shifts[row] = largest == Maximum::neutral ? 0 : host::plain_shift(largest, Symmetry::none);
  }
};

struct SurveyDiagonal {
  using Sum = DiagonalSurvey;
  Shifts shifts;

  RV_KERNEL void operator()(Index i, Sum& survey) const {
    const int largest = shifts.columns.largest[i];
    const int own = shifts.diagonals[i];
    survey.weak.note(i, own == no_exponent || largest > own + shifts.rows.shifts[i] + strong_within);
    survey.empty_row.note(i, shifts.rows.largest[i] == Maximum::neutral);
    survey.empty_column.note(i, largest == Maximum::neutral);
  }
};

/// It compares aᵢⱼ aⱼᵢ with aᵢᵢ aⱼⱼ, which no scaling changes. With no counts it counts a row's heavy
/// couplings. With them, each neighbour across one votes for the row to yield, or against.
template <class S>
struct HeavyCoupling {
  using Fold = Total;
  const S* values;
  const S* mirror_values;
  const int* diagonals;
  const int* counts;

  RV_KERNEL int operator()(LocalIndex row, LocalIndex column, Index k) const {
    if (diagonals[row] == no_exponent || diagonals[column] == no_exponent) return 0;
    const int excess =
        exponent_of(values[k]) + exponent_of(mirror_values[k]) - diagonals[row] - diagonals[column];
    if (excess <= 2 * strong_within) return 0;
    return counts == nullptr || counts[row] > counts[column] ? 1 : -1;
  }
};

struct ShiftByDiagonal {
  Shifts shifts;
  const int* votes;

  RV_KERNEL void operator()(Index i) const {
    const bool yields = shifts.diagonals[i] == no_exponent || votes[i] > 0;
    shifts.columns.shifts[i] = yields ? Side::no_shift : 0;
    shifts.rows.shifts[i] = yields ? Side::no_shift : host::plain_shift(shifts.diagonals[i], shifts.symmetry);
  }
};

/// Whether a row's diagonal is negligible beside one of the largest entries of a constraint, which is a row
/// with no shift.
template <class S>
struct IsNegligible {
  using Fold = Maximum;
  static constexpr int negligible_below = -10;
  const S* values;
  const S* mirror_values;
  const int* diagonals;
  const int* shifts;
  const int* largest;

  RV_KERNEL int operator()(LocalIndex row, LocalIndex column, Index k) const {
    if (shifts[row] == Side::no_shift || shifts[column] != Side::no_shift) return 0;
    if (exponent_of(mirror_values[k]) + strong_within < largest[column]) return 0;
    return 2 * diagonals[row] - exponent_of(values[k]) - exponent_of(mirror_values[k]) < 2 * negligible_below;
  }
};

/// With no counts, it counts each constraint's negligible neighbours. With them, it adds up each negligible
/// row's shares of its constraints.
struct ShareOfConstraints {
  using Fold = Total;
  static constexpr int whole = 1 << 10;
  static constexpr int enough = 2 * whole / 3;
  const int* shifts;
  const int* is_negligible;
  const int* counts;

  RV_KERNEL int operator()(LocalIndex row, LocalIndex column, Index /*k*/) const {
    if (counts == nullptr) return shifts[row] == Side::no_shift ? is_negligible[column] : 0;
    return is_negligible[row] != 0 && shifts[column] == Side::no_shift ? whole / counts[column] : 0;
  }
};

/// The rows that would yield, less half of the constraints. A few are a matter of units, and keep their
/// scale.
struct WeighYieldingRows {
  using Sum = Index;
  const int* shifts;
  const int* shares;

  RV_KERNEL void operator()(Index i, Sum& balance) const {
    balance += shifts[i] == Side::no_shift ? -1 : shares[i] > ShareOfConstraints::enough ? 2 : 0;
  }
};

struct YieldToConstraints {
  Shifts shifts;
  const int* shares;

  RV_KERNEL void operator()(Index i) const {
    if (shares[i] > ShareOfConstraints::enough)
      shifts.rows.shifts[i] = shifts.columns.shifts[i] = Side::no_shift;
  }
};

enum class Sweep {
  similarity,  ///< Brings the largest entries of a row and of its column together.
  balance,     ///< Takes half of the largest entry's exponent from each shift that there is.
  extend,      ///< Gives a shift to those that have none, but have an entry whose other side does.
  complete,    ///< Gives 0 to those that still have none.
};

/// It counts the shifts that change.
struct UpdateShifts {
  using Sum = Index;
  Shifts shifts;
  Sweep sweep;

  RV_KERNEL int updated(int shift, int largest) const {
    const bool has_shift = shift != Side::no_shift;
    if (sweep == Sweep::complete) return has_shift ? shift : 0;
    if (largest == Maximum::neutral || has_shift != (sweep == Sweep::balance)) return shift;
    return host::bounded_shift(has_shift ? shift - (shift + largest) / 2 : -largest);
  }

  RV_KERNEL void update(const Side& side, Index i, Sum& changed) const {
    const int shift = updated(side.shifts[i], side.largest[i]);
    changed += shift != side.shifts[i] ? 1 : 0;
    side.shifts[i] = shift;
  }

  /// Half of the difference would overshoot, since the other end of a coupling moves too.
  RV_KERNEL void trade(Index i, Sum& changed) const {
    int& row = shifts.rows.shifts[i];
    int& column = shifts.columns.shifts[i];
    if (row == Side::no_shift) return;
    const int step = (row + shifts.rows.largest[i] - column - shifts.columns.largest[i]) / 3;
    row = host::bounded_shift(row - step);
    column = host::bounded_shift(column + step);
    changed += step != 0 ? 1 : 0;
  }

  RV_KERNEL void operator()(Index i, Sum& changed) const {
    if (sweep == Sweep::similarity) return trade(i, changed);
    update(shifts.rows, i, changed);
    if (shifts.is_lu()) update(shifts.columns, i, changed);
  }
};

}  // namespace resolvent::detail::analysis
