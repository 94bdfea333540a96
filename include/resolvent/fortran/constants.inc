! The constants and the structures of resolvent.h, which describes them.

  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_ptr
  implicit none
  private :: c_char, c_double, c_int, c_int64_t, c_ptr

  enum, bind(c)
    enumerator :: RESOLVENT_SUCCESS = 0
    enumerator :: RESOLVENT_NOT_CONVERGED = 1
    enumerator :: RESOLVENT_BAD_INPUT = 2
    enumerator :: RESOLVENT_OUT_OF_MEMORY = 3
    enumerator :: RESOLVENT_DEVICE_ERROR = 4
    enumerator :: RESOLVENT_INTERNAL_ERROR = 5
    enumerator :: RESOLVENT_BAD_PIVOT = 6
    enumerator :: RESOLVENT_CALLBACK_FAILED = 7

    enumerator :: RESOLVENT_DEVICE_AUTO = 100
    enumerator :: RESOLVENT_DEVICE_CPU = 101
    enumerator :: RESOLVENT_DEVICE_GPU = 102
    enumerator :: RESOLVENT_DEVICE_SIMULATED = 103

    enumerator :: RESOLVENT_MEMORY_HOST = 200
    enumerator :: RESOLVENT_MEMORY_DEVICE = 201

    enumerator :: RESOLVENT_FLOAT = 300
    enumerator :: RESOLVENT_DOUBLE = 301
    enumerator :: RESOLVENT_COMPLEX_FLOAT = 302
    enumerator :: RESOLVENT_COMPLEX_DOUBLE = 303

    enumerator :: RESOLVENT_INT32 = 400
    enumerator :: RESOLVENT_INT64 = 401

    enumerator :: RESOLVENT_REASON_CONVERGED = 500
    enumerator :: RESOLVENT_REASON_ITERATION_LIMIT = 501
    enumerator :: RESOLVENT_REASON_STAGNATED = 502
    enumerator :: RESOLVENT_REASON_DIVERGED = 503
    enumerator :: RESOLVENT_REASON_BREAKDOWN = 504
    enumerator :: RESOLVENT_REASON_INDEFINITE_MATRIX = 505
    enumerator :: RESOLVENT_REASON_INDEFINITE_PRECONDITIONER = 506
    enumerator :: RESOLVENT_REASON_NOT_FINITE = 507
    enumerator :: RESOLVENT_REASON_SINGULAR = 508
    enumerator :: RESOLVENT_REASON_PRECONDITIONER_FAILED = 509
    enumerator :: RESOLVENT_REASON_INTERRUPTED = 510
    enumerator :: RESOLVENT_REASON_ERROR = 599

    enumerator :: RESOLVENT_PLAIN = 600
    enumerator :: RESOLVENT_TRANSPOSED = 601
    enumerator :: RESOLVENT_ADJOINT = 602

    enumerator :: RESOLVENT_LU = 700
    enumerator :: RESOLVENT_CHOLESKY = 701
    enumerator :: RESOLVENT_LDLT = 702

    enumerator :: RESOLVENT_REUSE_KEEP = 800
    enumerator :: RESOLVENT_REUSE_REFRESH = 801
    enumerator :: RESOLVENT_REUSE_REBUILD = 802

    enumerator :: RESOLVENT_RESIDUALS_ESTIMATED = 900
    enumerator :: RESOLVENT_RESIDUALS_RECOMPUTED = 901

    enumerator :: RESOLVENT_STOP = 1000

    enumerator :: RESOLVENT_DECIDE = -1
    enumerator :: RESOLVENT_UNCHANGED = -2
  end enum

  type, bind(c) :: resolvent_report
    integer(c_int) :: reason, device
    integer(c_int64_t) :: iterations
    real(c_double) :: relative_residual, setup_seconds, solve_seconds
    character(kind=c_char) :: method(32), preconditioner(32)  ! resolvent_text() reads them.
    real(c_double) :: estimated_error  ! NaN if there is no estimate.
    integer(c_int64_t) :: reserved(7)
  end type

  type, bind(c) :: resolvent_factor_summary
    integer(c_int64_t) :: entries
    real(c_double) :: operations, analysis_seconds, factor_seconds
    integer(c_int64_t) :: positive, negative  ! Both are -1 if there is no inertia.
    integer(c_int64_t) :: reserved(10)
  end type

  type, bind(c) :: resolvent_info
    type(c_ptr) :: context, stream
    integer(c_int) :: device, scalar_type, rank, ranks
    integer(c_int64_t) :: rows, cols, local_rows, local_cols, rows_before, cols_before, entries
    integer(c_int64_t) :: reserved(5)
  end type

  type, bind(c) :: resolvent_iterate
    integer(c_int64_t) :: column  ! Of b, from 1.
    integer(c_int64_t) :: iteration
    real(c_double) :: relative_residual, true_relative_residual
    integer(c_int64_t) :: reserved(4)
  end type
