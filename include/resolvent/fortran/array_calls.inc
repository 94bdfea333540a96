! The calls that take arrays of numbers, on views of them. Each checks the views, and then calls C. Those that can run a
! program's callback are recursive, since that may solve too.

  use resolvent_checks
  implicit none

contains

  subroutine create_csr(matrix, context, offsets, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    type(array_view), intent(in) :: offsets, columns, values
    integer, intent(in), optional :: cols, local_cols, index_base, memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int) :: status
    check = checks_of("resolvent_create_csr", context)
    call check%require(offsets%entries > 0, "row_offsets is empty, but must have one more element than there are rows")
    call check%require_no_gaps(offsets)
    call check%require_no_gaps(columns)
    call check%require_values(values, columns%entries)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_matrix_create_split_csr(context%handle, offsets%entries - 1, &
        size_or_decide(cols), size_or_decide(local_cols), values%entries, given_or(index_base, 1_c_int), &
        offsets%element_type, offsets%first, columns%element_type, columns%first, values%element_type, values%first, &
        side(memory), matrix%handle)
    call finish(status, stat)
  end subroutine

  subroutine create_coo(matrix, context, rows, row_indices, columns, values, cols, local_cols, index_base, memory, stat)
    type(resolvent_matrix), intent(out) :: matrix
    type(resolvent_context), intent(in) :: context
    integer(c_int64_t), intent(in) :: rows, cols, local_cols
    type(array_view), intent(in) :: row_indices, columns, values
    integer, intent(in), optional :: index_base, memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: entries
    integer(c_int) :: status
    check = checks_of("resolvent_create_coo", context)
    entries = row_indices%entries
    if (entries < 0) entries = max(columns%entries, values%entries)
    call check%require(entries >= 0, described(row_indices) // "; give a variable, or a section with its bounds")
    call check%require_values(row_indices, entries)
    call check%require_values(columns, entries)
    call check%require_values(values, entries)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_matrix_create_coo(context%handle, rows, cols, local_cols, &
        entries, given_or(index_base, 1_c_int), columns%element_type, row_indices%first, columns%first, &
        values%element_type, values%first, side(memory), matrix%handle)
    call finish(status, stat)
  end subroutine

  integer(c_int) function checked_values(name, matrix, values) result(status)
    character(*), intent(in) :: name
    type(resolvent_matrix), intent(in) :: matrix
    type(array_view), intent(in) :: values
    type(checks) :: check
    check = checks_of(name, matrix)
    call check%require_type(values%name, values%element_type)
    call check%require_values(values, check%info%entries)
    status = check%agreed()
  end function

  subroutine set_values(matrix, values, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    type(array_view), intent(in) :: values
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    status = checked_values("resolvent_set_values", matrix, values)
    if (status == RESOLVENT_SUCCESS) status = resolvent_matrix_set_values(matrix%handle, values%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine add_values(matrix, values, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    type(array_view), intent(in) :: values
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    status = checked_values("resolvent_add_values", matrix, values)
    if (status == RESOLVENT_SUCCESS) status = resolvent_matrix_add_values(matrix%handle, values%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine multiply(matrix, x, y, form, memory, stat)
    type(resolvent_matrix), intent(in) :: matrix
    type(array_view), intent(in) :: x, y
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status, which
    which = given_or(form, RESOLVENT_PLAIN)
    check = checks_of("resolvent_multiply", matrix)
    count = check%count_of_both(x, y, which)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_matrix_multiply(matrix%handle, which, count, x%first, y%first, side(memory))
    call finish(status, stat)
  end subroutine

  recursive subroutine solve(solver, b, x, form, memory, report, reports, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: b, x
    integer, intent(in), optional :: form, memory
    type(resolvent_report), intent(out), optional :: report, reports(:)
    integer, intent(out), optional :: stat
    real(c_double), parameter :: no_number = transfer(-1_c_int64_t, 0.0_c_double)
    type(resolvent_report), parameter :: no_report = &
        resolvent_report(RESOLVENT_REASON_ERROR, 0, 0, no_number, 0, 0, c_null_char, c_null_char, no_number, 0)
    type(resolvent_report), allocatable :: found(:)
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status, which
    which = given_or(form, RESOLVENT_PLAIN)
    check = checks_of("resolvent_solve", solver)
    count = check%count_of_both(x, b, which)
    if (present(report)) then
      report = no_report
      call check%require(count == 1, "b has " // decimal(count) // " vectors, so give `reports` in place of `report`")
    end if
    if (present(reports)) then
      reports = no_report
      call check%require(size(reports) == count, "reports has " // decimal(size(reports, kind=c_int64_t)) // &
          " elements, but b has " // decimal(count) // " vectors")
    end if
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) then
      allocate (found(count))
      status = resolvent_solver_solve_form(solver%handle, which, count, b%first, x%first, side(memory), found)
      if (present(report)) report = found(1)
      if (present(reports)) reports = found
    end if
    call finish(status, stat)
  end subroutine

  recursive subroutine precondition(solver, x, y, form, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: x, y
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status, which
    which = given_or(form, RESOLVENT_PLAIN)
    check = checks_of("resolvent_precondition", solver)
    count = check%count_of_both(y, x, which)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_solver_precondition(solver%handle, which, count, x%first, y%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine solve_by_factors(factors, b, x, form, memory, stat)
    type(resolvent_factors), intent(in) :: factors
    type(array_view), intent(in) :: b, x
    integer, intent(in), optional :: form, memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status, which
    which = given_or(form, RESOLVENT_PLAIN)
    check = checks_of("resolvent_solve", factors)
    count = check%count_of_both(x, b, which)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_factors_solve(factors%handle, which, count, b%first, x%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine log_determinant(factors, scalar_type, sign, logarithm, stat)
    type(resolvent_factors), intent(in) :: factors
    integer(c_int), intent(in) :: scalar_type
    type(c_ptr), intent(in) :: sign
    real(c_double), intent(out) :: logarithm
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int) :: status
    check = checks_of("resolvent_log_determinant", factors)
    call check%require_type("sign", scalar_type)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_factors_log_determinant(factors%handle, sign, logarithm)
    call finish(status, stat)
  end subroutine

  subroutine set_null_space(solver, vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status
    check = checks_of("resolvent_set_null_space", solver)
    count = check%count_of(vectors, check%info%local_cols)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_solver_set_null_space(solver%handle, count, vectors%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine set_null_spaces(solver, vectors, adjoint_vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: vectors, adjoint_vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count, adjoint_count
    integer(c_int) :: status
    check = checks_of("resolvent_set_null_spaces", solver)
    count = check%count_of(vectors, check%info%local_cols)
    adjoint_count = check%count_of(adjoint_vectors, check%info%local_rows)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_solver_set_null_spaces(solver%handle, count, vectors%first, &
        adjoint_count, adjoint_vectors%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine set_near_null_space(solver, vectors, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: vectors
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int64_t) :: count
    integer(c_int) :: status
    check = checks_of("resolvent_set_near_null_space", solver)
    count = check%count_of(vectors, check%info%local_cols)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) &
        status = resolvent_solver_set_near_null_space(solver%handle, count, vectors%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine require_coordinates(check, coordinates, points)
    type(checks), intent(inout) :: check
    type(array_view), intent(in) :: coordinates
    integer(c_int64_t), intent(in) :: points
    call check%require_type(coordinates%name, coordinates%element_type)
    call check%require_no_gaps(coordinates)
    call check%require(any(coordinates%extents(2) == [2, 3]), &
        described(coordinates) // ", but must have a column for each of 2 or 3 axes")
    call check%require(coordinates%extents(1) == points, &
        described(coordinates) // ", but must have a row for each of the " // decimal(points) // " nodes here")
  end subroutine

  subroutine set_coordinates(solver, coordinates, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(array_view), intent(in) :: coordinates
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    integer(c_int) :: status
    check = checks_of("resolvent_set_coordinates", solver)
    call require_coordinates(check, coordinates, check%info%local_cols / max(coordinates%extents(2), 1_c_int64_t))
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_solver_set_coordinates(solver%handle, coordinates%extents(2), &
        coordinates%first, side(memory))
    call finish(status, stat)
  end subroutine

  subroutine set_discrete_gradient(solver, gradient, coordinates, memory, stat)
    type(resolvent_solver), intent(in) :: solver
    type(resolvent_matrix), intent(in) :: gradient
    type(array_view), intent(in) :: coordinates
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    type(checks) :: check
    type(resolvent_info) :: mesh
    integer(c_int) :: status
    check = checks_of("resolvent_set_discrete_gradient", solver)
    status = resolvent_matrix_get_info(gradient%handle, mesh)
    call check%require(status == RESOLVENT_SUCCESS, "the gradient was not created, or was destroyed")
    if (status == RESOLVENT_SUCCESS) call require_coordinates(check, coordinates, mesh%local_cols)
    status = check%agreed()
    if (status == RESOLVENT_SUCCESS) status = resolvent_solver_set_discrete_gradient(solver%handle, gradient%handle, &
        coordinates%extents(2), coordinates%first, side(memory))
    call finish(status, stat)
  end subroutine
