/* Resolvent's interface for C99 and later. resolvent.f90 declares the same for Fortran.
 *
 * Every function blocks, lets no exception out, and keeps no pointer to your arrays. A handle keeps alive
 * what it was made from, so handles may be destroyed in any order. One thread at a time may use a context and
 * what was made on it.
 *
 * resolvent_mpi.h makes contexts on several ranks. Arrays then hold this rank's rows, and indices are global.
 * All ranks make the same calls in the same order, and an error on one gives all the same status and message.
 * The exceptions say that they are local, as are the destroy and get_info functions. */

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
  RESOLVENT_BAD_PIVOT = 6, /* The matrix has no such factors. Only resolvent_factors_ functions return it. */
  RESOLVENT_CALLBACK_FAILED = 7 /* A function of yours did not return 0. The message has its value. */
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

/* What multigrid does when the matrix has new values. */
typedef int resolvent_reuse;
enum {
  RESOLVENT_REUSE_KEEP = 800,    /* Nothing: the old hierarchy preconditions the new matrix. */
  RESOLVENT_REUSE_REFRESH = 801, /* It keeps the prolongators, and recomputes the rest. */
  RESOLVENT_REUSE_REBUILD = 802
};

/* What a monitor is told. Recomputing costs a product with the matrix at each iteration. */
typedef int resolvent_residuals;
enum { RESOLVENT_RESIDUALS_ESTIMATED = 900, RESOLVENT_RESIDUALS_RECOMPUTED = 901 };

/* What a monitor returns to end a solve early, and keep x. */
enum { RESOLVENT_STOP = 1000 };

/* In place of a number, where a function allows them. */
enum { RESOLVENT_DECIDE = -1, RESOLVENT_UNCHANGED = -2 };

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
  RESOLVENT_REASON_INTERRUPTED = 510, /* A monitor returned RESOLVENT_STOP. */
  RESOLVENT_REASON_ERROR = 599        /* The call failed. The rest of the report, and x, mean nothing. */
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

/* Where a handle works, and the sizes of its matrix. Of a context, scalar_type and the sizes are 0. */
typedef struct resolvent_info {
  const resolvent_context* context; /* It belongs to the handle: do not destroy it. */
  void* stream;                     /* The cudaStream_t. NULL is the default stream, or no GPU. */
  resolvent_device device;
  resolvent_scalar_type scalar_type;
  int rank;
  int ranks;
  int64_t rows; /* Of all ranks together. */
  int64_t cols;
  int64_t local_rows;  /* This rank's entries of y in y = A x. */
  int64_t local_cols;  /* Those of x. */
  int64_t rows_before; /* Those of the ranks before this one. */
  int64_t cols_before;
  int64_t entries;     /* Of a matrix: how many values this rank gives it. */
  int64_t reserved[5]; /* Zeros: room for later releases. */
} resolvent_info;

/* Sets all of y from x, and returns 0. Any other value ends the call with RESOLVENT_CALLBACK_FAILED. Both
 * vectors hold this rank's entries, have the solver's scalar type, and last only until it returns. */
typedef int (*resolvent_apply)(void* user, int64_t x_size, const void* x, int64_t y_size, void* y);

/* A matrix, or a preconditioner's inverse, that is known by its products. */
typedef struct resolvent_operator {
  resolvent_apply apply;
  resolvent_apply apply_adjoint; /* With the conjugate transpose, or NULL. Only transposed solves and least
                                    squares need it. */
  void* user;                    /* The first argument of both. It must outlive the solver. */
  resolvent_memory memory; /* Where x and y lie. On a GPU, put your work on the context's stream, and return
                              without waiting for it. */
} resolvent_operator;

/* Where the solve for one right-hand side stands. */
typedef struct resolvent_iterate {
  int64_t column;                /* Of b, from 0. */
  int64_t iteration;             /* 0 before the first. */
  double relative_residual;      /* The method's own estimate of |b - Ax| / |b|. */
  double true_relative_residual; /* NaN, unless the monitor has RESOLVENT_RESIDUALS_RECOMPUTED. */
  int64_t reserved[4];           /* Zeros: room for later releases. */
} resolvent_iterate;

/* Returns 0 to go on. RESOLVENT_STOP, from any rank, ends the unfinished columns with x so far and with their
 * reports, as RESOLVENT_NOT_CONVERGED. Any other value ends the solve with RESOLVENT_CALLBACK_FAILED. */
