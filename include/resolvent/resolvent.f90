! Resolvent's C interface, for Fortran 2018. resolvent.h describes each name. Compile this file with your program.
!
! Handles are type(c_ptr), and text is Fortran's own. Arrays may have any rank, and the type that the call names.
module resolvent
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_int, c_int64_t, c_null_char, c_ptr, c_size_t
  implicit none
  private :: c_char, c_double, c_f_pointer, c_int, c_int64_t, c_null_char, c_ptr, c_size_t, text_at

  enum, bind(c)
    enumerator :: RESOLVENT_SUCCESS = 0
    enumerator :: RESOLVENT_NOT_CONVERGED = 1
    enumerator :: RESOLVENT_BAD_INPUT = 2
    enumerator :: RESOLVENT_OUT_OF_MEMORY = 3
    enumerator :: RESOLVENT_DEVICE_ERROR = 4
    enumerator :: RESOLVENT_INTERNAL_ERROR = 5
    enumerator :: RESOLVENT_BAD_PIVOT = 6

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
    enumerator :: RESOLVENT_REASON_ERROR = 599

    enumerator :: RESOLVENT_PLAIN = 600
    enumerator :: RESOLVENT_TRANSPOSED = 601
    enumerator :: RESOLVENT_ADJOINT = 602

    enumerator :: RESOLVENT_LU = 700
    enumerator :: RESOLVENT_CHOLESKY = 701
    enumerator :: RESOLVENT_LDLT = 702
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

  interface
    integer(c_int) function resolvent_context_create(device, gpu, stream, context) bind(c)
      import
      integer(c_int), value :: device, gpu
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: context
    end function

    subroutine resolvent_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    integer(c_int) function resolvent_matrix_create_csr(context, rows, cols, entries, index_base, offset_type, &
        row_offsets, column_type, columns, scalar_type, values, memory, matrix) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, cols, entries
      integer(c_int), value :: index_base, offset_type, column_type, scalar_type, memory
      type(*), intent(in) :: row_offsets(*), columns(*), values(*)
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function resolvent_matrix_set_values(matrix, values, memory) bind(c)
      import
      type(c_ptr), value :: matrix
      type(*), intent(in) :: values(*)
      integer(c_int), value :: memory
    end function

    subroutine resolvent_matrix_destroy(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine

    subroutine resolvent_solver_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function resolvent_solver_set_tolerances(solver, relative, absolute, max_iterations) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), value :: relative, absolute
      integer(c_int64_t), value :: max_iterations
    end function

    integer(c_int) function resolvent_solver_set_null_space(solver, count, vectors, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      type(*), intent(in) :: vectors(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_near_null_space(solver, count, vectors, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      type(*), intent(in) :: vectors(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_fields(solver, count, sizes, unknowns, names) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: sizes(*), unknowns(*)
      character(kind=c_char), intent(in), optional :: names(*)
    end function

    integer(c_int) function resolvent_solver_set_schur_matrix(solver, matrix, prefix) bind(c)
      import
      type(c_ptr), value :: solver, matrix
      character(kind=c_char), intent(in), optional :: prefix(*)
    end function

    integer(c_int) function resolvent_solver_set_discrete_gradient(solver, gradient, axes, coordinates, memory) bind(c)
      import
      type(c_ptr), value :: solver, gradient
      integer(c_int64_t), value :: axes
      type(*), intent(in) :: coordinates(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_block_sizes(solver, count, sizes) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: sizes(*)
    end function

    integer(c_int) function resolvent_solver_solve(solver, count, b, x, memory, reports) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
      integer(c_int), value :: memory
      type(resolvent_report), intent(out), optional :: reports(*)
    end function

    integer(c_int) function resolvent_solver_solve_form(solver, form, count, b, x, memory, reports) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: form
      integer(c_int64_t), value :: count
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
      integer(c_int), value :: memory
      type(resolvent_report), intent(out), optional :: reports(*)
    end function

    integer(c_int) function resolvent_solver_set_up(solver, form, count) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: form
      integer(c_int64_t), value :: count
    end function

    subroutine resolvent_factors_destroy(factors) bind(c)
      import
      type(c_ptr), value :: factors
    end subroutine

    integer(c_int) function resolvent_factors_factor(factors) bind(c)
      import
      type(c_ptr), value :: factors
    end function

    integer(c_int) function resolvent_factors_solve(factors, form, count, b, x, memory) bind(c)
      import
      type(c_ptr), value :: factors
      integer(c_int), value :: form
      integer(c_int64_t), value :: count
      type(*), intent(in) :: b(*)
      type(*), intent(inout) :: x(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_factors_get_summary(factors, summary) bind(c)
      import
      type(c_ptr), value :: factors
      type(resolvent_factor_summary), intent(out) :: summary
    end function

    integer(c_int) function resolvent_factors_log_determinant(factors, sign, logarithm) bind(c)
      import
      type(c_ptr), value :: factors
      type(*), intent(inout) :: sign
      real(c_double), intent(out) :: logarithm
    end function
  end interface

contains

  integer(c_int) function resolvent_solver_create(matrix, options, solver)
    type(c_ptr), intent(in) :: matrix
    character(*), intent(in) :: options
    type(c_ptr), intent(out) :: solver
    interface
      integer(c_int) function create(matrix, options, solver) bind(c, name="resolvent_solver_create")
        import
        type(c_ptr), value :: matrix
        character(kind=c_char), intent(in) :: options(*)
        type(c_ptr), intent(out) :: solver
      end function
    end interface
    resolvent_solver_create = create(matrix, options // c_null_char, solver)
  end function

  integer(c_int) function resolvent_factors_create(matrix, kind, options, factors)
    type(c_ptr), intent(in) :: matrix
    integer(c_int), intent(in) :: kind
    character(*), intent(in) :: options
    type(c_ptr), intent(out) :: factors
    interface
      integer(c_int) function create(matrix, kind, options, factors) bind(c, name="resolvent_factors_create")
        import
        type(c_ptr), value :: matrix
        integer(c_int), value :: kind
        character(kind=c_char), intent(in) :: options(*)
        type(c_ptr), intent(out) :: factors
      end function
    end interface
    resolvent_factors_create = create(matrix, kind, options // c_null_char, factors)
  end function

  function resolvent_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function version() bind(c, name="resolvent_version")
        import
      end function
    end interface
    text = text_at(version())
  end function

  function resolvent_last_error() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function last_error() bind(c, name="resolvent_last_error")
        import
      end function
    end interface
    text = text_at(last_error())
  end function

  ! The characters before the first null.
  function resolvent_text(characters) result(text)
    character(kind=c_char), intent(in) :: characters(:)
    character(:), allocatable :: text
    text = transfer(characters, repeat(" ", size(characters)))
    text = text(:index(text // c_null_char, c_null_char) - 1)
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(address) bind(c)
        import
        type(c_ptr), value :: address
      end function
    end interface
    call c_f_pointer(address, characters, [strlen(address) + 1])
    text = resolvent_text(characters)
  end function

end module
