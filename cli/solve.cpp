#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "commands.hpp"
#include "device_csr.hpp"
#include "field_file.hpp"
#include "interrupt.hpp"
#include "linear_system.hpp"
#include "output/history_plot.hpp"
#include "output/messages.hpp"
#include "output/solve_report.hpp"
#include "output/solve_watcher.hpp"
#include "ranks/collectives.hpp"
#include "ranks/ranks.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/direct_solve.hpp"
#include "resolvent/error.hpp"
#include "resolvent/solver.hpp"
#include "same_file.hpp"
#include "scalar_dispatch.hpp"

namespace resolvent::cli {

namespace {

using Clock = std::chrono::steady_clock;

// What each run starts from, besides the matrix.
template <Scalar T>
struct Job {
  const SolveRequest& request;
  const LinearSystem<T>& system;
  SolveWatcher& watcher;
  std::vector<Field> fields;

  SolverOptions options() const {
    SolverOptions options = request.options;
    options.use_initial_guess = system.guess.has_value();
    options.error_if_not_converged = false;  // The exit status says so, after the report.
    // The library would print into the JSON.
    options.print_view = options.print_residuals = options.print_true_residuals = options.print_reason =
        false;
    return options;
  }
};

// Set-up is all that happens between having the arrays on the device and the first iteration.
template <Scalar T>
Run set_up_and_solve(const DeviceCsr<T>& csr, const Job<T>& job, DenseMatrix<T>& x) {
  x.context().wait();
  wait_for_all_ranks(x.context());  // So that no rank's clock counts the wait for another.
  const Clock::time_point start = Clock::now();
  Solver<T> solver(csr.fresh_matrix(), job.options());
  if (const auto& mesh = job.system.edge_mesh)
    solver.set_discrete_gradient(mesh->gradient, mesh->coordinates);
  if (job.request.coordinates) solver.set_coordinates(*job.system.hints);
  if (job.request.near_null_space) solver.set_near_null_space(*job.system.hints);
  if (job.request.fields) solver.set_fields(job.fields);
  if (job.system.schur_matrix) solver.set_schur_matrix(*job.system.schur_matrix);
  const std::chrono::duration<double> construction = Clock::now() - start;

  job.watcher.watch(solver);
  Run run{.columns = solver.solve(job.system.rhs, x, job.request.form)};
  run.view = solver.view();
  run.setup_seconds = construction.count() + run.columns.front().setup_seconds;
  run.solve_seconds = run.columns.front().solve_seconds;
  return run;
}

// A singular system may have solutions, which the automatic choice finds. The lost pivot stays in the report.
template <Scalar T>
Run solve_as_sparse(const DenseMatrix<T>& matrix, const Job<T>& job, DenseMatrix<T>& x, const Run& direct) {
  SparseMatrix<T> sparse = to_sparse(matrix);
  Run run = set_up_and_solve(DeviceCsr<T>(sparse), job, x);
  run.setup_seconds += direct.setup_seconds + direct.solve_seconds;
  for (std::size_t j = 0; j < run.columns.size(); ++j) {
    const Report& lost = direct.columns[j];
    std::vector<Attempt>& attempts = run.columns[j].attempts;
    if (attempts.empty()) continue;  // There was nothing to choose.
    attempts.insert(attempts.begin(), {lost.options, "the matrix is dense", lost.reason, lost.iterations,
                                       lost.relative_residual, lost.detail});
  }
  return run;
}

template <Scalar T>
Run set_up_and_solve(const DenseMatrix<T>& matrix, const Job<T>& job, DenseMatrix<T>& x) {
  std::optional<DenseMatrix<T>> flipped;
  if (job.request.form != Form::plain)
    flipped.emplace(matrix.context(), matrix.cols(), matrix.rows()).copy_from(matrix, job.request.form);
  Run run{.columns = direct_solve(flipped ? *flipped : matrix, job.system.rhs, x, job.options())};
  run.view = fmt::format("matrix: {} × {}, dense\nmethod: preonly\npreconditioner: {}\n", matrix.rows(),
                         matrix.cols(), to_string(run.columns.front().preconditioner));
  run.setup_seconds = run.columns.front().setup_seconds;
  run.solve_seconds = run.columns.front().solve_seconds;
  const bool is_named = job.request.options.method || job.request.options.preconditioner;
  // Sparse LU may keep a pivot that dense LU gives up, and the reported options must repeat that.
  const bool may_go_on = !is_named || run.worst().preconditioner == Preconditioner::lu;
  const bool goes_on = run.worst().reason == StopReason::singular && may_go_on && !was_interrupted();
  return goes_on ? solve_as_sparse(matrix, job, x, run) : run;
}

template <Scalar T>
DeviceCsr<T> on_device(SparseMatrix<T>& matrix) {
  return DeviceCsr<T>(matrix);
}

template <Scalar T>
const DenseMatrix<T>& on_device(const DenseMatrix<T>& matrix) {
  matrix.device_read();
  return matrix;
}

template <Scalar T>
Index entries_of(const SparseMatrix<T>& matrix) {
  return matrix.entries();
}

template <Scalar T>
Index entries_of(const DenseMatrix<T>& matrix) {
  return matrix.rows() * matrix.cols();
}

// All runs give the same bits, so x is the solution of each. After Ctrl-C, only the last counts.
template <class MatrixOnDevice, Scalar T>
Run fastest_run(const MatrixOnDevice& matrix, const Job<T>& job, DenseMatrix<T>& x) {
  const Context& context = x.context();
  job.system.rhs.device_read();  // Uploads it before the clock starts.

  std::vector<Run> runs;
  for (int k = 0; k < job.request.repeat; ++k) {
    if (job.system.guess) x.copy_from(*job.system.guess);
    if (job.request.log_view) context.start_log();
    runs.push_back(set_up_and_solve(matrix, job, x));
    if (job.request.log_view) runs.back().log = context.stop_log();
    if (holds_on_any_rank(context, was_interrupted())) return runs.back();
  }
  return std::ranges::min(runs, {}, [](const Run& run) { return run.setup_seconds + run.solve_seconds; });
}

template <Scalar T>
double relative_error(const Vector<T>& x, const Vector<T>& exact) {
  Vector<T> error = x.duplicate();
  error.axpy(T(-1), exact);
  return error.norm_infinity() / exact.norm_infinity();
}

void present(const SolveRequest& request, const SystemSummary& system, const Run& run,
             const SolveWatcher& watcher) {
  if (request.plot) {
    const double tolerance =
        request.options.relative_tolerance.value_or(is_single_precision(system.scalar) ? 1e-5 : 1e-8);
    plot_history(std::filesystem::path(request.matrix).filename(), watcher.history(), run.columns,
                 run.worst(), tolerance)
        .save(*request.plot);
  }
  if (request.options.print_reason) {
    for (const Report& column : run.columns) print_remark(remarks_stream(request), to_string(column) + "\n");
  }
  print_report(request, system, run);
}

template <class Matrix, Scalar T>
ExitStatus solve_system(const SolveRequest& request, Matrix& matrix, const LinearSystem<T>& system,
                        ScalarType scalar, StatusLine& status) {
  const DeferredInterrupt deferred;
  status.show("setting up");
  SolveWatcher watcher(request, status);
  DenseMatrix<T> x(matrix.context(), request.form == Form::plain ? matrix.cols() : matrix.rows(),
                   system.rhs.cols());
  Job<T> job{request, system, watcher, {}};
  if (request.fields)
    job.fields = read_fields(*request.fields, RowLayout::even(matrix.context(), matrix.cols()));
  Run run = fastest_run(on_device(matrix), job, x);
  if (system.exact_solution) run.true_error = relative_error(x.column(0), system.exact_solution->column(0));
  const bool solved = run.worst().converged();
  if (solved && request.output) {
    const DeferredTermination writing;
    status.show("writing " + *request.output);
    write(*request.output, x);
  }
  status.clear();

  const Context& context = matrix.context();
  const SystemSummary summary{.rows = matrix.rows(),
                              .cols = matrix.cols(),
                              .entries = entries_of(matrix),
                              .scalar = scalar,
                              .rhs_source = system.rhs_source,
                              .device_description = context.description(),
                              .ranks = context.ranks(),
                              .transport = std::string(context.transport()),
                              .description = system.description};
  on_first_rank(context, [&] { present(request, summary, run, watcher); });
  return solved ? ExitStatus::success : ExitStatus::not_solved;
}

// The solution may replace the initial guess, and no other input.
void check_outputs(const SolveRequest& request) {
  std::vector<std::string> inputs{request.matrix};
  if (const auto& mesh = request.edge_mesh) inputs.insert(inputs.end(), {mesh->gradient, mesh->coordinates});
  for (const auto& path :
       {request.rhs, request.fields, request.schur_matrix, request.coordinates, request.near_null_space}) {
    if (path) inputs.push_back(*path);
  }
  if (request.output) {
    check_writable(*request.output);
    for (const std::string& input : inputs) {
      if (would_replace(*request.output, input))
        throw InputError("the solution would replace " + input + "; write it to another file");
    }
  }
  if (request.guess) inputs.push_back(*request.guess);
  if (request.plot) check_plot_path(*request.plot, inputs);
}

ExitStatus read_and_solve(const SolveRequest& request, SystemFiles& files, const Context& context,
                          StatusLine& status) {
  const ScalarType scalar = files.scalar_type();
  return with_scalar(scalar, [&]<class T>() {
    LinearSystem<T> system = SystemFiles(std::move(files)).read<T>(context);  // Frees the files' buffers.
    return std::visit([&](auto& matrix) { return solve_system(request, matrix, system, scalar, status); },
                      system.matrix);
  });
}

}  // namespace

ExitStatus solve_assembled(const SolveRequest& request, LinearSystem<double> system, StatusLine& status) {
  return std::visit(
      [&](auto& matrix) { return solve_system(request, matrix, system, ScalarType::f64, status); },
      system.matrix);
}

ExitStatus solve(const SolveRequest& request, Ranks& ranks) {
  // A process that is alone opens its device only once the files have passed, since that takes a while.
  const std::optional<Context> shared = ranks.shared_context(request.device, request.transport);
  const Context readers = shared.value_or(Context::cpu(1));
  std::optional<StatusLine> status;
  std::optional<SystemFiles> files;
  std::optional<std::string> obstacle;
  on_all_ranks(readers, [&] {
    on_first_rank(readers, [&] { check_outputs(request); });
    obstacle = files.emplace(readers, request, status.emplace()).obstacle_to_splitting(readers);
  });
  if (obstacle && !is_first_rank()) return ExitStatus::success;
  if (obstacle && readers.ranks() > 1) {
    status->clear();
    print_warning(*obstacle + ", so the first rank solves alone");
  }
  // Repeated runs are timed warm, so they do not count the opening of a GPU.
  const double multiply_adds =
      request.repeat > 1 ? std::numeric_limits<double>::infinity() : files->multiply_adds_in_a_product();
  const Context context = !shared    ? open_device(request.device, multiply_adds)
                          : obstacle ? shared->local()
                                     : *shared;
  ExitStatus outcome = ExitStatus::not_solved;
  on_all_ranks(context, [&] { outcome = read_and_solve(request, *files, context, *status); });
  return outcome;
}

}  // namespace resolvent::cli
