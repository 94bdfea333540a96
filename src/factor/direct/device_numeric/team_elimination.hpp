#pragma once

// One team eliminates a dense matrix a pivot at a time, with the tests of pivot_tests.hpp. It serves small
// fronts, the diagonal blocks of large ones, and the columns that those blocks have left.

#include "factor/direct/device_numeric/device_front.hpp"
#include "factor/direct/device_numeric/sharing.hpp"

namespace resolvent::detail {

/// A matrix in shared memory, with an odd stride so that a row lies in all the banks.
template <class S, int Size>
struct SharedMatrix {
  static constexpr int batch = 1;
  static constexpr int stride = Size | 1;
  S* values;
  LocalIndex size;

  RV_KERNEL S& operator()(int side, int i, int j) const {
    return values[side == 0 ? i + j * stride : j + i * stride];
  }
};

/// The fully summed columns of a front in device memory.
template <class S>
struct SummedColumns {
  static constexpr int batch = 4;
  DeviceFront<S> front;
  LocalIndex size = front.size;

  RV_KERNEL S& operator()(int side, int i, int j) const { return front.summed_column(side, j)[i]; }
};

/// Entry i of column j for side 0, or of row j for side 1, of a matrix that has both sides.
template <class Matrix>
RV_KERNEL auto& entry_of_line(const Matrix& matrix, int side, int i, int j) {
  return i > j ? matrix(side, i, j) : matrix(i == j ? 0 : 1 - side, j, i);
}

/// Exchanges the pairs of entries that `places(i)` gives, for i in [first, last).
template <int Batch, class Places>
RV_KERNEL void swap_entries(int first, int last, Places places) {
  share_staged<gpu_team_size, Batch>(
      first, last,
      [&](int i) {
        const auto at = places(i);
        return Both<std::remove_pointer_t<decltype(at.first)>>{*at.first, *at.second};
      },
      [&](int i, auto values) {
        *places(i).first = values.second;
        *places(i).second = values.first;
      });
}

/// Exchanges the rows a < b for side 0, or the columns for side 1, or both if the matrix is symmetric.
template <class Matrix>
RV_KERNEL void exchange_lines(const Matrix& matrix, host::Symmetry symmetry, int side, int a, int b) {
  using S = std::remove_reference_t<decltype(matrix(0, 0, 0))>;
  if (symmetry == host::Symmetry::none) {
    swap_entries<Matrix::batch>(0, matrix.size, [&](int i) {
      return Both<S*>{&entry_of_line(matrix, 1 - side, i, a), &entry_of_line(matrix, 1 - side, i, b)};
    });
    return;
  }
  const auto one = [&](int i) { return i < a ? &matrix(0, a, i) : &matrix(0, i, a); };
  const auto other = [&](int i) {
    return i == a   ? &matrix(0, b, b)
           : i == b ? &matrix(0, b, a)
           : i < b  ? &matrix(0, b, i)
                    : &matrix(0, i, b);
  };
  share_staged<gpu_team_size, Matrix::batch>(
      0, matrix.size,
      [&](int i) {
        return Both<S>{*one(i), *other(i)};
      },
      [&](int i, Both<S> values) {
        const bool crosses_diagonal = a < i && i <= b;
        *one(i) = crosses_diagonal ? host::mirrored(values.second, symmetry) : values.second;
        *other(i) = crosses_diagonal ? host::mirrored(values.first, symmetry) : values.first;
      });
}

/// Entry (i, k) of L or U, from `scaled(i, k)`, which gives those of L D or U D.
template <class S, class Scaled>
RV_KERNEL S unit_entry(const InversePivot<S>* pivots, int i, int k, Scaled scaled) {
  const int partner = pivots[k].partner;
  if (i <= k || i == k + partner) return S{};
  const S own = scaled(i, k) * pivots[k].diagonal;
  return partner == 0 ? own : own + scaled(i, k + partner) * pivots[k + partner].coupling;
}

/// The largest entry of a column, and the largest in a fully summed row. A NaN counts as infinite.
struct ColumnSizes {
  double largest = 0;
  double largest_summed = 0;
  int row = -1;

