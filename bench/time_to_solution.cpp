// Warm time to solution with no options: analysis, abandoned attempts, set-up and solve. Beside it stands the
// quickest of the solvers that a user could name.
//   bench_time_to_solution [--cpu] [--all] [OPTIONS] FILE...
// With --all it shows each of those. Edge elements have NAME.gradient.petsc and NAME.coordinates.petsc.

#include <fmt/core.h>

#include <array>

#include "backend/profile.hpp"
#include "core/internals.hpp"
#include "solver/automatic/cost_model.hpp"
#include "system.hpp"

namespace resolvent::bench {
namespace {

constexpr std::array nameable{"-pc_type ams",
                              "-pc_type cpr",
                              "-pc_type fieldsplit",
                              "-ksp_type preonly",
                              "-pc_type gamg",
                              "-ksp_type bcgs -pc_type gamg",
                              "-pc_type jacobi",
                              "-ksp_type bcgs -pc_type jacobi",
                              "-ksp_type cg -pc_type icc",
                              "-pc_type ilu",
                              "-ksp_type bcgs -pc_type ilu"};

double seconds(const Report& report) { return report.setup_seconds + report.solve_seconds; }

template <Scalar T>
class Problem {
 public:
  Problem(const Context& context, const std::filesystem::path& path)
      : file_(path.string()), a_(file_.read_sparse<T>(context)), b_(file_.read_vector<T>(context)) {
    const auto beside = [&](const char* kind) { return std::filesystem::path(path).replace_extension(kind); };
    if (!std::filesystem::exists(beside(".gradient.petsc"))) return;
    gradient_ = FileReader(beside(".gradient.petsc").string()).read_sparse<T>(context);
    FileReader axes(beside(".coordinates.petsc").string());
    coordinates_.emplace(context, gradient_->cols(), std::ssize(axes.objects_left()));
    for (Index axis = 0; axes.next(); ++axis)
      coordinates_->column(axis).copy_from(axes.read_vector<T>(context));
  }

  /// The best of a few runs. Empty if the solver refuses the system, fails, or outlasts the limit.
  std::optional<Report> fastest(const SolverOptions& options, double limit) try {
    Report best = solve(options, limit);
    if (!best.converged()) return std::nullopt;
    for (int run = 0; run < 2; ++run) {
      if (Report report = solve(options, std::nullopt); seconds(report) < seconds(best)) best = report;
    }
    return best;
  } catch (const Error&) {
    return std::nullopt;
  }

  /// The cost model's time for the winner's own iterations, or its factors.
  double modelled_seconds(const Report& report) const {
    const detail::CostModel model({a_.rows(), a_.entries(), sizeof(T), !std::is_floating_point_v<T>},
                                  detail::rates_of(detail::backend_of(a_.context())));
    const auto& factors = report.factors;
    const detail::SolverCost cost =
        factors ? model.direct({static_cast<double>(factors->entries), factors->operations},
                               report.preconditioner == Preconditioner::lu)
                : model.iterative(report.method, report.preconditioner);
    return cost.set_up + static_cast<double>(report.iterations) * cost.iteration;
  }

  double csr_bytes() const { return static_cast<double>(a_.entries() * (sizeof(T) + 4) + a_.rows() * 8); }

 private:
  Report solve(const SolverOptions& options, std::optional<double> limit) {
    Solver<T> solver(fresh_copy(a_), options);
    const detail::Stopwatch stopwatch;
    if (gradient_ && options.preconditioner.value_or(Preconditioner::ams) == Preconditioner::ams)
      solver.set_discrete_gradient(*gradient_, *coordinates_);
    const double for_the_mesh = stopwatch.seconds();
    if (limit) solver.set_heartbeat([&](const Iterate&) { return stopwatch.seconds() < *limit; });
    Report report = solver.solve(b_, x_);
    report.setup_seconds += for_the_mesh;
    return report;
  }

  FileReader file_;
  SparseMatrix<T> a_;
  Vector<T> b_;
  Vector<T> x_ = a_.input_vector();
  std::optional<SparseMatrix<T>> gradient_;
  std::optional<DenseMatrix<T>> coordinates_;
};

std::string attempts_of(const Report& report) {
  std::string text =
      report.attempts.empty() ? fmt::format("  {} ({})", report.options, report.iterations) : "";
  for (const Attempt& attempt : report.attempts)
    text += fmt::format("  {} ({})", attempt.options, attempt.iterations);
  return text;
}

template <Scalar T>
void measure_choice(const Context& context, const std::filesystem::path& path, const SolverOptions& options,
                    bool shows_all) {
  constexpr double longest_seconds = 60;
  Problem<T> problem(context, path);
  const std::optional<Report> chosen = problem.fastest(options, longest_seconds);
  if (!chosen) throw Error(path.string() + " was not solved");
  const double memory = static_cast<double>(context.counters().peak_bytes_in_use) / problem.csr_bytes();

  std::optional<Report> best;
  for (const char* name : nameable) {
    SolverOptions named = options;
    const SolverOptions names = parse_options(name);
    named.method = names.method;
    named.preconditioner = names.preconditioner;
    // A first run also loads kernels and fills the pool of memory.
    const auto report =
        problem.fastest(named, 0.1 + 2 * std::min(seconds(*chosen), seconds(best.value_or(*chosen))));
    if (!report) continue;
    if (!best || seconds(*report) < seconds(*best)) best = report;
    if (shows_all) {
      fmt::print("{:<15}{:>9.2f}{:>9.2f}{:>9.2f}{}\n", "", 1e3 * report->setup_seconds,
                 1e3 * report->solve_seconds, 1e3 * seconds(*report), attempts_of(*report));
    }
  }
  fmt::print("{:<15}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}{:>8.2f}{};  named: {}\n", path.stem().string(),
             1e3 * chosen->setup_seconds, 1e3 * chosen->solve_seconds, 1e3 * seconds(*chosen),
             1e3 * seconds(best.value_or(*chosen)), 1e3 * problem.modelled_seconds(*chosen), memory,
             attempts_of(*chosen), best.value_or(*chosen).options);
  std::fflush(stdout);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  std::vector<std::string> files(argv + 1, argv + argc);
  const bool on_cpu = std::erase(files, "--cpu") > 0;
  const bool shows_all = std::erase(files, "--all") > 0;
  const SolverOptions options = take_options(files);
  if (files.empty()) throw InputError("give it systems, such as those that problems.py writes");
  const auto new_context = [&] { return on_cpu ? Context::cpu() : Context::best(); };
  fmt::print("{}; times in ms; named: the quickest that can be named; memory: the peak over the CSR matrix\n",
             new_context().description());
  fmt::print("{:<15}{:>9}{:>9}{:>9}{:>9}{:>9}{:>8}  attempts (iterations)\n", "system", "set-up", "solve",
             "both", "named", "model", "memory");
  for (const std::string& file : files) {
    const std::filesystem::path name = std::filesystem::path(file).stem();
    if (name.extension() == ".gradient" || name.extension() == ".coordinates") continue;
    if (is_complex_type(FileReader(file).next().value().scalar)) {
      bench::measure_choice<std::complex<double>>(new_context(), file, options, shows_all);
    } else {
      bench::measure_choice<double>(new_context(), file, options, shows_all);
    }
  }
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_time_to_solution: {}\n", error.what());
  return 1;
}
