#include "factor/direct/analysis/scaling/shifts.hpp"

namespace resolvent::detail::analysis {

namespace {

/// A sweep halves the exponents that are out of balance, so this is enough for the range of a double.
constexpr int most_sweeps = 10;

template <class S>
void find_largest_in_rows(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts) {
  fold_rows(backend, matrix.graph, ShiftedExponent<S>{matrix.values, shifts.columns.shifts},
            shifts.rows.largest);
}

template <class S>
void find_largest_in_columns(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts) {
  fold_rows(backend, matrix.graph, ShiftedExponent<S>{matrix.mirror_values, shifts.rows.shifts},
            shifts.columns.largest);
}

template <class S>
void sweep_until_settled(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts, Sweep sweep) {
  for (int done = 0; done < most_sweeps; ++done) {
    find_largest_in_columns(backend, matrix, shifts);
    if (shifts.is_lu()) find_largest_in_rows(backend, matrix, shifts);
    if (sum_of_items(backend, matrix.graph.rows, UpdateShifts{shifts, sweep}) == 0) return;
  }
}

template <class S>
void yield_negligible_diagonals(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts,
                                int* work) {
  int* is_negligible = work;
  int* counts = work + matrix.graph.rows;
  int* largest = shifts.rows.largest;
  int* shares = largest;
  const int* own = shifts.rows.shifts;
  fold_rows(backend, matrix.graph, ShiftedExponent<S>{matrix.values, nullptr}, largest);
  fold_rows(backend, matrix.graph,
            IsNegligible<S>{matrix.values, matrix.mirror_values, shifts.diagonals, own, largest},
            is_negligible);
  fold_rows(backend, matrix.graph, ShareOfConstraints{own, is_negligible, nullptr}, counts);
  fold_rows(backend, matrix.graph, ShareOfConstraints{own, is_negligible, counts}, shares);
  if (sum_of_items(backend, matrix.graph.rows, WeighYieldingRows{own, shares}) > 0)
    each_item(backend, matrix.graph.rows, YieldToConstraints{shifts, shares});
}

}  // namespace

template <class S>
DiagonalSurvey find_plain_shifts(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts) {
  const Timed timed(backend, "scaling plain");
  const Index n = matrix.graph.rows;
  each_item(backend, n, ReadDiagonal<S>{matrix, shifts});
  if (shifts.symmetry == Symmetry::definite) return {};
  if (shifts.is_lu()) {
    find_largest_in_rows(backend, matrix, shifts);
    each_item(backend, n, ShiftByLargest{shifts.rows});
  }
  find_largest_in_columns(backend, matrix, shifts);
  return sum_of_items(backend, n, SurveyDiagonal{shifts});
}

template <class S>
void find_balanced_shifts(Backend& backend, const GraphValues<S>& matrix, const Shifts& shifts, int* work) {
  const Timed timed(backend, "scaling balanced");
  const Index n = matrix.graph.rows;
  int* counts = work;
  int* votes = work + n;
  fold_rows(backend, matrix.graph,
            HeavyCoupling<S>{matrix.values, matrix.mirror_values, shifts.diagonals, nullptr}, counts);
  fold_rows(backend, matrix.graph,
            HeavyCoupling<S>{matrix.values, matrix.mirror_values, shifts.diagonals, counts}, votes);
  each_item(backend, n, ShiftByDiagonal{shifts, votes});
  yield_negligible_diagonals(backend, matrix, shifts, work);
  if (shifts.is_lu()) sweep_until_settled(backend, matrix, shifts, Sweep::similarity);
  sweep_until_settled(backend, matrix, shifts, Sweep::balance);
  sweep_until_settled(backend, matrix, shifts, Sweep::extend);
  sum_of_items(backend, n, UpdateShifts{shifts, Sweep::complete});
  sweep_until_settled(backend, matrix, shifts, Sweep::balance);
}

#define RV_INSTANTIATE(S)                                                                    \
  template DiagonalSurvey find_plain_shifts(Backend&, const GraphValues<S>&, const Shifts&); \
  template void find_balanced_shifts(Backend&, const GraphValues<S>&, const Shifts&, int*);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