  RV_KERNEL ColumnSizes& operator+=(const ColumnSizes& other) {
    largest = std::max(largest, other.largest);
    if (other.largest_summed > largest_summed ||
        (other.largest_summed == largest_summed && other.row < row)) {
      largest_summed = other.largest_summed;
      row = other.row;
    }
    return *this;
  }
};

/// From the row `first` on, without the diagonal and one other row.
template <class Team, class Matrix>
RV_KERNEL ColumnSizes measure_column(Team team, const Matrix& matrix, int sides, int first, int summed,
                                     int column, int skipped) {
  ColumnSizes own;
  share_staged<gpu_team_size, Matrix::batch>(
      first, matrix.size,
      [&](int i) { return i >= column ? matrix(0, i, column) : matrix(sides - 1, column, i); },
      [&](int i, auto value) {
        if (i == column || i == skipped) return;
        const double size = is_finite(value) ? host::magnitude(value) : host::unbounded;
        own += {size, i < summed ? size : 0, i};
      });
  return team.sum(own);
}

/// What the elimination is to do. A diagonal block cannot tell that a column has no pivot.
struct EliminationScope {
  int first;
  int summed;
  int most;             ///< It starts no pivot in this column, or after.
  int updated_columns;  ///< The later ones are left for a product.
  bool sees_whole_columns;
};

struct EliminationOutcome {
  int end;
  PivotFailure failure = PivotFailure::none;
  int failed_column = 0;
  bool has_grown = false;
};

/// The pivots' columns are left as those of L D and U D. `on_exchange(side, a, b)` is called by all threads.
template <class S, class Team, class Matrix, class OnExchange>
class TeamElimination {
 public:
  RV_KERNEL TeamElimination(Team team, const DeviceFronts<S>& rules, Matrix matrix, EliminationScope scope,
                            InversePivot<S>* pivots, OnExchange on_exchange)
      : team_(team),
        rules_(rules),
        matrix_(matrix),
        scope_(scope),
        pivots_(pivots),
        on_exchange_(on_exchange),
        outcome_{scope.first} {}

  /// If the next column fails, the last ones are tried, so that one exchange puts it out of the way. It ends
  /// when a whole pass finds nothing.
  RV_KERNEL EliminationOutcome run() {
    int& next = outcome_.end;
    int end_of_candidates = scope_.summed;
    int start_of_pass = next;
    for (int candidate = next; next < scope_.most && outcome_.failure == PivotFailure::none;) {
      const Choice choice = rules_.is_definite() ? test_definite() : test(candidate);
      if (choice.pivots > 0) take(choice);
      candidate = choice.pivots > 0 ? next : --end_of_candidates;
      if (end_of_candidates > next) continue;
      if (next == start_of_pass) break;
      candidate = start_of_pass = next;
      end_of_candidates = scope_.summed;
    }
    team_.sync();
    return outcome_;
  }

 private:
  /// For LU, the pivot's column and its row. Else the one or two unknowns.
  struct Choice {
    int pivots = 0;
    int first = 0;
    int second = 0;
  };

  RV_KERNEL bool is_lu() const { return rules_.symmetry == host::Symmetry::none; }
  RV_KERNEL S mirrored(S value) const { return host::mirrored(value, rules_.symmetry); }
  RV_KERNEL S diagonal(int j) const {
    return host::is_hermitian(rules_.symmetry) ? S{real(matrix_(0, j, j))} : matrix_(0, j, j);
  }
  RV_KERNEL S entry(int i, int j) const {
    return i >= j ? matrix_(0, i, j) : is_lu() ? matrix_(1, j, i) : mirrored(matrix_(0, j, i));
  }

  RV_KERNEL Choice fail(PivotFailure failure, int column) {
    outcome_.failure = failure;
    outcome_.failed_column = column;
    return {};
  }

  RV_KERNEL ColumnSizes measure(int column, int skipped) const {
    return measure_column(team_, matrix_, rules_.sides(), outcome_.end, scope_.summed, column, skipped);
  }

  RV_KERNEL Choice test_definite() {
    const int column = outcome_.end;
    const double pivot = real(matrix_(0, column, column));
    if (!std::isfinite(pivot)) return fail(PivotFailure::overflow, column);
    if (std::abs(pivot) < std::numeric_limits<RealOf<S>>::min())
      return fail(PivotFailure::zero_pivot, column);
    if (pivot * rules_.sign < 0) return fail(PivotFailure::sign_change, column);
    return {1, column, column};
  }

  RV_KERNEL Choice test(int candidate) {
    const host::PivotBounds& bounds = rules_.bounds;
    const ColumnSizes sizes = measure(candidate, candidate);
    const S own = diagonal(candidate);
    outcome_.has_grown |= std::max(sizes.largest, host::magnitude(own)) > bounds.entry;
    if (sizes.largest == host::unbounded || !is_finite(own))
      return scope_.sees_whole_columns ? fail(PivotFailure::overflow, candidate) : Choice{};
    if (scope_.sees_whole_columns && sizes.largest == 0 && own == S{})
      return fail(PivotFailure::zero_column, candidate);
    double growth = host::growth_of_single(own, sizes.largest);
    Choice choice{1, candidate, candidate};
    if (growth <= bounds.good) return choice;
    const int partner = sizes.row;
    if (partner >= 0 && is_lu()) {
      if (sizes.largest_summed > host::magnitude(own)) {
        choice.second = partner;
        growth = host::growth_of_single(entry(partner, candidate), sizes.largest);
      }
    } else if (partner >= 0) {
      const double second_largest = measure(partner, candidate).largest;
      const S coupling = entry(partner, candidate);
      const double alone =
          host::growth_of_single(diagonal(partner), std::max(second_largest, sizes.largest_summed));
      const double together = host::growth_of_double(own, coupling, mirrored(coupling), diagonal(partner),
                                                     measure(candidate, partner).largest, second_largest);
      const host::SymmetricPivot chosen = host::choose_pivot(bounds, growth, alone, together);
      if (chosen == host::SymmetricPivot::none) return {};
      if (chosen == host::SymmetricPivot::both) return {2, candidate, partner};
      return chosen == host::SymmetricPivot::partner ? Choice{1, partner, partner} : choice;
    }
    return growth <= bounds.most ? choice : Choice{};
  }

