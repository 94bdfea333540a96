#pragma once

#include <gmock/gmock.h>

#include "resolvent/solver.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"

namespace resolvent {

inline void PrintTo(StopReason reason, std::ostream* out) { *out << to_string(reason); }

}  // namespace resolvent

namespace resolvent::testing {

template <class T>
inline constexpr double tolerance = std::is_same_v<Real<T>, float> ? 1e-5 : 1e-8;

template <class T>
struct Solution {
  Report report;
  std::vector<T> x;
};

template <class T>
Solution<T> solve(Solver<T>& solver, const Context& context, const std::vector<T>& b,
                  std::optional<Index> unknowns = {}) {
  Vector<T> x = poisoned<T>(context, unknowns.value_or(std::ssize(b)));
  const Report report = solver.solve(Vector<T>(context, b), x);
  return {report, x.to_host()};
}

template <class T>
Solution<T> solve(const Context& context, const HostMatrix<T>& a, const std::vector<T>& b,
                  const SolverOptions& options) {
  Solver<T> solver(a.on(context), options);
  return solve(solver, context, b, a.cols);
}

/// The matrix must outlive it.
template <class T>
LinearOperator<T> operator_of(const SparseMatrix<T>& a) {
  return {a.context(), a.rows(), a.cols(), [&a](const Vector<T>& x, Vector<T>& y) { a.multiply(x, y); },
          [&a](const Vector<T>& x, Vector<T>& y) { a.multiply(x, y, {.form = Form::adjoint}); }};
}

template <class Action>
void expect_refusal(Action action, const char* message) {
  EXPECT_THAT(action, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
}

/// The report claims success, and naive code in higher precision finds the residual that it gives.
template <class T>
void expect_solved(const HostMatrix<T>& a, const std::vector<T>& b, const Solution<T>& solution) {
  EXPECT_EQ(solution.report.reason, StopReason::converged);
  EXPECT_LE(solution.report.relative_residual, tolerance<T>);
  EXPECT_NEAR(a.relative_residual(b, solution.x), solution.report.relative_residual,
              tolerance<T> / 1000 + 16 * roundoff<T>);
}

}  // namespace resolvent::testing
