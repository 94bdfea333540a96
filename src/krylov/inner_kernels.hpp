#pragma once

// What the host does around a run of an outer method, as kernels for an inner one.

#include "krylov/progress.hpp"
#include "krylov/steering.hpp"

namespace resolvent::detail {

/// One column of an inner solve, across its restarts.
struct InnerState {
  int is_left_alone = 0;  ///< As StopFlags: this run adds nothing to x.
  Index iterations = 0;   ///< Before this run.
  double first_norm = 0;
  double norm = 0;  ///< Of the residual that this run starts from.
};

/// The partial sums of ‖W r‖.
template <class V>
struct MeasureColumns {
  static constexpr int occupancy = 4;
  Index rows;
  Columns<const V> r;
  RowWeights weights;
  Partials<SumOfSquares> partials;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const V* own = r[team.column()];
    partials.store(team, team.template reduce_read_only<SumOfSquares>(
                             stopped[team.column()] ? 0 : rows,
                             [&](Index i, SumOfSquares& sum) { sum.add(widen(own[i]) * weights(i)); }));
  }
};

/// One team: gives a column its goal for the next run, or leaves it idle. It restarts only after a full basis
/// that has reduced the residual.
struct BeginInnerRun {
  static constexpr int occupancy = 1;
  Partials<SumOfSquares> square;
  double relative_tolerance;
  double absolute_tolerance;
  Index max_iterations;
  Stop obstacle;
  bool is_first;
  int columns;  ///< Those beyond have no right-hand side.
  StopFlags stopped;
  InnerState* states;
  Progress* outcomes;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    const double norm = column < columns ? square.total(team).root() : 0;
    if (!team.leads()) return;
    InnerState state{.first_norm = norm};
    bool is_open = column < columns && !stopped[column];
    if (!is_first) {
      state = states[column];
      state.iterations += outcomes[column].iterations;
      is_open = outcomes[column].stop == Stop::cycle_ended && norm < state.norm;
    }
    const double goal = std::max(relative_tolerance * state.first_norm, absolute_tolerance);
    state.norm = norm;
    state.is_left_alone = is_open ? 0 : 1;
    states[column] = state;

    Progress first{.stop = is_open ? obstacle : Stop::idle,
                   .goal = {goal / norm, max_iterations - state.iterations}};
    first.stop_if(!is_finite(norm), Stop::not_finite);
    first.stop_if(norm <= goal, Stop::reached_goal);
    first.stop_if(first.goal.iterations <= 0, Stop::iteration_limit);
    outcomes[column] = first;
  }
};

/// rhs = W r / ‖W r‖, or zeros for a column that has nothing to solve. `rhs` may be `r`.
template <class V>
struct LoadInnerRun {
  Index rows;
  Columns<const V> r;
  RowWeights weights;
  const InnerState* states;
  Columns<V> rhs;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    const InnerState state = states[column];
    const bool is_empty = state.is_left_alone != 0 || state.norm == 0;
    team.generate(rows, rhs[column], [&](Index i) {
      return is_empty ? V{} : static_cast<V>(widen(r[column][i]) * weights(i) / state.norm);
    });
  }
};

/// x = ‖W r‖ d after the first run, and x += ‖W r‖ d after the others.
template <class V>
struct AddInnerRun {
  Index rows;
  Columns<const V> d;
  const InnerState* states;
  bool is_first;
  Columns<V> x;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    const InnerState state = states[column];
    if (state.is_left_alone != 0) return;
    team.generate(rows, x[column], [&](Index i) {
      return static_cast<V>(state.norm * widen(d[column][i]) + (is_first ? Wide<V>{} : widen(x[column][i])));
    });
  }
};

}  // namespace resolvent::detail
