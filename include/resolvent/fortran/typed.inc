! The procedures for one scalar type. An argument that is given no type here has that one.

  public :: operator_of, resolvent_create_csr, resolvent_create_coo, resolvent_set_values, resolvent_add_values, &
      resolvent_multiply, resolvent_solve, resolvent_precondition, resolvent_log_determinant, &
      resolvent_set_null_space, resolvent_set_near_null_space, resolvent_set_null_spaces, &
      resolvent_set_coordinates, resolvent_set_discrete_gradient

  interface resolvent_create_csr
    module procedure csr_32_32, csr_32_64, csr_64_32, csr_64_64
  end interface
  interface resolvent_create_coo
    module procedure coo_32, coo_64, coo_wide
  end interface
  interface resolvent_set_values
    module procedure typed_set_values
  end interface
  interface resolvent_add_values
    module procedure typed_add_values
  end interface
  interface resolvent_multiply
    module procedure typed_multiply
  end interface
  interface resolvent_solve
    module procedure typed_solve, typed_solve_by_factors
  end interface
  interface resolvent_precondition
    module procedure typed_precondition
  end interface
  interface resolvent_log_determinant
    module procedure typed_log_determinant
  end interface
  interface resolvent_set_null_space
    module procedure typed_set_null_space
  end interface
  interface resolvent_set_near_null_space
    module procedure typed_set_near_null_space
  end interface
  interface resolvent_set_null_spaces
    module procedure typed_set_null_spaces
  end interface
  interface resolvent_set_coordinates
    module procedure typed_set_coordinates
  end interface
  interface resolvent_set_discrete_gradient
    module procedure typed_set_discrete_gradient
  end interface

