// The sparse direct solver, warm: analysis, factorisation and checked solve; a refactorisation; and one
// application of the factors, with its residual.
//   bench_direct [--log] [OPTIONS] FILE...

#include <fmt/core.h>

#include "backend/profile.hpp"
#include "resolvent/log.hpp"

#include "system.hpp"

namespace resolvent::bench {
namespace {

template <class Work>
double least_seconds(const Context& context, int repeats, Work work) {
  double least = std::numeric_limits<double>::infinity();
  while (repeats-- > 0) {
    context.wait();
    const detail::Stopwatch stopwatch;
    work();
    context.wait();
    least = std::min(least, stopwatch.seconds());
  }
  return least;
}

template <Scalar T>
void measure_direct(const std::string& path, const SolverOptions& options, bool logs) {
  const Context context = Context::best();
  FileReader file(path);
  SparseMatrix<T> a = file.read_sparse<T>(context);
  const Vector<T> b =
      file.next() ? file.read_vector<T>(context) : throw InputError(path + " has no right-hand side");
  Vector<T> x(context, a.cols());
  Report report;
  const auto solve = [&] { report = Solver<T>(fresh_copy(a), options).solve(b, x); };
  const double all = least_seconds(context, 3, solve);
  const std::string name = std::filesystem::path(path).stem();
  if (!report.converged()) throw Error(name + " was not solved: " + report.detail);
  const FactorSummary summary = report.factors.value();
  const double stored = static_cast<double>(summary.entries * sizeof(T) + a.entries() * (sizeof(T) + 4));
  const double memory = static_cast<double>(context.counters().peak_bytes_in_use) / stored;

  double refactor = 0;
  double application = 0;
  {
    SolverOptions named = options;
    named.preconditioner = report.preconditioner;
    named.norm_type = NormType::unpreconditioned;
    named.relative_tolerance = 1e-2;  // No step of refinement follows.
    Solver<T> solver(a, named);
    solver.set_up();
    refactor = least_seconds(context, 2, [&] {
      a.scale(2);
      solver.set_up();
    });
    application = least_seconds(context, 5, [&] { static_cast<void>(solver.solve(b, x)); });
  }
  fmt::print("{:<14}{:<9}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.2f}{:>10.1e}{:>11.1e}{:>7.2f}{:>6}\n", name,
             to_string(report.preconditioner), 1e3 * all, 1e3 * summary.analysis_seconds, 1e3 * refactor,
             1e3 * application, static_cast<double>(summary.entries), summary.operations, memory,
             report.iterations);
  if (logs) {
    context.start_log();
    solve();
    fmt::print("{}\n", to_string(context.stop_log()));
  }
  std::fflush(stdout);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  std::vector<std::string> files(argv + 1, argv + argc);
  const bool logs = std::erase(files, "--log") > 0;
  SolverOptions options = take_options(files);
  options.method = Method::preonly;
  if (files.empty()) throw InputError("give it systems, such as those that problems.py writes");
  fmt::print("{}; times in ms; memory: the peak over the factors and the matrix\n",
             Context::best().description());
  fmt::print("{:<14}{:<9}{:>9}{:>9}{:>9}{:>9}{:>10}{:>11}{:>7}{:>6}\n", "system", "kind", "all", "analysis",
             "refactor", "apply", "entries", "operations", "memory", "steps");
  for (const std::string& file : files) {
    if (is_complex_type(FileReader(file).next().value().scalar)) {
      bench::measure_direct<std::complex<double>>(file, options, logs);
    } else {
      bench::measure_direct<double>(file, options, logs);
    }
  }
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_direct: {}\n", error.what());
  return 1;
}
