#pragma once

#include "core/scalar.hpp"

namespace resolvent::detail {

/// Why a method stopped, going by its own recurrences. Only the solver's check can make that a success.
enum class Stop : int {
  running,  ///< Zero, as StopFlags expects.
  idle,     ///< There was nothing to solve for this column.
  reached_goal,
  cycle_ended,
  applied,  ///< The preconditioner, once, with no residual to go by.
  iteration_limit,
  too_slow,
  diverged,
  breakdown,
  indefinite_matrix,
  indefinite_preconditioner,
  not_finite,
};

/// A test of the rate of convergence. From iteration `start` on, the mean rate since then must lead to the
/// goal in `horizon` more iterations. After j of them, that is residual ≤ goal^(j / (j + horizon)). With no
/// horizon there is no test.
struct RateTest {
  int start = 0;
  int horizon = 0;

  RV_KERNEL bool is_missed(Index iterations, double residual, double goal) const {
    if (horizon == 0 || iterations < start) return false;
    const auto since = static_cast<float>(iterations - start);
    return std::log2(static_cast<float>(residual)) * (since + static_cast<float>(horizon)) >
           std::log2(static_cast<float>(goal)) * since;
  }
};

/// What one run of a method should do for a right-hand side of norm 1. With no iterations it stays idle.
struct Goal {
  double residual = 0;
  Index iterations = 0;
  double gradient = 0;  ///< For least squares: a ‖Aᴴr‖ / ‖r‖ that will do as well.
  RateTest rate_test{};
};

/// The start of every method's state. It lives on the device, once for each right-hand side.
struct alignas(16) Progress {
  Stop stop = Stop::running;
  Index iterations = 0;
  double residual = 1;
  Goal goal;

  RV_KERNEL bool running() const { return stop == Stop::running; }

  /// The first reason given stands.
  RV_KERNEL void stop_if(bool condition, Stop reason) {
    if (condition && running()) stop = reason;
  }

  /// For a number that the method is about to divide by.
  template <class W>
  RV_KERNEL void require_divisor(W divisor, Stop if_zero = Stop::breakdown) {
    stop_if(!is_finite(divisor), Stop::not_finite);
    stop_if(divisor == W{}, if_zero);
  }

  /// A definite form keeps its sign, which may be negative.
  RV_KERNEL void require_definite(double value, double previous, Stop otherwise) {
    require_divisor(value, otherwise);
    stop_if(previous != 0 && (value < 0) != (previous < 0), otherwise);
  }

  /// The test at the end of an iteration. Past 1/ε, rounding has wiped out the right-hand side.
  template <class V>
  RV_KERNEL void test(double residual_norm) {
    residual = residual_norm;
    stop_if(!is_finite(residual), Stop::not_finite);
    stop_if(residual <= goal.residual, Stop::reached_goal);
    stop_if(residual > 1 / epsilon<V>, Stop::diverged);
    stop_if(iterations >= goal.iterations, Stop::iteration_limit);
    stop_if(goal.rate_test.is_missed(iterations, residual, goal.residual), Stop::too_slow);
  }
};

/// Gives each column's state its goal, and its first scalars.
template <class State>
struct BeginState {
  static constexpr int occupancy = 1;
  const Progress* initial;
  State* states;
  State first{};

  RV_KERNEL void operator()(Index column) const {
    State state = first;
    static_cast<Progress&>(state) = initial[column];
    states[column] = state;
  }
};

/// Shows the host where each column stands. The states are `stride` bytes apart.
struct PublishProgress {
  const char* states;
  Index stride;
  Progress* outcomes;

  RV_KERNEL void operator()(Index column) const {
    outcomes[column] = *reinterpret_cast<const Progress*>(states + column * stride);
  }
};

}  // namespace resolvent::detail
