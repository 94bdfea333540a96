// Products and solves with 16 columns together, beside the same columns one by one.

#include <fmt/core.h>

#include "system.hpp"
#include "timing.hpp"

namespace resolvent::bench {
namespace {

constexpr Index columns = 16;

void time_products(System& system, const DenseMatrix<double>& b, DenseMatrix<double>& x) {
  system.matrix.pack();
  const double one = seconds_per_call(system.context, [&] { system.matrix.multiply(system.b, system.x); });
  const double all = seconds_per_call(system.context, [&] { system.matrix.multiply(b, x); });
  fmt::print("{:<15}product: 1 column {:.1f} µs, {} columns {:.1f} µs, ratio {:.3f}\n", system.name,
             1e6 * one, columns, 1e6 * all, all / (columns * one));
}

/// Set-up is left out of both times.
void time_solves(System& system, const DenseMatrix<double>& b, DenseMatrix<double>& x) {
  Solver<double> solver(system.matrix, {Method::cg, Preconditioner::jacobi});

  // A few iterations load the kernels.
  system.solve({.method = Method::cg, .preconditioner = Preconditioner::jacobi, .max_iterations = 8});
  double singly = 0;
  Index iterations_singly = 0;
  for (Index column = 0; column < columns; ++column) {
    const Report report = solver.solve(b.column(column), x.column(column));
    singly += report.solve_seconds;
    iterations_singly += system.checked(report).iterations;
  }

  const std::vector<Report> reports = solver.solve(b, x);
  const double together = reports.front().solve_seconds;
  Index iterations_together = 0;
  for (const Report& report : reports) iterations_together += system.checked(report).iterations;

  fmt::print(
      "{:<15}cg + jacobi: singly {:.1f} ms for {} iterations, together {:.1f} ms for {}, ratio {:.3f}\n",
      system.name, 1e3 * singly, iterations_singly, 1e3 * together, iterations_together, together / singly);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  if (argc < 2) throw InputError("give it positive definite matrices, such as those that problems.py writes");
  const Context context = list_gpus().empty() ? Context::cpu() : Context::gpu();
  fmt::print("{}\n", context.description());
  for (int k = 1; k < argc; ++k) {
    bench::System system(context, argv[k]);
    DenseMatrix<double> b(context, system.matrix.rows(), bench::columns);
    DenseMatrix<double> x(context, system.matrix.rows(), bench::columns);
    b.set_random(1);
    bench::time_products(system, b, x);
    bench::time_solves(system, b, x);
    std::fflush(stdout);
  }
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_many_columns: {}\n", error.what());
  return 1;
}
