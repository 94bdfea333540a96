// Warm time to solution with no options: analysis, abandoned attempts, set-up and solve.
//   bench_time_to_solution [OPTIONS] FILE...

#include <fmt/core.h>

#include "system.hpp"

namespace resolvent::bench {
namespace {

void measure_choice(const std::string& path, const SolverOptions& options) {
  System system(Context::best(), path);
  system.solve(options);
  const Report report = system.checked(system.fastest_solve(options));
  const double memory = system.peak_over_csr();

  SolverOptions named = options;
  named.method = report.method;
  named.preconditioner = report.preconditioner;
  std::string attempts;
  for (const Attempt& attempt : report.attempts)
    attempts += fmt::format("  {} ({})", attempt.options, attempt.iterations);
  fmt::print("{:<15}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}{:>8.2f}{}\n", system.name, 1e3 * report.setup_seconds,
             1e3 * report.solve_seconds, 1e3 * System::seconds(report),
             1e3 * System::seconds(system.fastest_solve(named)), memory, attempts);
  std::fflush(stdout);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  std::vector<std::string> files(argv + 1, argv + argc);
  const SolverOptions options = take_options(files);
  if (files.empty()) throw InputError("give it systems, such as those that problems.py writes");
  fmt::print("{}; times in ms; named: with the winner named; memory: the peak over the CSR matrix\n",
             Context::best().description());
  fmt::print("{:<15}{:>9}{:>9}{:>9}{:>9}{:>8}  attempts (iterations)\n", "system", "set-up", "solve", "both",
             "named", "memory");
  for (const std::string& file : files) bench::measure_choice(file, options);
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_time_to_solution: {}\n", error.what());
  return 1;
}
