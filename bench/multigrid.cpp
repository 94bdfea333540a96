// Time to solution with multigrid, its memory, and what reuse saves.
//   bench_multigrid [-pc_gamg_ options] FILE...

#include <fmt/core.h>

#include <limits>

#include "system.hpp"

namespace resolvent::bench {
namespace {

/// The least set-up time of three, each after the values have changed.
double seconds_to_follow_values(System& system, SolverOptions options, Reuse reuse) {
  options.multigrid.reuse = reuse;
  SparseMatrix<double> matrix = system.fresh();
  Solver<double> solver(matrix, options);
  system.checked(solver.solve(system.b, system.x));
  double least = std::numeric_limits<double>::infinity();
  for (int step = 0; step < 3; ++step) {
    matrix.values().values_changed();
    least = std::min(least, system.checked(solver.solve(system.b, system.x)).setup_seconds);
  }
  return least;
}

/// A GMRES basis aside. The peak of the build comes before any basis exists, so it is taken from a run of CG
/// that stops at once.
double memory_ratio(System& system, SolverOptions options) {
  options.method = Method::cg;
  options.max_iterations = 1;
  system.solve(options);
  return system.peak_over_csr();
}

void measure(const std::string& path, const SolverOptions& options) {
  System system(Context::best(), path);
  const double memory = memory_ratio(system, options);
  const Report report = system.checked(system.fastest_solve(options));
  const double refresh = seconds_to_follow_values(system, options, Reuse::refresh);
  const double rebuild = seconds_to_follow_values(system, options, Reuse::rebuild);
  fmt::print("{:<15}{:>7}{:>5}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}{:>7.2f}{:>8.2f}\n", system.name,
             to_string(report.method), report.iterations, 1e3 * report.setup_seconds,
             1e3 * report.solve_seconds, 1e3 * System::seconds(report), 1e3 * refresh, 1e3 * rebuild,
             refresh / rebuild, memory);
  std::fflush(stdout);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  std::vector<std::string> files(argv + 1, argv + argc);
  SolverOptions options = take_options(files);
  options.preconditioner = Preconditioner::gamg;
  if (files.empty()) throw InputError("give it systems, such as those that problems.py writes");
  fmt::print("{}; times in ms\n", Context::best().description());
  fmt::print("{:<15}{:>7}{:>5}{:>9}{:>9}{:>9}{:>9}{:>9}{:>7}{:>8}\n", "system", "method", "its", "set-up",
             "solve", "both", "refresh", "rebuild", "share", "memory");
  for (const std::string& file : files) bench::measure(file, options);
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_multigrid: {}\n", error.what());
  return 1;
}