typedef int (*resolvent_monitor)(void* user, const resolvent_iterate* iterate);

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
resolvent_status resolvent_context_get_info(const resolvent_context* context, resolvent_info* info);
/* Shares an error of your own among the ranks. Each gives its cause, or NULL or "" if it has none. If any has
 * one, all get RESOLVENT_BAD_INPUT, with the first as the message. A NULL context stands for this rank alone.
 */
resolvent_status resolvent_context_agree(const resolvent_context* context, const char* failure);
/* Replaces `value` by the largest that any rank gives. A NULL context stands for this rank alone. */
resolvent_status resolvent_context_max(const resolvent_context* context, int64_t* value);

/* A matrix's sizes are given alike wherever one is made. `rows` counts this rank's rows, which follow those
 * of the ranks before it. `cols` counts the columns of the whole matrix, or is RESOLVENT_DECIDE for a square
 * one. `local_cols` counts this rank's entries of x in y = A x. With RESOLVENT_DECIDE, x is split as the rows
 * are if the matrix is square, and else evenly. */

/* Copies a matrix in compressed sparse row form. There are rows + 1 offsets, and `entries` columns and
 * values. Offsets and columns count from `index_base`, 0 or 1, and are all checked. A row's columns may be in
 * any order, and repeated ones add up. */
resolvent_status resolvent_matrix_create_csr(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t entries, int index_base,
                                             resolvent_index_type offset_type, const void* row_offsets,
                                             resolvent_index_type column_type, const void* columns,
                                             resolvent_scalar_type scalar_type, const void* values,
                                             resolvent_memory memory, resolvent_matrix** matrix);
/* The same, for a matrix that is not square, and whose x you split among the ranks yourself. */
resolvent_status resolvent_matrix_create_split_csr(const resolvent_context* context, int64_t rows,
                                                   int64_t cols, int64_t local_cols, int64_t entries,
                                                   int index_base, resolvent_index_type offset_type,
                                                   const void* row_offsets, resolvent_index_type column_type,
                                                   const void* columns, resolvent_scalar_type scalar_type,
                                                   const void* values, resolvent_memory memory,
                                                   resolvent_matrix** matrix);
/* Copies a matrix in coordinate form: values[k] is added at (row_indices[k], columns[k]). The entries may be
 * in any order, may repeat, and may lie in any rank's rows. One with a negative index is skipped, but keeps
 * its place among the values. */
resolvent_status resolvent_matrix_create_coo(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t local_cols, int64_t entries, int index_base,
                                             resolvent_index_type index_type, const void* row_indices,
                                             const void* columns, resolvent_scalar_type scalar_type,
                                             const void* values, resolvent_memory memory,
                                             resolvent_matrix** matrix);
/* New values, in the order of the first. The matrix's solvers refresh themselves at their next solve. */
resolvent_status resolvent_matrix_set_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory);
/* The same, but they are added to those that the matrix has. */
resolvent_status resolvent_matrix_add_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory);
/* y = form(A) x, for `count` vectors of the matrix's scalar type, one after another with no gaps. */
resolvent_status resolvent_matrix_multiply(const resolvent_matrix* matrix, resolvent_form form, int64_t count,
                                           const void* x, void* y, resolvent_memory memory);
resolvent_status resolvent_matrix_get_info(const resolvent_matrix* matrix, resolvent_info* info);
void resolvent_matrix_destroy(resolvent_matrix* matrix);

/* The options are text such as "-ksp_type cg -pc_type gamg -ksp_rtol 1e-10". The solver chooses what they
 * leave out; with NULL, everything. */
resolvent_status resolvent_solver_create(const resolvent_matrix* matrix, const char* options,
                                         resolvent_solver** solver);
/* The same with your function for y = A x. There is no preconditioner until you set one, or a matrix to build
 * one from. */
resolvent_status resolvent_solver_create_operator(const resolvent_context* context, int64_t rows,
                                                  int64_t cols, int64_t local_cols,
                                                  resolvent_scalar_type scalar_type,
                                                  const resolvent_operator* product, const char* options,
                                                  resolvent_solver** solver);
void resolvent_solver_destroy(resolvent_solver* solver);
resolvent_status resolvent_solver_get_info(const resolvent_solver* solver, resolvent_info* info);
/* What -ksp_view prints, as of the last set-up. The text lasts until this is next called for the solver.
 * Local. */
resolvent_status resolvent_solver_get_view(resolvent_solver* solver, const char** text);

