! The module's functions that take C's arguments must go on working, as C's do.
program c_style
  use, intrinsic :: iso_c_binding
  use resolvent
  implicit none

  integer(c_int64_t), parameter :: n = 1000, entries = 3 * n - 2, count = 2
  integer(c_int32_t) :: row_offsets(n + 1), columns(entries)
  real(c_double) :: values(entries), b(n, count), x(n, count), exact(n, count)
  type(c_ptr) :: context, matrix, solver
  type(resolvent_report) :: reports(count)

  call random_number(exact)
  call assemble()
  print '(2a)', "Resolvent ", resolvent_version()

  call check(resolvent_context_create(RESOLVENT_DEVICE_AUTO, 0, c_null_ptr, context))
  call check(resolvent_matrix_create_csr(context, n, n, entries, 1, RESOLVENT_INT32, row_offsets, &
      RESOLVENT_INT32, columns, RESOLVENT_DOUBLE, values, RESOLVENT_MEMORY_HOST, matrix))
  call check(resolvent_solver_create(matrix, "-pc_type gamg -ksp_rtol 1e-10", solver))

  call check(resolvent_solver_solve(solver, count, b, x, RESOLVENT_MEMORY_HOST, reports))
  print '(4a, 2i4, 2(a, 2es9.1))', resolvent_text(reports(1)%method), " with ", &
      resolvent_text(reports(1)%preconditioner), ": iterations", reports%iterations, ", residuals", &
      reports%relative_residual, ", estimated errors", reports%estimated_error
  if (.not. all(abs(x - exact) < 1d-7)) error stop "x is wrong"
  if (.not. all(reports%estimated_error <= 1d-4)) error stop "the reports do not vouch for x"

  call check(resolvent_matrix_set_values(matrix, 2 * values, RESOLVENT_MEMORY_HOST))
  call check(resolvent_solver_set_tolerances(solver, 1d-11, 0d0, n))
  call check(resolvent_solver_set_near_null_space(solver, 1_c_int64_t, spread(1d0, 1, n), RESOLVENT_MEMORY_HOST))
  call check(resolvent_solver_set_null_space(solver, 0_c_int64_t, b, RESOLVENT_MEMORY_HOST))
  call check(resolvent_solver_solve(solver, count, b, x, RESOLVENT_MEMORY_HOST))
  if (.not. all(abs(x - exact / 2) < 1d-7)) error stop "x did not follow the new values"

  call resolvent_solver_destroy(solver)
  call resolvent_matrix_destroy(matrix)
  call resolvent_context_destroy(context)

contains

  subroutine assemble()
    integer :: row, col, k
    k = 1
    b = 0
    do row = 1, int(n)
      row_offsets(row) = k
      do col = max(row - 1, 1), min(row + 1, int(n))
        columns(k) = col
        values(k) = merge(2.1d0, -1d0, col == row)
        b(row, :) = b(row, :) + values(k) * exact(col, :)
        k = k + 1
      end do
    end do
    row_offsets(n + 1) = k
  end subroutine

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= RESOLVENT_SUCCESS) error stop resolvent_last_error()
  end subroutine

end program
