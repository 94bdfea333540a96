! Newton's method on several ranks, for -laplace(u) + u^3 = f on the unit square, with u = 0 on its boundary.
! f is made from a solution that the five-point stencil reproduces exactly, so the answer can be checked.
!
!   mpifort $(pkg-config --variable=fortran_source resolvent) $(pkg-config --variable=fortran_source resolvent-mpi) \
!     newton.f90 $(pkg-config --libs resolvent-mpi) && mpiexec -n 2 ./a.out
program newton
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use mpi_f08
  use resolvent
  use resolvent_mpi
  implicit none

  integer, parameter :: n = 40, most_steps = 10  ! The grid has n x n inner nodes.
  real(dp), parameter :: h = 1.0_dp / (n + 1)
  type(resolvent_context) :: context
  type(resolvent_info) :: info
  integer :: first, last  ! This rank's lines of the grid.
  integer :: entries = 0
  integer, allocatable :: rows(:), columns(:)
  real(dp), allocatable :: values(:)

  call MPI_Init()
  call resolvent_create_mpi(context, MPI_COMM_WORLD)
  call resolvent_get_info(context, info)
  first = n * info%rank / info%ranks + 1
  last = n * (info%rank + 1) / info%ranks
  call assemble()
  call solve()
  deallocate (rows, columns, values)
  call resolvent_destroy(context)
  call MPI_Finalize()

contains

  subroutine solve()
    real(dp), dimension(n, first:last) :: u, exact, f, residual, step
    real(dp) :: norm, first_norm, error
    type(resolvent_matrix) :: stiffness, jacobian
    type(resolvent_solver) :: solver
    type(resolvent_report) :: report
    integer :: i, j, steps

    do concurrent (i = 1:n, j = first:last)
      exact(i, j) = 3 * bump(i) * bump(j)
      f(i, j) = 24 * (bump(i) + bump(j)) + exact(i, j)**3
    end do
    call resolvent_create_coo(stiffness, context, size(u), rows(:entries), columns(:entries), values(:entries))
    call resolvent_create_coo(jacobian, context, size(u), rows(:entries), columns(:entries), values(:entries))
    call resolvent_create(solver, jacobian, "-ksp_type cg -pc_type gamg")

    u = 0
    first_norm = 1
    do steps = 0, most_steps
      ! F(u) = K u + h^2 (u^3 - f), and its Jacobian is K + 3 h^2 diag(u^2).
      call resolvent_multiply(stiffness, u, residual)
      residual = residual + h**2 * (u**3 - f)
      norm = sqrt(over_ranks(sum(residual**2), MPI_SUM))
      if (steps == 0) first_norm = norm
      if (norm < 1e-11_dp * first_norm) exit
      if (steps == most_steps) error stop "Newton's method did not converge"

      values(entries - size(u) + 1:entries) = [3 * h**2 * u**2]
      call resolvent_set_values(jacobian, values(:entries))
      ! A tolerance in proportion to the residual keeps the convergence quadratic.
      call resolvent_set_tolerances(solver, relative=max(1e-2_dp * norm / first_norm, 1e-6_dp))
      call resolvent_solve(solver, residual, step, report=report)
      u = u - step
      if (info%rank == 0) print '(a, es8.1, a, i0, a)', "residual", norm / first_norm, ": ", report%iterations, &
          " iterations"
    end do

    error = over_ranks(maxval(abs(u - exact)), MPI_MAX)
    if (info%rank == 0) print '(2(a, es8.1))', "residual", norm / first_norm, ", largest error", error
    if (.not. error < 1e-9_dp) error stop "u is wrong"
    call resolvent_destroy(solver)
    call resolvent_destroy(jacobian)
    call resolvent_destroy(stiffness)
  end subroutine

  ! The stiffness of this rank's lines, and then a zero on each of their diagonals.
  subroutine assemble()
    integer :: i, j, room
    room = 9 * (n + 1) * (last - first + 2)
    allocate (rows(room), columns(room), values(room))
    do j = first, last
      do i = 1, n
        call add_edge(unknown(i - 1, j), unknown(i, j))
        call add_edge(unknown(i, j - 1), unknown(i, j))
        if (i == n) call add_edge(unknown(i, j), unknown(i + 1, j))
        if (j == n) call add_edge(unknown(i, j), unknown(i, j + 1))
      end do
    end do
    do i = (first - 1) * n + 1, last * n
      call add([i], [i], [0.0_dp])
    end do
  end subroutine

  ! An edge's 2 x 2 element matrix. One of its nodes may be another rank's.
  subroutine add_edge(a, b)
    integer, intent(in) :: a, b
    call add([a, a, b, b], [a, b, a, b], real([1, -1, -1, 1], dp))
  end subroutine

  subroutine add(new_rows, new_columns, new_values)
    integer, intent(in) :: new_rows(:), new_columns(:)
    real(dp), intent(in) :: new_values(:)
    rows(entries + 1:entries + size(new_values)) = new_rows
    columns(entries + 1:entries + size(new_values)) = new_columns
    values(entries + 1:entries + size(new_values)) = new_values
    entries = entries + size(new_values)
  end subroutine

  ! A node on the boundary is no unknown. Its index is negative, so its entries are skipped.
  pure integer function unknown(i, j)
    integer, intent(in) :: i, j
    unknown = merge((j - 1) * n + i, -1, min(i, j) >= 1 .and. max(i, j) <= n)
  end function

  pure real(dp) function bump(i)
    integer, intent(in) :: i
    bump = 4 * i * h * (1 - i * h)
  end function

  real(dp) function over_ranks(own, operation)
    real(dp), intent(in) :: own
    type(MPI_Op), intent(in) :: operation
    real(dp) :: total
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, operation, MPI_COMM_WORLD)
    over_ranks = total
  end function

end program
