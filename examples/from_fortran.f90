! Solves A X = B from Fortran, for a tridiagonal A whose indices count from 1, and then again with new values.
program from_fortran
  use resolvent
  implicit none

  integer, parameter :: n = 1000, entries = 3 * n - 2, count = 2
  integer :: row_offsets(n + 1), columns(entries)
  double precision :: values(entries), b(n, count), x(n, count), exact(n, count)
  type(resolvent_context) :: context
  type(resolvent_matrix) :: matrix
  type(resolvent_solver) :: solver
  type(resolvent_report) :: reports(count)

  call random_number(exact)
  call assemble()
  print '(2a)', "Resolvent ", resolvent_version()

  call resolvent_create(context)
  call resolvent_create_csr(matrix, context, row_offsets, columns, values)
  call resolvent_create(solver, matrix, "-pc_type gamg -ksp_rtol 1e-10")

  call resolvent_solve(solver, b, x, reports=reports)
  print '(4a, 2i4, 2(a, 2es9.1))', resolvent_text(reports(1)%method), " with ", &
      resolvent_text(reports(1)%preconditioner), ": iterations", reports%iterations, ", residuals", &
      reports%relative_residual, ", estimated errors", reports%estimated_error
  if (.not. all(abs(x - exact) < 1d-7)) error stop "x is wrong"
  if (.not. all(reports%estimated_error <= 1d-4)) error stop "the reports do not vouch for x"

  call resolvent_set_values(matrix, 2 * values)
  call resolvent_solve(solver, b, x)
  if (.not. all(abs(x - exact / 2) < 1d-7)) error stop "x did not follow the new values"

  call resolvent_destroy(solver)
  call resolvent_destroy(matrix)
  call resolvent_destroy(context)

contains

  subroutine assemble()
    integer :: row, col, k
    k = 1
    b = 0
    do row = 1, n
      row_offsets(row) = k
      do col = max(row - 1, 1), min(row + 1, n)
        columns(k) = col
        values(k) = merge(2.1d0, -1d0, col == row)
        b(row, :) = b(row, :) + values(k) * exact(col, :)
        k = k + 1
      end do
    end do
    row_offsets(n + 1) = k
  end subroutine

end program