  RV_KERNEL void take(Choice choice) {
    const int k = outcome_.end;
    if (!rules_.is_definite()) {
      team_.sync();  // Other threads may still be reading what they test.
      RV_ROLLED
      for (int turn = 0; turn < (is_lu() ? 2 : choice.pivots); ++turn) {
        const int to = is_lu() ? k : k + turn;
        const int from = turn == 0                        ? choice.first
                         : !is_lu() && choice.second == k ? choice.first
                                                          : choice.second;
        if (from == to) continue;
        const int side = is_lu() ? 1 - turn : 0;
        exchange_lines(matrix_, rules_.symmetry, side, to, from);
        on_exchange_(side, to, from);
        team_.sync();
      }
    }
    if (choice.pivots == 1) {
      eliminate_single(k);
    } else {
      eliminate_double(k);
    }
    outcome_.end += choice.pivots;
    team_.sync();
  }

  RV_KERNEL void eliminate_single(int k) const {
    const S inverse = S{1} / diagonal(k);
    if (team_.leads()) pivots_[k] = {inverse};
    for (int side = 0; side < rules_.sides(); ++side) {
      share_among_warps(k + 1, scope_.updated_columns, [&](int j) {
        const S factor = mirrored(matrix_(rules_.sides() - 1 - side, j, k) * inverse);
        share_staged<warp_size, Matrix::batch>(
            j + side, matrix_.size, [&](int i) { return matrix_(side, i, j) - matrix_(side, i, k) * factor; },
            [&](int i, S value) { matrix_(side, i, j) = value; });
      });
    }
  }

  RV_KERNEL void eliminate_double(int k) const {
    const S below = matrix_(0, k + 1, k);
    const auto inverse = InverseOfDouble<S>::of(diagonal(k), below, mirrored(below), diagonal(k + 1));
    const InversePivot<S>& top = inverse.top;
    const InversePivot<S>& bottom = inverse.bottom;
    if (team_.leads()) {
      pivots_[k] = top;
      pivots_[k + 1] = bottom;
    }
    share_among_warps(k + 2, scope_.updated_columns, [&](int j) {
      const S left = mirrored(matrix_(0, j, k) * top.diagonal + matrix_(0, j, k + 1) * bottom.coupling);
      const S right = mirrored(matrix_(0, j, k) * top.coupling + matrix_(0, j, k + 1) * bottom.diagonal);
      share_staged<warp_size, Matrix::batch>(
          j, matrix_.size,
          [&](int i) { return matrix_(0, i, j) - matrix_(0, i, k) * left - matrix_(0, i, k + 1) * right; },
          [&](int i, S value) { matrix_(0, i, j) = value; });
    });
  }

  Team team_;
  const DeviceFronts<S>& rules_;
  Matrix matrix_;
  EliminationScope scope_;
  InversePivot<S>* pivots_;
  OnExchange on_exchange_;
  EliminationOutcome outcome_;
};

/// Exchanges two labels of a front.
template <class S, class Team>
RV_KERNEL void exchange_labels(Team team, const DeviceFronts<S>& all, const DeviceFront<S>& front, int side,
                               int a, int b) {
  if (!team.leads()) return;
  const SummedLine held = all.line(side, front.first_summed + a);
  all.line(side, front.first_summed + a) = all.line(side, front.first_summed + b);
  all.line(side, front.first_summed + b) = held;
}

/// For one thread. `first` is the place in the front of the matrix that was eliminated.
template <class S>
RV_KERNEL void note_outcome(const DeviceFronts<S>& all, const DeviceFront<S>& front, LocalIndex first,
                            const EliminationOutcome& outcome, FrontState& state) {
  if (outcome.has_grown) state.has_grown = true;
  if (outcome.failure == PivotFailure::none || state.failure != PivotFailure::none) return;
  state.failure = outcome.failure;
  state.failed_label = all.line(all.sides() - 1, front.first_summed + first + outcome.failed_column).label;
}

/// At a root all rows are fully summed, so a column that is left has no pivot.
template <class S>
RV_KERNEL EliminationOutcome at_end_of_front(const DeviceFront<S>& front, EliminationOutcome outcome) {
  if (outcome.failure == PivotFailure::none && outcome.end < front.summed && front.border() == 0)
    return {outcome.end, PivotFailure::zero_column, outcome.end, outcome.has_grown};
  return outcome;
}

}  // namespace resolvent::detail
