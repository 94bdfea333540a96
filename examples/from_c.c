/* Solves (K + s I) x = b through the C interface, for a tridiagonal K and three shifts s. The pattern is
 * analysed once, and each new shift only refreshes the solver. */

#include <resolvent/resolvent.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 1000, entries = 3 * n - 2 };

static int32_t row_offsets[n + 1], columns[entries];
static double values[entries], b[n], x[n];

static void check(resolvent_status status) {
  if (status == RESOLVENT_SUCCESS) return;
  fprintf(stderr, "%s\n", resolvent_last_error());
  exit(EXIT_FAILURE);
}

/* b holds the rows' sums, so x is all ones. */
static void assemble(double shift) {
  int32_t k = 0;
  for (int32_t row = 0; row < n; ++row) {
    b[row] = 0;
    for (int32_t col = row > 0 ? row - 1 : 0; col <= row + 1 && col < n; ++col, ++k) {
      columns[k] = col;
      values[k] = col == row ? 2 + shift : -1;
      b[row] += values[k];
    }
    row_offsets[row + 1] = k;
  }
}

int main(void) {
  resolvent_context* context;
  resolvent_matrix* matrix;
  resolvent_solver* solver;
  int wrong = 0;

  assemble(0);
  check(resolvent_context_create(RESOLVENT_DEVICE_AUTO, 0, NULL, &context));
  check(resolvent_matrix_create_csr(context, n, n, entries, 0, RESOLVENT_INT32, row_offsets, RESOLVENT_INT32,
                                    columns, RESOLVENT_DOUBLE, values, RESOLVENT_MEMORY_HOST, &matrix));
  check(resolvent_solver_create(matrix, "-ksp_rtol 1e-10", &solver));

  for (int step = 1; step <= 3; ++step) {
    resolvent_report report;
    assemble(0.1 * step);
    check(resolvent_matrix_set_values(matrix, values, RESOLVENT_MEMORY_HOST));
    check(resolvent_solver_solve(solver, 1, b, x, RESOLVENT_MEMORY_HOST, &report));
    printf("%s with %s: %lld iterations, residual %.1e, estimated error %.1e\n", report.method,
           report.preconditioner, (long long)report.iterations, report.relative_residual,
           report.estimated_error);
    for (int row = 0; row < n; ++row) wrong += !(x[row] > 1 - 1e-7 && x[row] < 1 + 1e-7);
  }

  resolvent_solver_destroy(solver);
  resolvent_matrix_destroy(matrix);
  resolvent_context_destroy(context);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
