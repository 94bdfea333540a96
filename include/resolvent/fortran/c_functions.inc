! resolvent.h, name for name. Text ends in a null, except that of resolvent_solver_create.

  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_funptr, c_int, c_int64_t, c_null_char, &
      c_ptr, c_size_t
  use resolvent_constants
  implicit none
  private :: c_char, c_double, c_f_pointer, c_funptr, c_int, c_int64_t, c_null_char, c_ptr, c_size_t

  type, bind(c) :: c_operator
    type(c_funptr) :: apply, apply_adjoint
    type(c_ptr) :: user
    integer(c_int) :: memory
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

    integer(c_int) function resolvent_context_get_info(context, info) bind(c)
      import
      type(c_ptr), value :: context
      type(resolvent_info), intent(out) :: info
    end function

    integer(c_int) function resolvent_context_agree(context, failure) bind(c)
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: failure(*)
    end function

    integer(c_int) function resolvent_context_max(context, value) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), intent(inout) :: value
    end function

    integer(c_int) function resolvent_matrix_create_csr(context, rows, cols, entries, index_base, offset_type, &
        row_offsets, column_type, columns, scalar_type, values, memory, matrix) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, cols, entries
      integer(c_int), value :: index_base, offset_type, column_type, scalar_type, memory
      type(*), intent(in) :: row_offsets(*), columns(*), values(*)
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function resolvent_matrix_create_split_csr(context, rows, cols, local_cols, entries, index_base, &
        offset_type, row_offsets, column_type, columns, scalar_type, values, memory, matrix) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, cols, local_cols, entries
      integer(c_int), value :: index_base, offset_type, column_type, scalar_type, memory
      type(*), intent(in) :: row_offsets(*), columns(*), values(*)
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function resolvent_matrix_create_coo(context, rows, cols, local_cols, entries, index_base, &
        index_type, row_indices, columns, scalar_type, values, memory, matrix) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, cols, local_cols, entries
      integer(c_int), value :: index_base, index_type, scalar_type, memory
      type(*), intent(in) :: row_indices(*), columns(*), values(*)
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function resolvent_matrix_set_values(matrix, values, memory) bind(c)
      import
      type(c_ptr), value :: matrix
      type(*), intent(in) :: values(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_matrix_add_values(matrix, values, memory) bind(c)
      import
      type(c_ptr), value :: matrix
      type(*), intent(in) :: values(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_matrix_multiply(matrix, form, count, x, y, memory) bind(c)
      import
      type(c_ptr), value :: matrix
      integer(c_int), value :: form, memory
      integer(c_int64_t), value :: count
      type(*), intent(in) :: x(*)
      type(*), intent(inout) :: y(*)
    end function

    integer(c_int) function resolvent_matrix_get_info(matrix, info) bind(c)
      import
      type(c_ptr), value :: matrix
      type(resolvent_info), intent(out) :: info
    end function

    subroutine resolvent_matrix_destroy(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine

    integer(c_int) function resolvent_solver_create_operator(context, rows, cols, local_cols, scalar_type, product, &
        options, solver) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, cols, local_cols
      integer(c_int), value :: scalar_type
      type(c_operator), intent(in) :: product
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function

    subroutine resolvent_solver_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function resolvent_solver_get_info(solver, info) bind(c)
      import
      type(c_ptr), value :: solver
      type(resolvent_info), intent(out) :: info
    end function

    integer(c_int) function resolvent_solver_get_view(solver, text) bind(c)
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function resolvent_solver_set_preconditioner(solver, inverse, prefix) bind(c)
      import
      type(c_ptr), value :: solver
      type(c_operator), intent(in) :: inverse
      character(kind=c_char), intent(in) :: prefix(*)
    end function

    integer(c_int) function resolvent_solver_set_preconditioner_matrix(solver, matrix) bind(c)
      import
      type(c_ptr), value :: solver, matrix
    end function

    integer(c_int) function resolvent_solver_set_monitor(solver, monitor, user, residuals) bind(c)
      import
      type(c_ptr), value :: solver, user
      type(c_funptr), value :: monitor
      integer(c_int), value :: residuals
    end function

    integer(c_int) function resolvent_solver_set_reuse(solver, reuse) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: reuse
    end function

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

    integer(c_int) function resolvent_solver_set_null_spaces(solver, count, vectors, adjoint_count, &
        adjoint_vectors, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count, adjoint_count
      type(*), intent(in) :: vectors(*), adjoint_vectors(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_near_null_space(solver, count, vectors, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      type(*), intent(in) :: vectors(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_coordinates(solver, axes, coordinates, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: axes
      type(*), intent(in) :: coordinates(*)
      integer(c_int), value :: memory
    end function

    integer(c_int) function resolvent_solver_set_fields(solver, count, sizes, unknowns, names) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: sizes(*), unknowns(*)
      character(kind=c_char), intent(in) :: names(*)
    end function

    integer(c_int) function resolvent_solver_set_schur_matrix(solver, matrix, prefix) bind(c)
      import
      type(c_ptr), value :: solver, matrix
      character(kind=c_char), intent(in) :: prefix(*)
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

    integer(c_int) function resolvent_solver_precondition(solver, form, count, r, z, memory) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: form, memory
      integer(c_int64_t), value :: count
      type(*), intent(in) :: r(*)
      type(*), intent(inout) :: z(*)
    end function

    integer(c_int) function resolvent_factors_create(matrix, kind, options, factors) bind(c)
      import
      type(c_ptr), value :: matrix
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: factors
    end function

    subroutine resolvent_factors_destroy(factors) bind(c)
      import
      type(c_ptr), value :: factors
    end subroutine

    integer(c_int) function resolvent_factors_get_info(factors, info) bind(c)
      import
      type(c_ptr), value :: factors
      type(resolvent_info), intent(out) :: info
    end function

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
      type(c_ptr), value :: sign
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
