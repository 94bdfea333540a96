/* Resolvent's interface for C99 and later. resolvent.f90 declares the same for Fortran.
 *
 * Every function blocks, lets no exception out, and keeps no pointer to your arrays. A handle keeps alive
 * what it was made from, so handles may be destroyed in any order. One thread at a time may use a context and
 * what was made on it. */

#ifndef RESOLVENT_RESOLVENT_H
#define RESOLVENT_RESOLVENT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct resolvent_context resolvent_context;
typedef struct resolvent_matrix resolvent_matrix;
typedef struct resolvent_solver resolvent_solver;
typedef struct resolvent_factors resolvent_factors;

/* Each kind of constant has numbers of its own, so that arguments in the wrong order are refused. */

typedef int resolvent_status;
enum {
  RESOLVENT_SUCCESS = 0,
  RESOLVENT_NOT_CONVERGED = 1, /* The solve ran, and its report says how it ended. */
  RESOLVENT_BAD_INPUT = 2,
  RESOLVENT_OUT_OF_MEMORY = 3,
  RESOLVENT_DEVICE_ERROR = 4, /* There is no GPU, or its runtime or a vendor's library failed. */
  RESOLVENT_INTERNAL_ERROR = 5,
  RESOLVENT_BAD_PIVOT = 6 /* The matrix has no such factors. Only resolvent_factors_ functions return it. */
};

typedef int resolvent_device;
enum {
  RESOLVENT_DEVICE_AUTO = 100, /* The GPU if there is one, else the CPU. */
  RESOLVENT_DEVICE_CPU = 101,
  RESOLVENT_DEVICE_GPU = 102,
  RESOLVENT_DEVICE_SIMULATED = 103 /* A GPU's behaviour on the CPU, for tests. */
};

/* Where the arrays of a call lie. */
typedef int resolvent_memory;
enum { RESOLVENT_MEMORY_HOST = 200, RESOLVENT_MEMORY_DEVICE = 201 };

/* A complex number is its real part and then its imaginary part. On a device, arrays are aligned to the
 * size of an entry. */
typedef int resolvent_scalar_type;
enum {
  RESOLVENT_FLOAT = 300,
  RESOLVENT_DOUBLE = 301,
  RESOLVENT_COMPLEX_FLOAT = 302,
  RESOLVENT_COMPLEX_DOUBLE = 303
};

typedef int resolvent_index_type;
enum { RESOLVENT_INT32 = 400, RESOLVENT_INT64 = 401 };

/* The matrix that a system has: A, its transpose, or its conjugate transpose. */
typedef int resolvent_form;
enum { RESOLVENT_PLAIN = 600, RESOLVENT_TRANSPOSED = 601, RESOLVENT_ADJOINT = 602 };

/* Cholesky needs a Hermitian definite matrix, and LDLT a symmetric or Hermitian one, with both triangles. */
typedef int resolvent_factor_kind;
enum { RESOLVENT_LU = 700, RESOLVENT_CHOLESKY = 701, RESOLVENT_LDLT = 702 };

/* Why a solve ended. Later releases may add failures. */
typedef int resolvent_reason;
enum {
  RESOLVENT_REASON_CONVERGED = 500, /* x passed the tests of its recomputed residual and its error. */
  RESOLVENT_REASON_ITERATION_LIMIT = 501,
  RESOLVENT_REASON_STAGNATED = 502,
  RESOLVENT_REASON_DIVERGED = 503,
  RESOLVENT_REASON_BREAKDOWN = 504,
  RESOLVENT_REASON_INDEFINITE_MATRIX = 505,
  RESOLVENT_REASON_INDEFINITE_PRECONDITIONER = 506,
  RESOLVENT_REASON_NOT_FINITE = 507,
  RESOLVENT_REASON_SINGULAR = 508,
  RESOLVENT_REASON_PRECONDITIONER_FAILED = 509,
  RESOLVENT_REASON_ERROR = 599 /* The call failed. The rest of the report, and x, mean nothing. */
};