contains

  subroutine csr_32_32(matrix, context, row_offsets, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int32_t), target, intent(in) :: row_offsets(:)
    integer(c_int32_t), target, intent(in) :: columns(:)
    target :: values(:), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int32_t), allocatable, target :: row_offsets_copy(:)
    integer(c_int32_t), allocatable, target :: columns_copy(:)
    allocatable :: values_copy(:)
    call create_csr(matrix, context, view_of_int32("row_offsets", row_offsets, row_offsets_copy, memory), &
        view_of_int32("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), cols, &
        local_cols, index_base, memory, stat)
  end subroutine

  subroutine csr_32_64(matrix, context, row_offsets, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int32_t), target, intent(in) :: row_offsets(:)
    integer(c_int64_t), target, intent(in) :: columns(:)
    target :: values(:), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int32_t), allocatable, target :: row_offsets_copy(:)
    integer(c_int64_t), allocatable, target :: columns_copy(:)
    allocatable :: values_copy(:)
    call create_csr(matrix, context, view_of_int32("row_offsets", row_offsets, row_offsets_copy, memory), &
        view_of_int64("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), cols, &
        local_cols, index_base, memory, stat)
  end subroutine

  subroutine csr_64_32(matrix, context, row_offsets, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int64_t), target, intent(in) :: row_offsets(:)
    integer(c_int32_t), target, intent(in) :: columns(:)
    target :: values(:), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int64_t), allocatable, target :: row_offsets_copy(:)
    integer(c_int32_t), allocatable, target :: columns_copy(:)
    allocatable :: values_copy(:)
    call create_csr(matrix, context, view_of_int64("row_offsets", row_offsets, row_offsets_copy, memory), &
        view_of_int32("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), cols, &
        local_cols, index_base, memory, stat)
  end subroutine

  subroutine csr_64_64(matrix, context, row_offsets, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int64_t), target, intent(in) :: row_offsets(:)
    integer(c_int64_t), target, intent(in) :: columns(:)
    target :: values(:), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int64_t), allocatable, target :: row_offsets_copy(:)
    integer(c_int64_t), allocatable, target :: columns_copy(:)
    allocatable :: values_copy(:)
    call create_csr(matrix, context, view_of_int64("row_offsets", row_offsets, row_offsets_copy, memory), &
        view_of_int64("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), cols, &
        local_cols, index_base, memory, stat)
  end subroutine

  subroutine coo_32(matrix, context, rows, row_indices, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer, intent(in) :: rows
    integer(c_int32_t), target, intent(in) :: row_indices(..), columns(..)
    target :: values(..), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int32_t), allocatable, target :: row_indices_copy(:), columns_copy(:)
    allocatable :: values_copy(:)
    call create_coo(matrix, context, int(rows, c_int64_t), &
        view_of_int32("row_indices", row_indices, row_indices_copy, memory), &
        view_of_int32("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), &
        size_or_decide(cols), size_or_decide(local_cols), index_base, memory, stat)
  end subroutine

  subroutine coo_64(matrix, context, rows, row_indices, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: rows
    integer(c_int64_t), target, intent(in) :: row_indices(..), columns(..)
    target :: values(..), values_copy
    intent(in) :: values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int64_t), allocatable, target :: row_indices_copy(:), columns_copy(:)
    allocatable :: values_copy(:)
    call create_coo(matrix, context, int(rows, c_int64_t), &
        view_of_int64("row_indices", row_indices, row_indices_copy, memory), &
        view_of_int64("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), &
        size_or_decide(cols), size_or_decide(local_cols), index_base, memory, stat)
  end subroutine

  ! Here the sizes have 64 bits too.
  subroutine coo_wide(matrix, context, rows, row_indices, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int64_t), intent(in) :: rows
    integer(c_int64_t), target, intent(in) :: row_indices(..), columns(..)
    target :: values(..), values_copy
    intent(in) :: values
    integer(c_int64_t), intent(in), optional :: cols, local_cols
    integer, intent(in), optional :: index_base, memory
    integer, intent(out), optional :: stat
    integer(c_int64_t), allocatable, target :: row_indices_copy(:), columns_copy(:)
    allocatable :: values_copy(:)
    call create_coo(matrix, context, rows, &
        view_of_int64("row_indices", row_indices, row_indices_copy, memory), &
        view_of_int64("columns", columns, columns_copy, memory), view_of("values", values, values_copy, memory), &
        wide_size_or_decide(cols), wide_size_or_decide(local_cols), index_base, memory, stat)
  end subroutine

  subroutine typed_set_values(matrix, values, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    target :: values(..), values_copy
    intent(in) :: values
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: values_copy(:)
    call set_values(matrix, view_of("values", values, values_copy, memory), memory, stat)
  end subroutine

  subroutine typed_add_values(matrix, values, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    target :: values(..), values_copy
    intent(in) :: values
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: values_copy(:)
    call add_values(matrix, view_of("values", values, values_copy, memory), memory, stat)
  end subroutine

  subroutine typed_multiply(matrix, x, y, form, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    target :: x(..), y(..), x_copy, y_copy
    intent(in) :: x
    intent(inout) :: y
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    allocatable :: x_copy(:), y_copy(:)
    call multiply(matrix, view_of("x", x, x_copy, memory), view_of("y", y, y_copy, memory), form, memory, &
        stat)
    if (allocated(y_copy)) call copy_section(y, y_copy, back=.true.)
  end subroutine

  recursive subroutine typed_solve(solver, b, x, form, memory, report, reports, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: b(..), x(..), b_copy, x_copy
    intent(in) :: b
    intent(inout) :: x
    integer, intent(in), optional :: form, memory
    type(resolvent_report), intent(out), optional :: report, reports(:)
    integer, intent(out), optional :: stat
    allocatable :: b_copy(:), x_copy(:)
    call solve(solver, view_of("b", b, b_copy, memory), view_of("x", x, x_copy, memory), form, memory, report, &
        reports, stat)
    if (allocated(x_copy)) call copy_section(x, x_copy, back=.true.)
  end subroutine

  recursive subroutine typed_precondition(solver, x, y, form, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: x(..), y(..), x_copy, y_copy
    intent(in) :: x
    intent(inout) :: y
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    allocatable :: x_copy(:), y_copy(:)
    call precondition(solver, view_of("x", x, x_copy, memory), view_of("y", y, y_copy, memory), form, memory, &
        stat)
    if (allocated(y_copy)) call copy_section(y, y_copy, back=.true.)
  end subroutine

  subroutine typed_solve_by_factors(factors, b, x, form, memory, stat)
    type(resolvent_factors), intent(in) :: factors
    target :: b(..), x(..), b_copy, x_copy
    intent(in) :: b
    intent(inout) :: x
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    allocatable :: b_copy(:), x_copy(:)
    call solve_by_factors(factors, view_of("b", b, b_copy, memory), view_of("x", x, x_copy, memory), form, &
        memory, stat)
    if (allocated(x_copy)) call copy_section(x, x_copy, back=.true.)
  end subroutine

  subroutine typed_log_determinant(factors, sign, logarithm, stat)
    type(resolvent_factors), intent(in) :: factors
    target :: sign
    intent(out) :: sign
    real(c_double), intent(out) :: logarithm
    integer, intent(out), optional :: stat
    call log_determinant(factors, element_type, c_loc(sign), logarithm, stat)
  end subroutine

  subroutine typed_set_null_space(solver, vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: vectors(..), vectors_copy
    intent(in) :: vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: vectors_copy(:)
    call set_null_space(solver, view_of("vectors", vectors, vectors_copy, memory), memory, stat)
  end subroutine

  subroutine typed_set_near_null_space(solver, vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: vectors(..), vectors_copy
    intent(in) :: vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: vectors_copy(:)
    call set_near_null_space(solver, view_of("vectors", vectors, vectors_copy, memory), memory, stat)
  end subroutine

  subroutine typed_set_null_spaces(solver, vectors, adjoint_vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: vectors(..), adjoint_vectors(..), vectors_copy, adjoint_vectors_copy
    intent(in) :: vectors, adjoint_vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: vectors_copy(:), adjoint_vectors_copy(:)
    call set_null_spaces(solver, view_of("vectors", vectors, vectors_copy, memory), &
        view_of("adjoint_vectors", adjoint_vectors, adjoint_vectors_copy, memory), memory, stat)
  end subroutine

  subroutine typed_set_coordinates(solver, coordinates, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    target :: coordinates(:, :), coordinates_copy
    intent(in) :: coordinates
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: coordinates_copy(:)
    call set_coordinates(solver, view_of("coordinates", coordinates, coordinates_copy, memory), memory, stat)
  end subroutine

  subroutine typed_set_discrete_gradient(solver, gradient, coordinates, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(resolvent_matrix), intent(in) :: gradient
    target :: coordinates(:, :), coordinates_copy
    intent(in) :: coordinates
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    allocatable :: coordinates_copy(:)
    call set_discrete_gradient(solver, gradient, &
        view_of("coordinates", coordinates, coordinates_copy, memory), memory, stat)
  end subroutine

  ! The solver keeps a pointer to `data`, which must be a target that outlives it.
  type(resolvent_operator) function operator_of(apply, adjoint, data, memory) result(made)
    procedure(apply_function) :: apply
    procedure(apply_function), optional :: adjoint
    class(*), target, optional :: data
    integer, intent(in), optional :: memory
    made%apply = c_funloc(apply)
    made%apply_from_c = c_funloc(apply_from_c)
    if (present(adjoint)) then
      made%adjoint = c_funloc(adjoint)
      made%adjoint_from_c = c_funloc(adjoint_from_c)
    end if
    if (present(data)) made%data => data
    made%scalar_type = element_type
    made%memory = side(memory)
  end function

  recursive integer(c_int) function apply_from_c(user, x_size, x, y_size, y) bind(c, name="")
    type(c_ptr), value :: user, x, y
    integer(c_int64_t), value :: x_size, y_size
    type(callback), pointer :: record
    call c_f_pointer(user, record)
    apply_from_c = applied(record%procedures%apply, record, x_size, x, y_size, y)
  end function

  recursive integer(c_int) function adjoint_from_c(user, x_size, x, y_size, y) bind(c, name="")
    type(c_ptr), value :: user, x, y
    integer(c_int64_t), value :: x_size, y_size
    type(callback), pointer :: record
    call c_f_pointer(user, record)
    adjoint_from_c = applied(record%procedures%adjoint, record, x_size, x, y_size, y)
  end function

  ! A rank with no entries may have null pointers, to which no Fortran array can point.
  recursive integer(c_int) function applied(address, record, x_size, x_address, y_size, y_address)
    type(c_funptr), intent(in) :: address
    type(callback), intent(in) :: record
    integer(c_int64_t), intent(in) :: x_size, y_size
    type(c_ptr), intent(in) :: x_address, y_address
    procedure(apply_function), pointer :: apply
    pointer :: x(:), y(:)
    target :: vacant(0)
    integer :: stat
    x => vacant
    y => vacant
    if (x_size > 0) call c_f_pointer(x_address, x, [x_size])
    if (y_size > 0) call c_f_pointer(y_address, y, [y_size])
    call c_f_procpointer(address, apply)
    call apply(x, y, record%procedures%data, stat)
    applied = int(stat, c_int)
  end function
