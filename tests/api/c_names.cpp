// Programs in C and Fortran are not compiled again for a new release, so here even the numbers are fixed.

#include <cstddef>

#include "resolvent/resolvent.h"
#include "uses.hpp"

namespace resolvent::testing {

constexpr bool count_from(int first, auto... constants) { return count_from_zero((constants - first)...); }

static_assert(count_from(0, RESOLVENT_SUCCESS, RESOLVENT_NOT_CONVERGED, RESOLVENT_BAD_INPUT,
                         RESOLVENT_OUT_OF_MEMORY, RESOLVENT_DEVICE_ERROR, RESOLVENT_INTERNAL_ERROR,
                         RESOLVENT_BAD_PIVOT, RESOLVENT_CALLBACK_FAILED));
static_assert(count_from(100, RESOLVENT_DEVICE_AUTO, RESOLVENT_DEVICE_CPU, RESOLVENT_DEVICE_GPU,
                         RESOLVENT_DEVICE_SIMULATED));
static_assert(count_from(200, RESOLVENT_MEMORY_HOST, RESOLVENT_MEMORY_DEVICE));
static_assert(count_from(300, RESOLVENT_FLOAT, RESOLVENT_DOUBLE, RESOLVENT_COMPLEX_FLOAT,
                         RESOLVENT_COMPLEX_DOUBLE));
static_assert(count_from(400, RESOLVENT_INT32, RESOLVENT_INT64));
static_assert(count_from(500, RESOLVENT_REASON_CONVERGED, RESOLVENT_REASON_ITERATION_LIMIT,
                         RESOLVENT_REASON_STAGNATED, RESOLVENT_REASON_DIVERGED, RESOLVENT_REASON_BREAKDOWN,
                         RESOLVENT_REASON_INDEFINITE_MATRIX, RESOLVENT_REASON_INDEFINITE_PRECONDITIONER,
                         RESOLVENT_REASON_NOT_FINITE, RESOLVENT_REASON_SINGULAR,
                         RESOLVENT_REASON_PRECONDITIONER_FAILED, RESOLVENT_REASON_INTERRUPTED));
static_assert(RESOLVENT_REASON_ERROR == 599);
static_assert(count_from(600, RESOLVENT_PLAIN, RESOLVENT_TRANSPOSED, RESOLVENT_ADJOINT));
static_assert(count_from(700, RESOLVENT_LU, RESOLVENT_CHOLESKY, RESOLVENT_LDLT));
static_assert(count_from(800, RESOLVENT_REUSE_KEEP, RESOLVENT_REUSE_REFRESH, RESOLVENT_REUSE_REBUILD));
static_assert(count_from(900, RESOLVENT_RESIDUALS_ESTIMATED, RESOLVENT_RESIDUALS_RECOMPUTED));
static_assert(RESOLVENT_STOP == 1000);
static_assert(count_from(-2, RESOLVENT_UNCHANGED, RESOLVENT_DECIDE));

// Users hold arrays of reports, so a new field must come out of `reserved`.
#define RV_HOLD_FIELD(offset, name, Type)                       \
  static_assert(offsetof(resolvent_report, name) == (offset) && \
                std::same_as<decltype(resolvent_report::name), Type>)
using Name = char[32];  // NOLINT(*-avoid-c-arrays)
RV_HOLD_FIELD(0, reason, int);
RV_HOLD_FIELD(4, device, int);
RV_HOLD_FIELD(8, iterations, int64_t);
RV_HOLD_FIELD(16, relative_residual, double);
RV_HOLD_FIELD(24, setup_seconds, double);
RV_HOLD_FIELD(32, solve_seconds, double);
RV_HOLD_FIELD(40, method, Name);
RV_HOLD_FIELD(72, preconditioner, Name);
RV_HOLD_FIELD(104, estimated_error, double);
static_assert(sizeof(resolvent_report) == 168);
static_assert(offsetof(resolvent_factor_summary, negative) == 40 && sizeof(resolvent_factor_summary) == 128);
static_assert(offsetof(resolvent_info, entries) == 80 && sizeof(resolvent_info) == 128);
static_assert(offsetof(resolvent_iterate, true_relative_residual) == 24 && sizeof(resolvent_iterate) == 64);
static_assert(offsetof(resolvent_operator, memory) == 24 && sizeof(resolvent_operator) == 32);

void use_c_functions() {
  are<int>(resolvent_status{}, resolvent_device{}, resolvent_memory{}, resolvent_scalar_type{},
           resolvent_index_type{}, resolvent_reason{});
  are<const char* (*)()>(&resolvent_version, &resolvent_last_error);
  are<int (*)(int, int, void*, resolvent_context**)>(&resolvent_context_create);
  are<void (*)(resolvent_context*)>(&resolvent_context_destroy);
  are<int (*)(const resolvent_context*, int64_t, int64_t, int64_t, int, int, const void*, int, const void*,
              int, const void*, int, resolvent_matrix**)>(&resolvent_matrix_create_csr);
  are<int (*)(resolvent_matrix*, const void*, int)>(&resolvent_matrix_set_values);
  are<void (*)(resolvent_matrix*)>(&resolvent_matrix_destroy);
  are<int (*)(const resolvent_matrix*, const char*, resolvent_solver**)>(&resolvent_solver_create);
  are<void (*)(resolvent_solver*)>(&resolvent_solver_destroy);
  are<int (*)(resolvent_solver*, int64_t, const int64_t*, const int64_t*, const char*)>(
      &resolvent_solver_set_fields);
  are<int (*)(resolvent_solver*, const resolvent_matrix*, const char*)>(&resolvent_solver_set_schur_matrix);
  are<int (*)(resolvent_solver*, double, double, int64_t)>(&resolvent_solver_set_tolerances);
  are<int (*)(resolvent_solver*, int64_t, const void*, int)>(&resolvent_solver_set_null_space,
                                                             &resolvent_solver_set_near_null_space);
  are<int (*)(resolvent_solver*, int64_t, const void*, void*, int, resolvent_report*)>(
      &resolvent_solver_solve);
  are<int (*)(resolvent_solver*, int, int64_t, const void*, void*, int, resolvent_report*)>(
      &resolvent_solver_solve_form);
  are<int (*)(resolvent_solver*, const resolvent_matrix*, int64_t, const void*, int)>(
      &resolvent_solver_set_discrete_gradient);
  are<int (*)(resolvent_solver*, int64_t, const int64_t*)>(&resolvent_solver_set_block_sizes);
  are<int (*)(resolvent_solver*, int, int64_t)>(&resolvent_solver_set_up);
  are<int (*)(const resolvent_matrix*, int, const char*, resolvent_factors**)>(&resolvent_factors_create);
  are<void (*)(resolvent_factors*)>(&resolvent_factors_destroy);
  are<int (*)(resolvent_factors*)>(&resolvent_factors_factor);
  are<int (*)(resolvent_factors*, int, int64_t, const void*, void*, int)>(&resolvent_factors_solve);
  are<int (*)(resolvent_factors*, resolvent_factor_summary*)>(&resolvent_factors_get_summary);
  are<int (*)(resolvent_factors*, void*, double*)>(&resolvent_factors_log_determinant);
}

void use_c_functions_of_simulations() {
  are<int (*)(void*, int64_t, const void*, int64_t, void*)>(resolvent_apply{});
  are<int (*)(void*, const resolvent_iterate*)>(resolvent_monitor{});
  are<int (*)(const resolvent_context*, const char*)>(&resolvent_context_agree);
  are<int (*)(const resolvent_context*, int64_t*)>(&resolvent_context_max);
  are<int (*)(const resolvent_context*, resolvent_info*)>(&resolvent_context_get_info);
  are<int (*)(const resolvent_matrix*, resolvent_info*)>(&resolvent_matrix_get_info);
  are<int (*)(const resolvent_solver*, resolvent_info*)>(&resolvent_solver_get_info);
  are<int (*)(const resolvent_factors*, resolvent_info*)>(&resolvent_factors_get_info);
  are<int (*)(const resolvent_context*, int64_t, int64_t, int64_t, int64_t, int, int, const void*, int,
              const void*, int, const void*, int, resolvent_matrix**)>(&resolvent_matrix_create_split_csr);
  are<int (*)(const resolvent_context*, int64_t, int64_t, int64_t, int64_t, int, int, const void*,
              const void*, int, const void*, int, resolvent_matrix**)>(&resolvent_matrix_create_coo);
  are<int (*)(resolvent_matrix*, const void*, int)>(&resolvent_matrix_add_values);
  are<int (*)(const resolvent_matrix*, int, int64_t, const void*, void*, int)>(&resolvent_matrix_multiply);
  are<int (*)(const resolvent_context*, int64_t, int64_t, int64_t, int, const resolvent_operator*,
              const char*, resolvent_solver**)>(&resolvent_solver_create_operator);
  are<int (*)(resolvent_solver*, const char**)>(&resolvent_solver_get_view);
  are<int (*)(resolvent_solver*, const resolvent_operator*, const char*)>(
      &resolvent_solver_set_preconditioner);
  are<int (*)(resolvent_solver*, const resolvent_matrix*)>(&resolvent_solver_set_preconditioner_matrix);
  are<int (*)(resolvent_solver*, resolvent_monitor, void*, int)>(&resolvent_solver_set_monitor);
  are<int (*)(resolvent_solver*, int)>(&resolvent_solver_set_reuse);
  are<int (*)(resolvent_solver*, int64_t, const void*, int64_t, const void*, int)>(
      &resolvent_solver_set_null_spaces);
  are<int (*)(resolvent_solver*, int64_t, const void*, int)>(&resolvent_solver_set_coordinates);
  are<int (*)(resolvent_solver*, int, int64_t, const void*, void*, int)>(&resolvent_solver_precondition);
}

}  // namespace resolvent::testing
