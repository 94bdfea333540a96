#include <algorithm>
#include <limits>
#include <sstream>

#include "c_api/handles.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

resolvent_reason constant_for(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return RESOLVENT_REASON_CONVERGED;
    case StopReason::iteration_limit:
    case StopReason::too_slow:     // Only an attempt ends so.
    case StopReason::interrupted:  // That needs a heartbeat.
      return RESOLVENT_REASON_ITERATION_LIMIT;
    case StopReason::stagnated:
      return RESOLVENT_REASON_STAGNATED;
    case StopReason::diverged:
      return RESOLVENT_REASON_DIVERGED;
    case StopReason::breakdown:
      return RESOLVENT_REASON_BREAKDOWN;
    case StopReason::indefinite_matrix:
      return RESOLVENT_REASON_INDEFINITE_MATRIX;
    case StopReason::indefinite_preconditioner:
      return RESOLVENT_REASON_INDEFINITE_PRECONDITIONER;
    case StopReason::not_finite:
      return RESOLVENT_REASON_NOT_FINITE;
    case StopReason::singular:
      return RESOLVENT_REASON_SINGULAR;
    case StopReason::preconditioner_failed:
      return RESOLVENT_REASON_PRECONDITIONER_FAILED;
  }
  return RESOLVENT_REASON_ERROR;
}

resolvent_device constant_for(Device device) {
  if (device == Device::cpu) return RESOLVENT_DEVICE_CPU;
  return device == Device::gpu ? RESOLVENT_DEVICE_GPU : RESOLVENT_DEVICE_SIMULATED;
}

resolvent_report c_report_of(const Report& report) {
  resolvent_report result{.reason = constant_for(report.reason),
                          .device = constant_for(report.device),
                          .iterations = report.iterations,
                          .relative_residual = report.relative_residual,
                          .setup_seconds = report.setup_seconds,
                          .solve_seconds = report.solve_seconds,
                          .estimated_error = report.estimated_error.value_or(no_number)};
  to_string(report.method).copy(result.method, sizeof result.method - 1);
  to_string(report.preconditioner).copy(result.preconditioner, sizeof result.preconditioner - 1);
  return result;
}

/// On the first right-hand side that failed. Empty if none did.
std::string complaint_about(const std::vector<Report>& reports) {
  const auto failed = std::ranges::find_if_not(reports, &Report::converged);
  if (failed == reports.end()) return {};
  const std::string which =
      fmt::format("right-hand side {} of {}: ", failed - reports.begin() + 1, reports.size());
  return fmt::format("{}{}{}{}", reports.size() > 1 ? which : "", explain(failed->reason),
                     failed->detail.empty() ? "" : "; ", failed->detail);
}

/// Calls use(solver, wrap), where wrap(name, data, length) gives `count` of the user's vectors.
template <class Use>
auto with_vectors(resolvent_solver* handle, Index count, resolvent_memory memory, Use use) {
  const Context& context = required(handle, "solver")->context;
  const Memory where = memory_of(memory, context);
  const auto use_typed = [&]<class T>(Solver<T>& solver) {
    return use(solver, [&](const char* name, const void* data, Index length) {
      return users_vectors<T>(context, name, data, length, checked_count(count), where);
    });
  };
  return std::visit(use_typed, handle->solver);
}

std::vector<Field> fields_of(Index count, const int64_t* sizes, const int64_t* unknowns, const char* names) {
  std::vector<Field> fields(checked_count(count));
  std::istringstream words(names != nullptr ? names : "");
  if (names != nullptr && std::ranges::count(std::string_view(names), ',') + 1 != count)
    throw InputError(
        fmt::format("names is '{}', but must be {} words with commas between them", names, count));
  for (Index k = 0; k < count; ++k) {
    const Index size = required(sizes, "sizes")[k];
    if (size < 0) throw InputError(fmt::format("sizes[{}] is {}, which is negative", k, size));
    std::getline(words, fields[k].name, ',');
    const int64_t* first = required(unknowns, "unknowns");
    unknowns += size;
    fields[k].unknowns.assign(first, unknowns);
  }
  return fields;
}

