#pragma once

// What every kernel is given: the operands, the systems to solve, and where their outcomes go.

#include "batch/check.hpp"
#include "core/atomics.hpp"
#include "resolvent/batch_report.hpp"

namespace resolvent::detail::batch {

/// One right-hand side or solution. Āx = b is solved as A x̄ = b̄, so no kernel conjugates a matrix.
template <class V>
struct Column {
  V* data;
  int stride;
  bool conjugates;

  RV_KERNEL auto operator[](int i) const { return conjugates ? conj(data[i * stride]) : data[i * stride]; }
  RV_KERNEL void set(int i, V value) const { data[i * stride] = conjugates ? conj(value) : value; }
};

/// How the worst of a system's right-hand sides has ended so far.
struct Ending {
  StopReason reason;
  int iterations;
  float relative_residual;
  float error;

  RV_KERNEL static Ending none() { return {StopReason::converged, 0, 0, 0}; }
  /// With x = 0.
  RV_KERNEL static Ending failure(StopReason reason) { return {reason, 0, 1, 1}; }
  RV_KERNEL static Ending of(StopReason reason, int iterations, const Judgement& judgement) {
    return {reason, iterations, static_cast<float>(judgement.relative_residual),
            lesser(static_cast<float>(judgement.error), 1.0F)};
  }

  RV_KERNEL BatchOutcome outcome(Method method, Preconditioner kind) const {
    return {reason, method, kind, iterations, relative_residual, error};
  }

  RV_KERNEL void operator+=(const Ending& other) {
    if (reason == StopReason::converged) reason = other.reason;
    iterations = iterations > other.iterations ? iterations : other.iterations;
    relative_residual = greater(relative_residual, other.relative_residual);
    error = greater(error, other.error);
  }
};

template <class V>
struct Systems {
  const V* values;
  Index entries;     ///< Of one matrix.
  const int* slots;  ///< Where each system's matrix is among the values; or null, if at its own number.
  bool by_rows;      ///< Whether the dense matrices to be solved are row-major.
  const V* b;
  V* x;
  int rows;
  int columns;
  int row_stride;
  int column_stride;
  bool conjugates;
  Tolerances tolerances;

  int count;
  const int* listed;  ///< The systems to solve, or null for the first `count`.
  BatchOutcome* outcomes;
  int* failures;  ///< Their number, and then the systems that fail, in any order.

  RV_KERNEL int system(Index item) const { return listed != nullptr ? listed[item] : static_cast<int>(item); }
  RV_KERNEL const V* matrix(int system) const {
    return values + entries * (slots != nullptr ? slots[system] : system);
  }
  RV_KERNEL Column<const V> rhs(int system, int column) const {
    return {b + start(system, column), row_stride, conjugates};
  }
  RV_KERNEL Column<V> solution(int system, int column) const {
    return {x + start(system, column), row_stride, conjugates};
  }
  RV_KERNEL Index start(int system, int column) const {
    return Index{system} * (rows * columns) + column * column_stride;
  }

  /// One thread calls it, once for each system.
  RV_KERNEL void record(int system, const Ending& ending, Method method, Preconditioner kind) const {
    outcomes[system] = ending.outcome(method, kind);
    if (ending.reason != StopReason::converged) failures[1 + atomic_add(failures, 1)] = system;
  }
};

/// The ending of one solve with factors. A later attempt finds the true reason for a failure.
template <class V>
RV_KERNEL Ending ending_with_factors(const Judgement& judgement, int solves = 1) {
  const bool is_solved = judgement.is_beyond_doubt<V>();
  return Ending::of(is_solved ? StopReason::converged : StopReason::stagnated, solves, judgement);
}

}  // namespace resolvent::detail::batch
