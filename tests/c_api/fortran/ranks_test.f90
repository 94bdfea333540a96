! The module resolvent_mpi, and arrays on several ranks, of which the first is empty.
module on_ranks
  use mpi_f08
  use expectations
  implicit none
contains

  subroutine halve(x, y, data, stat)
    double precision, intent(in) :: x(:)
    double precision, intent(out) :: y(:)
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    y = x / 2
    stat = merge(0, 1, storage_size(data) > 0)
  end subroutine

  ! Destroys the context.
  subroutine test_on(context)
    type(resolvent_context), intent(inout) :: context
    type(resolvent_info) :: info
    type(resolvent_matrix) :: matrix
    type(resolvent_solver) :: solver
    double precision, allocatable :: dense(:, :), exact(:, :), b(:, :), x(:, :)
    integer :: rank, ranks, n, first, last, i, stat
    character(20) :: blame

    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call resolvent_get_info(context, info)
    call expect(info%rank == rank .and. info%ranks == ranks .and. ranks > 1, "the ranks")
    n = 4 * (ranks - 1)
    last = 4 * rank
    first = max(last - 3, 1)
    allocate (dense(n, n), exact(n, 2), b(first:last, 2), x(first:last, 2))
    dense = reshape([(sin(dble(i)), i = 1, n * n)], [n, n])
    do i = 1, n
      dense(i, i) = 2 * n
      exact(i, :) = [i, -i * i]
    end do
    b(:, :) = matmul(dense(first:last, :), exact)

    ! Every rank gives its share of every entry.
    call resolvent_create_coo(matrix, context, size(b, 1), spread([(i, i = 1, n)], 2, n), &
        spread([(i, i = 1, n)], 1, n), dense / ranks)
    call resolvent_create(solver, matrix, "-pc_type fieldsplit -fieldsplit_p_pc_type shell -ksp_rtol 1e-11")
    call resolvent_set_fields(solver, "u , p", [(modulo(i, 2) + 1, i = first, last)])
    call resolvent_set_preconditioner(solver, resolvent_double_operator(halve), "fieldsplit_p_")

    write (blame, "(a, i0, a)") "rank ", ranks - 1, ":"
    call resolvent_solve(solver, b(:last - merge(1, 0, last == n), :), x, stat=stat)
    call expect_failure(stat, trim(blame) // " resolvent_solve: b has the shape (3, 2)")
    if (last == n) call resolvent_set_values(matrix, real(dense), stat=stat)
    if (last /= n) call resolvent_set_values(matrix, dense, stat=stat)
    call expect_failure(stat, trim(blame) // " resolvent_set_values: values is real(c_float)")
    call resolvent_agree(context, merge("no mesh", "       ", last == n), stat)
    call expect_failure(stat, trim(blame) // " no mesh")

    call resolvent_solve(solver, b, x)
    call expect(all(abs(x - exact(first:last, :)) < 1d-7), "two columns")
    call resolvent_solve(solver, b(:, 2), x(:, 1))
    call expect(all(abs(x(:, 1) - exact(first:last, 2)) < 1d-7), "one column")
    call resolvent_destroy(solver)
    call resolvent_destroy(matrix)
    call test_empty_arrays(context, first, last)
    call resolvent_destroy(context)
  end subroutine

  subroutine stop_at_once(iterate, data, stat)
    type(resolvent_iterate), intent(in) :: iterate
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    stat = merge(RESOLVENT_STOP, 1, iterate%iteration == 0 .and. storage_size(data) > 0)
  end subroutine

  ! The matrix is diag(1, 2, ...). On the first rank, each expression, section and grid here is empty.
  subroutine test_empty_arrays(context, first, last)
    type(resolvent_context), intent(in) :: context
    integer, intent(in) :: first, last
    type(resolvent_matrix) :: matrix
    type(resolvent_solver) :: solver
    type(resolvent_report) :: report, reports(2)
    integer, allocatable :: rows(:)
    double precision, allocatable :: d(:), grid(:, :), x(:, :)
    integer :: n, i, stat
    n = last - first + 1
    allocate (rows(n), d(n), grid(n / 2, 2), x(n, 2))
    rows(:) = [(i, i = first, last)]
    d(:) = rows
    call resolvent_create_coo(matrix, context, n, rows + 0, rows, 2 * d)
    call resolvent_set_values(matrix, d / 1)
    call resolvent_create(solver, matrix, "-ksp_type cg -pc_type jacobi")
    call resolvent_solve(solver, 3 * d, x(:, 1))
    call expect(all(abs(x(:, 1) - 3) < 1d-12), "an expression")
    call resolvent_solve(solver, d(merge(1, 5, n > 0):n), grid, report=report)
    call expect(all(abs(grid - 1) < 1d-12), "a grid that is split along its first dimension")
    call resolvent_solve(solver, spread(2 * d, 2, 2), x, reports=reports)
    call expect(all(abs(x - 2) < 1d-12), "two vectors")

    if (n == 0) call resolvent_set_monitor(solver, stop_at_once)
    call resolvent_solve(solver, d, grid, report=report, stat=stat)
    call expect(stat == RESOLVENT_NOT_CONVERGED .and. report%reason == RESOLVENT_REASON_INTERRUPTED, "one rank's stop")
    call resolvent_destroy(solver)
    call resolvent_destroy(matrix)
  end subroutine

end module

program ranks_test
  use mpi, only: world_handle => MPI_COMM_WORLD, null_handle => MPI_COMM_NULL
  use on_ranks
  use resolvent_mpi
  implicit none
  type(resolvent_context) :: context, local
  integer :: stat

  call resolvent_create_mpi(context, world_handle, stat=stat)
  call expect_failure(stat, "between MPI_Init and MPI_Finalize")
  call MPI_Init()
  call resolvent_create_mpi(context, null_handle, stat=stat)
  call expect_failure(stat, "MPI_COMM_NULL")

  call resolvent_create_mpi(context, MPI_COMM_WORLD)
  call test_on(context)
  call resolvent_create_mpi(context, world_handle, RESOLVENT_DEVICE_CPU, "staged")
  call test_on(context)
  call resolvent_create(local, RESOLVENT_DEVICE_SIMULATED)
  call resolvent_join_mpi(context, MPI_COMM_WORLD, local, "gpu_aware")
  call test_on(context)
  call resolvent_join_mpi(context, world_handle, local)
  call test_on(context)
  call resolvent_destroy(local)
  call MPI_Finalize()
  print "(a)", "PASSED"
end program