/* How the solve for one right-hand side ended. */
typedef struct resolvent_report {
  resolvent_reason reason;
  resolvent_device device;
  int64_t iterations;
  double relative_residual; /* |b - Ax| / |b| of the x returned, recomputed; 0 when b is 0. */
  double setup_seconds;     /* Both times are for all right-hand sides of the call together. */
  double solve_seconds;
  char method[32]; /* As options spell them, such as "cg" and "gamg". */
  char preconditioner[32];
  /* An estimate of max |x - x*| / max |x|, where x* is the exact solution. It errs on the high side, and 1
   * means that no digit is certain. NaN if there is no estimate. */
  double estimated_error;
  int64_t reserved[7]; /* Zeros: room for later releases. */
} resolvent_report;

/* What complete factors took, and what they found. */
typedef struct resolvent_factor_summary {
  int64_t entries;         /* That are stored: of L and D, and of U if it does not follow from L. */
  double operations;       /* In real arithmetic. */
  double analysis_seconds; /* The ordering and the symbolic step. */
  double factor_seconds;   /* The last numeric step. */
  /* The inertia: how many eigenvalues have each sign. Both are -1 for LU, and for a complex symmetric matrix.
   */
  int64_t positive;
  int64_t negative;
  int64_t reserved[10]; /* Zeros: room for later releases. */
} resolvent_factor_summary;

/* Of the library that is loaded, such as "0.1.0". */
const char* resolvent_version(void);

/* The cause of this thread's latest status other than RESOLVENT_SUCCESS, in UTF-8. It lasts until the next.
 */
const char* resolvent_last_error(void);

/* A create function that fails sets its handle to NULL. A destroy function accepts NULL. */

/* On a GPU, work goes to GPU number `gpu`, in the order of `stream`: a cudaStream_t that outlives the context
 * and what is made on it, or NULL for the default stream. Other devices take 0 and NULL. */
resolvent_status resolvent_context_create(resolvent_device device, int gpu, void* stream,
                                          resolvent_context** context);
void resolvent_context_destroy(resolvent_context* context);

/* Copies a matrix in compressed sparse row form. There are rows + 1 offsets, and `entries` columns and
 * values. Offsets and columns count from `index_base`, 0 or 1, and are all checked. A row's columns may be in
 * any order, and repeated ones add up. */
resolvent_status resolvent_matrix_create_csr(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t entries, int index_base,
                                             resolvent_index_type offset_type, const void* row_offsets,
                                             resolvent_index_type column_type, const void* columns,
                                             resolvent_scalar_type scalar_type, const void* values,
                                             resolvent_memory memory, resolvent_matrix** matrix);
/* New values, in the order of the first. The matrix's solvers refresh themselves at their next solve. */
resolvent_status resolvent_matrix_set_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory);
void resolvent_matrix_destroy(resolvent_matrix* matrix);

/* The options are text such as "-ksp_type cg -pc_type gamg -ksp_rtol 1e-10". The solver chooses what they
 * leave out; with NULL, everything. */
resolvent_status resolvent_solver_create(const resolvent_matrix* matrix, const char* options,
                                         resolvent_solver** solver);
void resolvent_solver_destroy(resolvent_solver* solver);

/* In place of -ksp_rtol, -ksp_atol and -ksp_max_it, for the next solves. The preconditioner is kept. */
resolvent_status resolvent_solver_set_tolerances(resolvent_solver* solver, double relative, double absolute,
                                                 int64_t max_iterations);

/* Below, arrays have the matrix's scalar type, and hold `count` vectors, one after another with no gaps. */

/* Declares that the vectors span the null space of A, and if A is square that of its adjoint too. b then
 * loses its part in the latter, and x has none in the former. */
