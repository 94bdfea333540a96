// Solvers, factorisations, options and reports.

#include <utility>

#include "resolvent/resolvent.hpp"
#include "uses.hpp"

namespace resolvent::testing {

/// Designated initialisers hold the fields' order too.
SolverOptions use_options(std::vector<std::string>& arguments) {
  are<SolverOptions>(parse_options("text"), take_options(arguments));
  are<std::string>(options_help());
  are<bool>(allows_direct_solve({}), FactorOptions{} == FactorOptions{.levels = 1},
            MultigridOptions{} == MultigridOptions{.threshold = 1});
  const FactorOptions factor{.levels = 1,
                             .drop_tolerance = 0.5,
                             .max_row_fill = 1,
                             .shift = Shift::none,
                             .shift_amount = 0.5,
                             .ordering = Ordering::amd,
                             .order = {0, 1},
                             .format = SparseFormat::csr,
                             .precision = Precision::full};
  const MultigridOptions multigrid{.threshold = 0.5,
                                   .aggressive_levels = 1,
                                   .prolongator_smoothing = 1,
                                   .coarsest_rows = 1,
                                   .least_rows_per_rank = 1,
                                   .smoother = Smoother::chebyshev,
                                   .smoothing_steps = 1,
                                   .precision = Precision::full,
                                   .reuse = Reuse::keep};
  return {.method = Method::cg,
          .preconditioner = Preconditioner::none,
          .relative_tolerance = 0.5,
          .absolute_tolerance = 0.5,
          .max_iterations = 1,
          .gmres_restart = 1,
          .side = Side::left,
          .use_initial_guess = true,
          .single_reduction = true,
          .factor = factor,
          .multigrid = multigrid,
          .schwarz_overlap = 1,
          .schwarz_type = SchwarzType::basic,
          .sub = std::make_shared<SolverOptions>(),
          .format = SparseFormat::csr,
          .sor_omega = 0.5,
          .block_size = 1,
          .chebyshev_eigenvalues = EigenvalueBounds{.min = 0.5, .max = 1.5},
          .richardson_scale = 0.5,
          .constant_null_space = true,
          .print_view = true,
          .print_residuals = true,
          .print_true_residuals = true,
          .print_reason = true};
}

void use_reports(const Report& report, const Attempt& attempt, const Iterate& at) {
  are<bool>(report.converged());
  are<StopReason>(report.reason, attempt.reason);
  are<Method>(report.method);
  are<Preconditioner>(report.preconditioner);
  are<Device>(report.device);
  are<std::vector<Attempt>>(report.attempts);
  are<Index>(report.iterations, attempt.iterations, at.column, at.iteration);
  are<double>(report.relative_residual, report.setup_seconds, report.solve_seconds, attempt.relative_residual,
              at.relative_residual);
  are<std::optional<double>>(at.true_relative_residual);
  are<std::string>(report.detail, report.options, attempt.options, attempt.why, attempt.detail,
                   to_string(report), to_string(at));
  are<std::string_view>(explain(report.reason));
}

template <class T>
void use_solver(const SparseMatrix<T>& a, const Vector<T>& b, Vector<T>& x, const DenseMatrix<T>& bs,
                DenseMatrix<T>& xs, const SolverOptions& options) {
  using S = Solver<T>;
  const Apply<T> apply = [](const Vector<T>& /*x*/, Vector<T>& /*y*/) {};
  const LinearOperator<T> map{.context = a.context(),
                              .rows = 1,
                              .cols = 1,
                              .apply = apply,
                              .apply_adjoint = apply,
                              .row_layout = a.row_layout(),
                              .column_layout = a.row_layout()};
  S solver(a);
  are<S>(S(a, options), S(a, "text"), S(map), S(map, options), S(map, "text"));
  solver.set_tolerances(0.5), solver.set_tolerances({}, 0.5), solver.set_tolerances({}, {}, 1);
  solver.use_initial_guess(true), solver.current_iterate(x);
  solver.set_preconditioner(apply), solver.set_preconditioner_matrix(a), solver.set_reuse(Reuse::keep);
  solver.set_fields({{.name = "u", .unknowns = {0}}}), solver.set_schur_matrix(a),
      solver.set_schur_matrix(a, "sub_");
  solver.set_null_space(b), solver.set_null_space(bs), solver.set_null_space(bs, bs);
  solver.set_block_sizes(std::vector<int>{1}),
      solver.set_discrete_gradient(SparseMatrix<T>::from_diagonal(b), bs);
  solver.set_near_null_space(bs), solver.set_coordinates(bs), solver.precondition(b, x);
  solver.set_preconditioner(
      "sub_", {.apply = apply, .apply_adjoint = apply, .set_up = [](const SparseMatrix<T>&) {}});
  solver.set_up(), solver.set_up(Form::adjoint, 2), solver.precondition(bs, xs, Form::adjoint);
  are<Report>(solver.solve(b, x, Form::transposed));
  solver.set_monitor([](const Iterate&) {}), solver.set_monitor(Monitor{}, Residuals::recomputed);
  solver.set_heartbeat(Heartbeat([](const Iterate&) { return true; }));
  are<std::string>(std::as_const(solver).view());
  are<Report>(solver.solve(b, x), solver.solve(b, x.local()), direct_solve(bs, b, x),
              direct_solve(bs, b, x, options));
  are<std::vector<Report>>(solver.solve(bs, xs), solver.solve(bs, xs.local()), direct_solve(bs, bs, xs),
                           direct_solve(bs, bs, xs, options));
  if constexpr (std::floating_point<T>) {
    DenseMatrix<std::complex<T>> zs(a.context(), 1, 1);
    Vector<std::complex<T>> z = zs.column(0);
    are<Report>(solver.solve(z, z));
    are<std::vector<Report>>(solver.solve(zs, zs));
  }
}
RV_USE_WITH_EACH_SCALAR(use_solver);

template <class T>
void use_factors(const SparseMatrix<T>& a, const Vector<T>& b, Vector<T>& x, const DenseMatrix<T>& bs,
                 DenseMatrix<T>& xs) {
  const auto solve_with = [&](auto& factors) {
    factors.solve(b, x), factors.solve(b, x, Form::adjoint), factors.solve(b, x.local(), Form::adjoint);
    factors.solve(bs, xs), factors.solve(bs, xs, Form::adjoint), factors.solve(bs, xs.local(), Form::adjoint);
  };
  for (const auto& dense : std::vector<DenseFactorisation<T>>{DenseLu<T>(bs), DenseCholesky<T>(bs),
                                                              DenseLdlt<T>(bs), DenseQr<T>(bs)}) {
    solve_with(dense);
    are<Index>(dense.rows(), dense.cols());
    are<DenseMatrix<T>>(dense.inverse());
  }
  SparseFactorisation<T> sparse(a, Preconditioner::lu);
  sparse = SparseFactorisation<T>(a, Preconditioner::ilu, {.levels = 1});
  sparse.factor();
  solve_with(sparse);
  const TriangularFactors<T> triangles = sparse.triangles();
  are<double>(sparse.shift());
  are<Index>(sparse.entries());
  are<SparseMatrix<T>>(triangles.lower, triangles.upper);
  are<std::vector<Index>>(triangles.row_positions, triangles.column_positions);
}
RV_USE_WITH_EACH_SCALAR(use_factors);

template <class T>
void use_batches(const SparseMatrix<T>& a, const Vector<T>& b, Vector<T>& x) {
  BatchSolver<T> solver(a.context(), 2);
  solver = BatchSolver<T>(a.context(), 2, "text"), solver = BatchSolver<T>(a),
  solver = BatchSolver<T>(a, "text");
  const BatchReport report = solver.solve(b, b, x,
                                          {.form = Form::plain,
                                           .columns = 1,
                                           .matrices = EntryOrder::row_major,
                                           .right_hand_sides = EntryOrder::column_major});
  const BatchOutcome outcome = report.outcomes.to_host()[0];
  are<Index>(solver.rows(), solver.entries(), report.failures[0], report.attempts[0].systems,
             report.attempts[0].solved);
  are<std::string>(to_string(report), report.attempts[0].method);
  are<bool>(report.converged(), report.seconds > 0, outcome.reason == StopReason::converged,
            outcome.method == Method::cg, outcome.preconditioner == Preconditioner::lu,
            outcome.iterations > 0);
  are<float>(outcome.relative_residual, outcome.estimated_error);
}
RV_USE_WITH_EACH_SCALAR(use_batches);

}  // namespace resolvent::testing
