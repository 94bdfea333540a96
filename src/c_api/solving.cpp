// A solver's solves, and their reports.

#include <algorithm>

#include "c_api/handles.hpp"
#include "c_api/status.hpp"
#include "c_api/vectors.hpp"

namespace resolvent::c_api {

namespace {

resolvent_reason constant_for(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return RESOLVENT_REASON_CONVERGED;
    case StopReason::iteration_limit:
    case StopReason::too_slow:  // Only an attempt ends so.
      return RESOLVENT_REASON_ITERATION_LIMIT;
    case StopReason::interrupted:
      return RESOLVENT_REASON_INTERRUPTED;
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

resolvent_report c_report_of(const Report& report) {
  resolvent_report result{.reason = constant_for(report.reason),
                          .device = device_constant(report.device),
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

resolvent_status solve_for(const char* function, resolvent_solver* solver, resolvent_form form, Index count,
                           const void* b, void* x, resolvent_memory memory, resolvent_report* reports) try {
  // An earlier solve's success must not outlive an error.
  if (reports != nullptr) {
    std::fill_n(
        reports, count,
        resolvent_report{
            .reason = RESOLVENT_REASON_ERROR, .relative_residual = no_number, .estimated_error = no_number});
  }
  const auto solve = [&]<class T>(Solver<T>& typed) {
    const Shape& shape = solver->shape;
    const Form which = shape.agreed_form(form);
    Output<T> solutions(shape.owner, "x", x, shape.input_layout(which), count, memory);
    auto solved =
        typed.solve(split_vectors<T>(shape.owner, "b", b, shape.output_layout(which), count, memory),
                    solutions.vectors(), which);
    solutions.hand_over();
    return solved;
  };
  const std::vector<Report> outcomes = std::visit(solve, required(solver, "solver")->solver);
  solver->is_stopped = false;
  const std::string complaint = complaint_about(outcomes);
  if (reports != nullptr) std::ranges::transform(outcomes, reports, c_report_of);
  return complaint.empty() ? RESOLVENT_SUCCESS : fail(RESOLVENT_NOT_CONVERGED, function, complaint.c_str());
} catch (...) {
  if (solver != nullptr) solver->is_stopped = false;
  return fail_with_exception(function);
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_solver_set_up(resolvent_solver* solver, resolvent_form form, int64_t count) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& shape) {
    shape.owner.together([&] { shape.owner.ranks->require_same("count", count); });
    typed.set_up(shape.agreed_form(form), count);
  });
}

resolvent_status resolvent_solver_precondition(resolvent_solver* solver, resolvent_form form, int64_t count,
                                               const void* r, void* z, resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    const resolvent::Form which = shape.agreed_form(form);
    Output<T> result(shape.owner, "z", z, shape.input_layout(which), count, memory);
    typed.precondition(split_vectors<T>(shape.owner, "r", r, shape.output_layout(which), count, memory),
                       result.vectors(), which);
    result.hand_over();
  });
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