/* Preconditions with your function for y = inverse(M) x, which may differ from call to call. `prefix` is
 * NULL, or the place of a -pc_type shell inside another solver, such as "fieldsplit_p_". */
resolvent_status resolvent_solver_set_preconditioner(resolvent_solver* solver,
                                                     const resolvent_operator* inverse, const char* prefix);
/* Builds the preconditioner from this matrix in place of A, and follows its values. */
resolvent_status resolvent_solver_set_preconditioner_matrix(resolvent_solver* solver,
                                                            const resolvent_matrix* matrix);
/* The monitor is called before the first iteration and after each. NULL ends that. Local. */
resolvent_status resolvent_solver_set_monitor(resolvent_solver* solver, resolvent_monitor monitor, void* user,
                                              resolvent_residuals residuals);
/* In place of -pc_gamg_reuse, for the next changes of the matrix's values. */
resolvent_status resolvent_solver_set_reuse(resolvent_solver* solver, resolvent_reuse reuse);

/* In place of -ksp_rtol, -ksp_atol and -ksp_max_it, for the next solves. Each may be RESOLVENT_UNCHANGED. The
 * preconditioner is kept. */
resolvent_status resolvent_solver_set_tolerances(resolvent_solver* solver, double relative, double absolute,
                                                 int64_t max_iterations);

/* Below, arrays have the matrix's scalar type, and hold `count` vectors, one after another with no gaps. */

/* Declares that the vectors span the null space of A, and if A is square that of its adjoint too. b then
 * loses its part in the latter, and x has none in the former. */
resolvent_status resolvent_solver_set_null_space(resolvent_solver* solver, int64_t count, const void* vectors,
                                                 resolvent_memory memory);
/* Where the null spaces of A and of its adjoint differ. */
resolvent_status resolvent_solver_set_null_spaces(resolvent_solver* solver, int64_t count,
                                                  const void* vectors, int64_t adjoint_count,
                                                  const void* adjoint_vectors, resolvent_memory memory);
/* For multigrid: vectors that A nearly annihilates, such as the rigid-body modes in elasticity. */
resolvent_status resolvent_solver_set_near_null_space(resolvent_solver* solver, int64_t count,
                                                      const void* vectors, resolvent_memory memory);
/* Makes those the rigid-body modes. The coordinates are a vector for each of 2 or 3 axes, with an entry for
 * each node. The unknowns are the displacements, node after node. */
resolvent_status resolvent_solver_set_coordinates(resolvent_solver* solver, int64_t axes,
                                                  const void* coordinates, resolvent_memory memory);

/* For -pc_type fieldsplit. `unknowns` holds this rank's unknowns of each field in turn, as global indices
 * from 0, and `sizes` how many each has. Both are on the host. `names` is text such as "u,p", or NULL for the
 * fields' numbers. */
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
 * b and x must not overlap. */
resolvent_status resolvent_solver_solve(resolvent_solver* solver, int64_t count, const void* b, void* x,
                                        resolvent_memory memory, resolvent_report* reports);
/* The same for form(A) x = b. All forms share one preconditioner. */
resolvent_status resolvent_solver_solve_form(resolvent_solver* solver, resolvent_form form, int64_t count,
                                             const void* b, void* x, resolvent_memory memory,
                                             resolvent_report* reports);
/* Does now what the next such solve would do before it iterates. It returns RESOLVENT_NOT_CONVERGED if a
 * preconditioner that the options name loses a pivot. */
resolvent_status resolvent_solver_set_up(resolvent_solver* solver, resolvent_form form, int64_t count);
/* z = inverse(form(M)) r, with the solver's preconditioner M, for use in an iteration of your own. It returns
 * what resolvent_solver_set_up does. */
resolvent_status resolvent_solver_precondition(resolvent_solver* solver, resolvent_form form, int64_t count,
                                               const void* r, void* z, resolvent_memory memory);

/* The symbolic phase of complete factors, for a square matrix. On several ranks it is gathered on the first.
 * The options are NULL, or text with only -pc_factor_ options, such as
 * "-pc_factor_mat_ordering_type amd". */
resolvent_status resolvent_factors_create(const resolvent_matrix* matrix, resolvent_factor_kind kind,
                                          const char* options, resolvent_factors** factors);
void resolvent_factors_destroy(resolvent_factors* factors);
resolvent_status resolvent_factors_get_info(const resolvent_factors* factors, resolvent_info* info);

/* The numeric phase, if the matrix's values are new. The functions below first do the same. After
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
