! The procedures that are the same for all scalar types.

  use resolvent_checks
  implicit none
  private
  public :: resolvent_create, resolvent_destroy, resolvent_get_info, resolvent_agree, resolvent_get_view, &
      resolvent_set_tolerances, resolvent_set_preconditioner, resolvent_set_monitor, resolvent_set_reuse, &
      resolvent_set_fields, resolvent_set_schur_matrix, resolvent_set_block_sizes, resolvent_set_up, &
      resolvent_factor, resolvent_get_summary

  interface resolvent_create
    module procedure create_context, create_solver, create_operator_solver, create_factors
  end interface

  interface resolvent_destroy
    module procedure destroy_context, destroy_matrix, destroy_solver, destroy_factors
  end interface

  interface resolvent_get_info
    module procedure context_info, matrix_info, solver_info, factors_info
  end interface

  interface resolvent_set_preconditioner
    module procedure set_preconditioner_operator, set_preconditioner_matrix
  end interface

  abstract interface
    subroutine monitor_function(iterate, data, stat)
      import
      type(resolvent_iterate), intent(in) :: iterate
      class(*), intent(inout) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface

contains

  subroutine create_context(context, device, gpu, stream, stat)
    type(resolvent_context), intent(out) :: context
    integer, intent(in), optional :: device, gpu
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    type(c_ptr) :: own_stream
    own_stream = c_null_ptr
    if (present(stream)) own_stream = stream
    call finish(resolvent_context_create(given_or(device, RESOLVENT_DEVICE_AUTO), given_or(gpu, 0_c_int), own_stream, &
        context%handle), stat)
  end subroutine

  subroutine create_solver(solver, matrix, options, stat)
    type(resolvent_solver), intent(out) :: solver
    type(resolvent_matrix), intent(in) :: matrix
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int) :: status
    check = checks_of("resolvent_create", matrix)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_solver_create(matrix%handle, c_text(options), solver%handle)
    call finish(status, stat)
  end subroutine

  subroutine create_operator_solver(solver, context, product, rows, options, cols, local_cols, stat)
    type(resolvent_solver), intent(out) :: solver
    type(resolvent_context), intent(in) :: context
    type(resolvent_operator), intent(in) :: product
    integer, intent(in) :: rows
    character(*), intent(in), optional :: options
    integer, intent(in), optional :: cols, local_cols
    integer, intent(out), optional :: stat
    type(callback), pointer :: record
    integer(c_int) :: status
    record => new_callback("operator", product)
    status = resolvent_solver_create_operator(context%handle, int(rows, c_int64_t), size_or_decide(cols), &
        size_or_decide(local_cols), product%scalar_type, c_operator_of(record), c_text(options), solver%handle)
    call keep_callback(solver, record, status)
    call finish(status, stat)
  end subroutine

  subroutine create_factors(factors, matrix, kind, options, stat)
    type(resolvent_factors), intent(out) :: factors
    type(resolvent_matrix), intent(in) :: matrix
    integer, intent(in) :: kind
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    call finish(resolvent_factors_create(matrix%handle, int(kind, c_int), c_text(options), factors%handle), stat)
  end subroutine

  subroutine destroy_context(context)
    type(resolvent_context), intent(inout) :: context
    call resolvent_context_destroy(context%handle)
    context%handle = c_null_ptr
  end subroutine

  subroutine destroy_matrix(matrix)
    type(resolvent_matrix), intent(inout) :: matrix
    call resolvent_matrix_destroy(matrix%handle)
    matrix%handle = c_null_ptr
  end subroutine

  subroutine destroy_solver(solver)
    type(resolvent_solver), intent(inout) :: solver
    call resolvent_solver_destroy(solver%handle)
    solver%handle = c_null_ptr
    call free_callbacks(solver)
  end subroutine

  subroutine destroy_factors(factors)
    type(resolvent_factors), intent(inout) :: factors
    call resolvent_factors_destroy(factors%handle)
    factors%handle = c_null_ptr
  end subroutine

  subroutine context_info(context, info, stat)
    type(resolvent_context), intent(in) :: context
    type(resolvent_info), intent(out) :: info
    integer, intent(out), optional :: stat
    call finish(resolvent_context_get_info(context%handle, info), stat)
  end subroutine

  subroutine matrix_info(matrix, info, stat)
    type(resolvent_matrix), intent(in) :: matrix
    type(resolvent_info), intent(out) :: info
    integer, intent(out), optional :: stat
    call finish(resolvent_matrix_get_info(matrix%handle, info), stat)
  end subroutine

  subroutine solver_info(solver, info, stat)
    type(resolvent_solver), intent(in) :: solver
    type(resolvent_info), intent(out) :: info
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_get_info(solver%handle, info), stat)
  end subroutine

  subroutine factors_info(factors, info, stat)
    type(resolvent_factors), intent(in) :: factors
    type(resolvent_info), intent(out) :: info
    integer, intent(out), optional :: stat
    call finish(resolvent_factors_get_info(factors%handle, info), stat)
  end subroutine

  ! A rank with no failure gives blanks.
  subroutine resolvent_agree(context, failure, stat)
    type(resolvent_context), intent(in) :: context
    character(*), intent(in) :: failure
    integer, intent(out), optional :: stat
    call finish(resolvent_context_agree(context%handle, c_text(failure)), stat)
  end subroutine

  subroutine resolvent_get_view(solver, text, stat)
    type(resolvent_solver), intent(in) :: solver
    character(:), allocatable, intent(out) :: text
    integer, intent(out), optional :: stat
    type(c_ptr) :: address
    integer(c_int) :: status
    status = resolvent_solver_get_view(solver%handle, address)
    text = ""
    if (status == RESOLVENT_SUCCESS) text = text_at(address)
    call finish(status, stat)
  end subroutine

  subroutine resolvent_set_tolerances(solver, relative, absolute, max_iterations, stat)
    type(resolvent_solver), intent(in) :: solver
    real(c_double), intent(in), optional :: relative, absolute
    integer, intent(in), optional :: max_iterations
    integer, intent(out), optional :: stat
    real(c_double) :: tolerances(2)
    integer(c_int64_t) :: iterations
    tolerances = RESOLVENT_UNCHANGED
    iterations = RESOLVENT_UNCHANGED
    if (present(relative)) tolerances(1) = relative
    if (present(absolute)) tolerances(2) = absolute
    if (present(max_iterations)) iterations = max_iterations
    call finish(resolvent_solver_set_tolerances(solver%handle, tolerances(1), tolerances(2), iterations), stat)
  end subroutine

  subroutine set_preconditioner_operator(solver, inverse, prefix, stat)
    type(resolvent_solver), intent(inout) :: solver
    type(resolvent_operator), intent(in) :: inverse
    character(*), intent(in), optional :: prefix
    integer, intent(out), optional :: stat
    type(checks) :: check
    type(callback), pointer :: record
    integer(c_int) :: status
    check = checks_of("resolvent_set_preconditioner", solver)
    call check%require_type("the operator", inverse%scalar_type)
    record => new_callback("preconditioner " // c_text(prefix), inverse)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_solver_set_preconditioner(solver%handle, c_operator_of(record), c_text(prefix))
    call keep_callback(solver, record, status)
    call finish(status, stat)
  end subroutine

  subroutine set_preconditioner_matrix(solver, matrix, stat)
    type(resolvent_solver), intent(in) :: solver
    type(resolvent_matrix), intent(in) :: matrix
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_set_preconditioner_matrix(solver%handle, matrix%handle), stat)
  end subroutine

  ! With no monitor, the monitoring ends.
  subroutine resolvent_set_monitor(solver, monitor, data, residuals, stat)
    type(resolvent_solver), intent(inout) :: solver
    procedure(monitor_function), optional :: monitor
    class(*), target, optional :: data
    integer, intent(in), optional :: residuals
    integer, intent(out), optional :: stat
    type(resolvent_operator) :: procedures
    type(callback), pointer :: record
    integer(c_int) :: status
    if (present(monitor)) then
      procedures%apply = c_funloc(monitor)
      procedures%apply_from_c = c_funloc(monitor_from_c)
    end if
    if (present(data)) procedures%data => data
    record => new_callback("monitor", procedures)
    status = resolvent_solver_set_monitor(solver%handle, procedures%apply_from_c, c_loc(record), &
        given_or(residuals, RESOLVENT_RESIDUALS_ESTIMATED))
    call keep_callback(solver, record, status)
    call finish(status, stat)
  end subroutine

  recursive integer(c_int) function monitor_from_c(user, from_zero) bind(c, name="")
    type(c_ptr), value :: user
    type(resolvent_iterate), intent(in) :: from_zero
    type(resolvent_iterate) :: iterate
    type(callback), pointer :: record
    procedure(monitor_function), pointer :: monitor
    integer :: stat
    call c_f_pointer(user, record)
    call c_f_procpointer(record%procedures%apply, monitor)
    iterate = from_zero
    iterate%column = iterate%column + 1
    call monitor(iterate, record%procedures%data, stat)
    monitor_from_c = int(stat, c_int)
  end function

  subroutine resolvent_set_reuse(solver, reuse, stat)
    type(resolvent_solver), intent(in) :: solver
    integer, intent(in) :: reuse
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_set_reuse(solver%handle, int(reuse, c_int)), stat)
  end subroutine

  ! `names` is text such as "u,p". field(i) is the number in that list, from 1, of this rank's unknown i.
  subroutine resolvent_set_fields(solver, names, field, stat)
    type(resolvent_solver), intent(in) :: solver
    character(*), intent(in) :: names
    integer, intent(in) :: field(:)
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t), allocatable :: sizes(:), ends(:), unknowns(:)
    integer(c_int64_t) :: i, fields
    integer(c_int) :: status
    fields = count([(names(i:i) == ",", i = 1, len(names))]) + 1
    check = checks_of("resolvent_set_fields", solver)
    call check%require(size(field) == check%info%local_cols, "field has " // decimal(size(field, kind=c_int64_t)) // &
        " elements, but there are " // decimal(check%info%local_cols) // " unknowns here")
    i = findloc(field < 1 .or. field > fields, .true., 1)
    if (i > 0) call check%require(.false., "field(" // decimal(i) // ") is " // decimal(int(field(i), c_int64_t)) // &
        ", not from 1 to " // decimal(fields))
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) then
      allocate (sizes(fields), ends(fields), unknowns(size(field)))
      do i = 1, fields
        sizes(i) = count(field == i)
        ends(i) = sum(sizes(:i - 1))
      end do
      do i = 1, size(field)
        ends(field(i)) = ends(field(i)) + 1
        unknowns(ends(field(i))) = check%info%cols_before + i - 1
      end do
      status = resolvent_solver_set_fields(solver%handle, fields, sizes, unknowns, c_text(names))
    end if
    call finish(status, stat)
  end subroutine

  subroutine resolvent_set_schur_matrix(solver, matrix, prefix, stat)
    type(resolvent_solver), intent(in) :: solver
    type(resolvent_matrix), intent(in) :: matrix
    character(*), intent(in), optional :: prefix
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_set_schur_matrix(solver%handle, matrix%handle, c_text(prefix)), stat)
  end subroutine

  subroutine resolvent_set_block_sizes(solver, sizes, stat)
    type(resolvent_solver), intent(in) :: solver
    integer, intent(in) :: sizes(:)
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_set_block_sizes(solver%handle, size(sizes, kind=c_int64_t), int(sizes, c_int64_t)), &
        stat)
  end subroutine

  recursive subroutine resolvent_set_up(solver, form, count, stat)
    type(resolvent_solver), intent(in) :: solver
    integer, intent(in), optional :: form, count
    integer, intent(out), optional :: stat
    call finish(resolvent_solver_set_up(solver%handle, given_or(form, RESOLVENT_PLAIN), &
        int(given_or(count, 1_c_int), c_int64_t)), stat)
  end subroutine

  subroutine resolvent_factor(factors, stat)
    type(resolvent_factors), intent(in) :: factors
    integer, intent(out), optional :: stat
    call finish(resolvent_factors_factor(factors%handle), stat)
  end subroutine

  subroutine resolvent_get_summary(factors, summary, stat)
    type(resolvent_factors), intent(in) :: factors
    type(resolvent_factor_summary), intent(out) :: summary
    integer, intent(out), optional :: stat
    call finish(resolvent_factors_get_summary(factors%handle, summary), stat)
  end subroutine