resolvent_status resolvent_solver_set_null_space(resolvent_solver* solver, int64_t count, const void* vectors,
                                                 resolvent_memory memory);
/* For multigrid: vectors that A nearly annihilates, such as the rigid-body modes in elasticity. */
resolvent_status resolvent_solver_set_near_null_space(resolvent_solver* solver, int64_t count,
                                                      const void* vectors, resolvent_memory memory);

/* For -pc_type fieldsplit. `unknowns` holds the indices of each field in turn, counted from 0, and `sizes`
 * how many each has. Both are on the host. `names` is text such as "u,p", or NULL for the fields' numbers. */
resolvent_status resolvent_solver_set_fields(resolvent_solver* solver, int64_t count, const int64_t* sizes,
                                             const int64_t* unknowns, const char* names);
/* The matrix of -pc_fieldsplit_schur_precondition user. `prefix` is that of a split inside another solver, or
 * NULL. */
resolvent_status resolvent_solver_set_schur_matrix(resolvent_solver* solver, const resolvent_matrix* matrix,
                                                   const char* prefix);
/* For ams: the mesh of lowest-order edge elements. The gradient has the matrix's scalar type, and a row for
 * each unknown, with -1 and 1 at its edge's two vertices. The coordinates are a vector for each of 2 or 3
 * axes. */
resolvent_status resolvent_solver_set_discrete_gradient(resolvent_solver* solver,
                                                        const resolvent_matrix* gradient, int64_t axes,
                                                        const void* coordinates, resolvent_memory memory);
/* For vpbjacobi: the sizes of `count` diagonal blocks, on the host. */
resolvent_status resolvent_solver_set_block_sizes(resolvent_solver* solver, int64_t count,
                                                  const int64_t* sizes);

/* Solves A x = b for each vector of b, in the sense of least squares if A is not square, and succeeds only if
 * all converge. x is read only with -ksp_initial_guess_nonzero. `reports` is NULL, or has room for `count`.
 */
resolvent_status resolvent_solver_solve(resolvent_solver* solver, int64_t count, const void* b, void* x,
                                        resolvent_memory memory, resolvent_report* reports);
/* The same for form(A) x = b. All forms share one preconditioner. */
resolvent_status resolvent_solver_solve_form(resolvent_solver* solver, resolvent_form form, int64_t count,
                                             const void* b, void* x, resolvent_memory memory,
                                             resolvent_report* reports);
/* Does now what the next such solve would do before it iterates. It returns RESOLVENT_NOT_CONVERGED if a
 * preconditioner that the options name loses a pivot. */
resolvent_status resolvent_solver_set_up(resolvent_solver* solver, resolvent_form form, int64_t count);

/* Complete factors of a square matrix. The options are NULL, or text with only -pc_factor_ options, such as
 * "-pc_factor_mat_ordering_type amd". */
resolvent_status resolvent_factors_create(const resolvent_matrix* matrix, resolvent_factor_kind kind,
                                          const char* options, resolvent_factors** factors);
void resolvent_factors_destroy(resolvent_factors* factors);

/* Factors the matrix, if its values are new. The functions below first do the same. After
 * RESOLVENT_BAD_PIVOT, whose message names the row or the column, the factors can still take other values. */
resolvent_status resolvent_factors_factor(resolvent_factors* factors);
/* Solves form(A) x = b. Unlike a solver, it neither checks nor refines x. */
resolvent_status resolvent_factors_solve(resolvent_factors* factors, resolvent_form form, int64_t count,
                                         const void* b, void* x, resolvent_memory memory);
resolvent_status resolvent_factors_get_summary(resolvent_factors* factors, resolvent_factor_summary* summary);
/* The determinant is sign * exp(logarithm). The sign is one number of the matrix's scalar type, on the host,
 * with the modulus 1. */
resolvent_status resolvent_factors_log_determinant(resolvent_factors* factors, void* sign, double* logarithm);

#ifdef __cplusplus
}
#endif

#endif
