/* Newton's method on several ranks, for -laplace(u) + u^3 = f on the unit square, with u = 0 on its boundary.
 * f is made from a solution that the five-point stencil reproduces exactly, so the answer can be checked.
 *
 *   mpicc newton.c $(pkg-config --cflags --libs resolvent-mpi) -lm && mpiexec -n 2 ./a.out */

#include <math.h>
#include <resolvent/resolvent_mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 40, most_steps = 10 }; /* The grid has n x n inner nodes. */
static const double h = 1.0 / (n + 1);

/* This rank's entries of the matrix, in coordinate form. */
typedef struct {
  int32_t *rows, *columns;
  double* values;
  int count;
} Entries;

/* A failure gives every rank the same status, so all can end in good order. */
static void check(resolvent_status status) {
  if (status == RESOLVENT_SUCCESS) return;
  fprintf(stderr, "%s\n", resolvent_last_error());
  MPI_Finalize();
  exit(EXIT_FAILURE);
}

static double bump(int i) { return 4 * (i + 1) * h * (1 - (i + 1) * h); }
static double solution(int i, int j) { return 3 * bump(i) * bump(j); }
static double source(int i, int j) { return 24 * (bump(i) + bump(j)) + pow(solution(i, j), 3); }

/* A node on the boundary is no unknown. Its index is negative, so its entries are skipped. */
static int32_t unknown(int i, int j) { return i < 0 || i >= n || j < 0 || j >= n ? -1 : j * n + i; }

static void add(Entries* entries, int32_t row, int32_t column, double value) {
  entries->rows[entries->count] = row;
  entries->columns[entries->count] = column;
  entries->values[entries->count++] = value;
}

/* An edge's 2 x 2 element matrix. One of its nodes may be another rank's. */
static void add_edge(Entries* entries, int32_t a, int32_t b) {
  add(entries, a, a, 1);
  add(entries, a, b, -1);
  add(entries, b, a, -1);
  add(entries, b, b, 1);
}

/* The stiffness of the grid's lines from `first` to before `last`, and then a zero on each of their
 * diagonals. */
static Entries assemble(int first, int last) {
  const size_t room = (size_t)9 * (n + 1) * (last - first + 1);
  Entries entries = {malloc(room * sizeof(int32_t)), malloc(room * sizeof(int32_t)),
                     malloc(room * sizeof(double)), 0};
  for (int j = first; j < last; ++j) {
    for (int i = 0; i <= n; ++i) add_edge(&entries, unknown(i - 1, j), unknown(i, j));
    for (int i = 0; i < n; ++i) add_edge(&entries, unknown(i, j - 1), unknown(i, j));
    for (int i = 0; j == n - 1 && i < n; ++i) add_edge(&entries, unknown(i, j), unknown(i, n));
  }
  for (int32_t row = first * n; row < last * n; ++row) add(&entries, row, row, 0);
  return entries;
}

static resolvent_matrix* matrix_of(const resolvent_context* context, int rows, const Entries* entries) {
  resolvent_matrix* matrix;
  check(resolvent_matrix_create_coo(context, rows, RESOLVENT_DECIDE, RESOLVENT_DECIDE, entries->count, 0,
                                    RESOLVENT_INT32, entries->rows, entries->columns, RESOLVENT_DOUBLE,
                                    entries->values, RESOLVENT_MEMORY_HOST, &matrix));
  return matrix;
}

static double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

int main(int argc, char** argv) {
  resolvent_context* context;
  resolvent_info info;
  MPI_Init(&argc, &argv);
  check(resolvent_context_create_mpi(MPI_COMM_WORLD, RESOLVENT_DEVICE_AUTO, NULL, &context));
  check(resolvent_context_get_info(context, &info));

  const int first = n * info.rank / info.ranks, last = n * (info.rank + 1) / info.ranks;
  const int rows = (last - first) * n;
  Entries entries = assemble(first, last);
  double* const reaction = entries.values + entries.count - rows;
  resolvent_matrix* stiffness = matrix_of(context, rows, &entries);
  resolvent_matrix* jacobian = matrix_of(context, rows, &entries);
  resolvent_solver* solver;
  check(resolvent_solver_create(jacobian, "-ksp_type cg -pc_type gamg", &solver));

  double *u = calloc(rows, sizeof *u), *residual = calloc(rows, sizeof *u), *step = calloc(rows, sizeof *u);
  double first_norm = 0, reduction = 1;
  for (int steps = 0; steps < most_steps; ++steps) {
    /* F(u) = K u + h^2 (u^3 - f), and its Jacobian is K + 3 h^2 diag(u^2). */
    double squares = 0;
    check(resolvent_matrix_multiply(stiffness, RESOLVENT_PLAIN, 1, u, residual, RESOLVENT_MEMORY_HOST));
    for (int k = 0; k < rows; ++k) {
      residual[k] += h * h * (pow(u[k], 3) - source(k % n, first + k / n));
      reaction[k] = 3 * h * h * u[k] * u[k];
      squares += residual[k] * residual[k];
    }
    const double norm = sqrt(over_ranks(squares, MPI_SUM));
    if (steps == 0) first_norm = norm;
    reduction = norm / first_norm;
    if (reduction < 1e-11) break;

    /* A tolerance in proportion to the residual keeps the convergence quadratic. */
    resolvent_report report;
    check(resolvent_matrix_set_values(jacobian, entries.values, RESOLVENT_MEMORY_HOST));
    check(resolvent_solver_set_tolerances(solver, fmax(1e-2 * reduction, 1e-6), RESOLVENT_UNCHANGED,
                                          RESOLVENT_UNCHANGED));
    check(resolvent_solver_solve(solver, 1, residual, step, RESOLVENT_MEMORY_HOST, &report));
    for (int k = 0; k < rows; ++k) u[k] -= step[k];
    if (info.rank == 0) printf("residual %.1e: %d iterations\n", reduction, (int)report.iterations);
  }

  double error = 0;
  for (int k = 0; k < rows; ++k) error = fmax(error, fabs(u[k] - solution(k % n, first + k / n)));
  error = over_ranks(error, MPI_MAX);
  if (info.rank == 0) printf("residual %.1e, largest error %.1e\n", reduction, error);

  free(u), free(residual), free(step);
  free(entries.rows), free(entries.columns), free(entries.values);
  resolvent_solver_destroy(solver);
  resolvent_matrix_destroy(jacobian);
  resolvent_matrix_destroy(stiffness);
  resolvent_context_destroy(context);
  MPI_Finalize();
  return reduction < 1e-11 && error < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