resolvent_status solve_for(const char* function, resolvent_solver* solver, resolvent_form form, Index count,
                           const void* b, void* x, resolvent_memory memory, resolvent_report* reports) try {
  // An earlier solve's success must not outlive an error.
  if (reports != nullptr) {
    std::fill_n(
        reports, count,
        resolvent_report{
            .reason = RESOLVENT_REASON_ERROR, .relative_residual = no_number, .estimated_error = no_number});
  }
  const Form which = form_of(form);
  const auto outcomes = with_vectors(solver, count, memory, [&](auto& typed, auto wrap) {
    auto solutions = wrap("x", x, which == Form::plain ? solver->cols : solver->rows);
    auto solved =
        typed.solve(wrap("b", b, which == Form::plain ? solver->rows : solver->cols), solutions, which);
    if (memory == RESOLVENT_MEMORY_HOST) hand_over(solutions, x);
    return solved;
  });
  const std::string complaint = complaint_about(outcomes);
  if (reports != nullptr) std::ranges::transform(outcomes, reports, c_report_of);
  return complaint.empty() ? RESOLVENT_SUCCESS : fail(RESOLVENT_NOT_CONVERGED, function, complaint.c_str());
} catch (...) {
  return fail_with_exception(function);
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_solver_create(const resolvent_matrix* matrix, const char* options,
                                         resolvent_solver** solver) try {
  *required(solver, "solver") = nullptr;
  resolvent::SolverOptions parsed = resolvent::parse_options(options != nullptr ? options : "");
  parsed.error_if_not_converged = false;  // Here a failed solve is always an error, and keeps its reports.
  const auto create = [&]<class T>(const resolvent::SparseMatrix<T>& typed) {
    return new resolvent_solver{resolvent::Solver<T>(typed, parsed), typed.context(), typed.rows(),
                                typed.cols()};
  };
  *solver = std::visit(create, required(matrix, "matrix")->matrix);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

void resolvent_solver_destroy(resolvent_solver* solver) { delete solver; }

resolvent_status resolvent_solver_set_tolerances(resolvent_solver* solver, double relative, double absolute,
                                                 int64_t max_iterations) try {
  std::visit([&](auto& typed) { typed.set_tolerances(relative, absolute, max_iterations); },
             required(solver, "solver")->solver);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_null_space(resolvent_solver* solver, int64_t count, const void* vectors,
                                                 resolvent_memory memory) try {
  with_vectors(solver, count, memory,
               [&](auto& typed, auto wrap) { typed.set_null_space(wrap("vectors", vectors, solver->cols)); });
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_near_null_space(resolvent_solver* solver, int64_t count,
                                                      const void* vectors, resolvent_memory memory) try {
  with_vectors(solver, count, memory, [&](auto& typed, auto wrap) {
    typed.set_near_null_space(wrap("vectors", vectors, solver->cols));
  });
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_fields(resolvent_solver* solver, int64_t count, const int64_t* sizes,
                                             const int64_t* unknowns, const char* names) try {
  std::visit([&](auto& typed) { typed.set_fields(fields_of(count, sizes, unknowns, names)); },
             required(solver, "solver")->solver);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_discrete_gradient(resolvent_solver* solver,
                                                        const resolvent_matrix* gradient, int64_t axes,
                                                        const void* coordinates,
                                                        resolvent_memory memory) try {
  with_vectors(solver, axes, memory, [&]<class T>(resolvent::Solver<T>& typed, auto wrap) {
    const auto* matrix = std::get_if<resolvent::SparseMatrix<T>>(&required(gradient, "gradient")->matrix);
    if (matrix == nullptr)
      throw resolvent::InputError("the gradient must have the scalar type of the solver's matrix");
    typed.set_discrete_gradient(*matrix, wrap("coordinates", coordinates, matrix->cols()));
  });
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_schur_matrix(resolvent_solver* solver, const resolvent_matrix* matrix,
                                                   const char* prefix) try {
  const auto set = [&]<class T>(resolvent::Solver<T>& typed) {
    const auto* own = std::get_if<resolvent::SparseMatrix<T>>(&required(matrix, "matrix")->matrix);
    if (own == nullptr) throw resolvent::InputError("the matrix's scalar type is not the solver's");
    typed.set_schur_matrix(*own, prefix != nullptr ? prefix : "");
  };
  std::visit(set, required(solver, "solver")->solver);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_block_sizes(resolvent_solver* solver, int64_t count,
                                                  const int64_t* sizes) try {
  std::visit(
      [&](auto& typed) {
        typed.set_block_sizes({sizes, checked_count(count)});
      },
      required(solver, "solver")->solver);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_set_up(resolvent_solver* solver, resolvent_form form, int64_t count) try {
  std::visit([&](auto& typed) { typed.set_up(form_of(form), count); }, required(solver, "solver")->solver);
  return RESOLVENT_SUCCESS;
} catch (const resolvent::FactorisationError& error) {
  return fail(RESOLVENT_NOT_CONVERGED, __func__, error.what());
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_solver_solve(resolvent_solver* solver, int64_t count, const void* b, void* x,
                                        resolvent_memory memory, resolvent_report* reports) {
  return solve_for(__func__, solver, RESOLVENT_PLAIN, count, b, x, memory, reports);
}

resolvent_status resolvent_solver_solve_form(resolvent_solver* solver, resolvent_form form, int64_t count,
                                             const void* b, void* x, resolvent_memory memory,
                                             resolvent_report* reports) {
  return solve_for(__func__, solver, form, count, b, x, memory, reports);
}
