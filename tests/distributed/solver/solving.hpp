#pragma once

#include "distributed/sparse/spread.hpp"
#include "multigrid/problems.hpp"

namespace resolvent::testing {

/// With even shares, and with uneven ones of which one is empty.
template <class Test>
void in_both_layouts(Index rows, Test test, Index block = 1) {
  on_every_group([&](const Context& context) {
    if (context.ranks() != 3) test(RowLayout::even(context, rows));
    if (context.ranks() > 1) test(uneven_layout(context, rows, block));
  });
}

/// The whole solution, on every rank.
template <class T>
Solution<T> solve(Solver<T>& solver, const Layouts& layouts, const std::vector<T>& b) {
  Vector<T> x(layouts.cols);
  x.set(not_a_number<T>());
  const Report report = solver.solve(spread(b, layouts.rows), x);
  return {report, x.to_host()};
}

template <class T>
Solution<T> solve(const Layouts& layouts, const HostMatrix<T>& a, const std::vector<T>& b,
                  const std::string& options) {
  Solver<T> solver(spread(a, layouts), options);
  return solve(solver, layouts, b);
}

/// Expects success for a random b, and returns the report.
template <class T>
Report expect_solves(const RowLayout& layout, const HostMatrix<T>& a, const std::string& options) {
  SCOPED_TRACE(options);
  const std::vector<T> b = random_values<T>(a.rows(), 1);
  const Solution<T> solution = solve({layout, layout}, a, b, options);
  expect_solved(a, b, solution);
  return solution.report;
}

/// For the same b.
template <class T>
Index iterations_on_one_rank(const Context& context, const HostMatrix<T>& a, const std::string& options) {
  return solve(context.local(), a, random_values<T>(a.rows(), 1), parse_options(options)).report.iterations;
}

}  // namespace resolvent::testing
