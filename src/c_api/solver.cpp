// How a solver is made, and its settings.

#include "c_api/callbacks.hpp"
#include "c_api/handles.hpp"

namespace resolvent::c_api {

namespace {

/// Collective.
SolverOptions solver_options(const Shape& shape, const char* text, resolvent_solver** solver) {
  return shape.owner.together([&] {
    required(solver, "solver");
    SolverOptions options = parse_options(text_or_empty(text));
    options.error_if_not_converged = false;  // Here a failed solve is always an error, and keeps its reports.
    return options;
  });
}

Reuse reuse_of(resolvent_reuse reuse) {
  if (reuse == RESOLVENT_REUSE_KEEP) return Reuse::keep;
  if (reuse == RESOLVENT_REUSE_REFRESH) return Reuse::refresh;
  if (reuse == RESOLVENT_REUSE_REBUILD) return Reuse::rebuild;
  refuse_constant("reuse", reuse, "resolvent_reuse");
}

Residuals residuals_of(resolvent_residuals residuals) {
  if (residuals == RESOLVENT_RESIDUALS_ESTIMATED) return Residuals::estimated;
  if (residuals == RESOLVENT_RESIDUALS_RECOMPUTED) return Residuals::recomputed;
  refuse_constant("residuals", residuals, "resolvent_residuals");
}

template <class Number>
std::optional<Number> unless_unchanged(Number value) {
  return value == static_cast<Number>(RESOLVENT_UNCHANGED) ? std::nullopt : std::optional(value);
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_solver_create(const resolvent_matrix* matrix, const char* options,
                                         resolvent_solver** solver) {
  return create(__func__, solver, [&] {
    const resolvent::SolverOptions parsed =
        solver_options(required(matrix, "matrix")->shape, options, solver);
    const auto make = [&]<class T>(const resolvent::SparseMatrix<T>& typed) {
      return new resolvent_solver{matrix->shape, resolvent::Solver<T>(typed, parsed)};
    };
    return std::visit(make, matrix->matrix);
  });
}

resolvent_status resolvent_solver_create_operator(const resolvent_context* context, int64_t rows,
                                                  int64_t cols, int64_t local_cols,
                                                  resolvent_scalar_type scalar_type,
                                                  const resolvent_operator* product, const char* options,
                                                  resolvent_solver** solver) {
  return create(__func__, solver, [&] {
    const Shape shape = Shape::of(*required(context, "context"), rows, cols, local_cols, scalar_type);
    const resolvent::SolverOptions parsed = solver_options(shape, options, solver);
    return with_scalar(scalar_type, [&]<class T>(T /*scalar*/) {
      const auto functions = context->together(
          [&] { return functions_of<T>(product, "product", "operator", context->context); });
      const resolvent::LinearOperator<T> matrix{.context = context->context,
                                                .rows = shape.rows.rows(),
                                                .cols = shape.cols.rows(),
                                                .apply = functions.apply,
                                                .apply_adjoint = functions.apply_adjoint,
                                                .row_layout = shape.rows,
                                                .column_layout = shape.cols};
      return new resolvent_solver{shape, resolvent::Solver<T>(matrix, parsed)};
    });
  });
}

void resolvent_solver_destroy(resolvent_solver* solver) { delete solver; }

resolvent_status resolvent_solver_get_info(const resolvent_solver* solver, resolvent_info* info) try {
  *required(info, "info") = required(solver, "solver")->shape.info();
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_get_view(resolvent_solver* solver, const char** text) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& /*shape*/) {
    solver->view = typed.view();
    *required(text, "text") = solver->view.c_str();
  });
}

resolvent_status resolvent_solver_set_preconditioner(resolvent_solver* solver,
                                                     const resolvent_operator* inverse, const char* prefix) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_preconditioner(text_or_empty(prefix), shape.owner.together([&] {
      return functions_of<T>(inverse, "inverse", "preconditioner", shape.owner.context);
    }));
  });
}

resolvent_status resolvent_solver_set_preconditioner_matrix(resolvent_solver* solver,
                                                            const resolvent_matrix* matrix) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_preconditioner_matrix(matrix_for<T>(shape, matrix, "matrix"));
  });
}

resolvent_status resolvent_solver_set_monitor(resolvent_solver* solver, resolvent_monitor monitor, void* user,
                                              resolvent_residuals residuals) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& /*shape*/) {
    typed.set_monitor(monitor_of(monitor, user, solver->is_stopped), residuals_of(residuals));
    // The heartbeat follows each call of the monitor, and only it can end a solve without an error.
    const auto goes_on = [solver](const resolvent::Iterate& /*now*/) { return !solver->is_stopped; };
    typed.set_heartbeat(monitor != nullptr ? goes_on : resolvent::Heartbeat());
  });
}

resolvent_status resolvent_solver_set_reuse(resolvent_solver* solver, resolvent_reuse reuse) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& shape) {
    typed.set_reuse(shape.owner.together([&] { return reuse_of(reuse); }));
  });
}

resolvent_status resolvent_solver_set_tolerances(resolvent_solver* solver, double relative, double absolute,
                                                 int64_t max_iterations) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& /*shape*/) {
    typed.set_tolerances(unless_unchanged(relative), unless_unchanged(absolute),
                         unless_unchanged(max_iterations));
  });
}
