! Each procedure that takes numbers, for one scalar type, against dense products. A name that is given no type here has
! that one. `phase` is i for a complex type, and 1 for a real one.

  integer, parameter :: n = 6
  type(resolvent_context) :: context
  dimension dense(n, n), exact(n, 2), b(n, 2), x(n, 2)

contains

  subroutine run(device)
    integer, intent(in) :: device
    integer :: i
    call resolvent_create(context, device)
    dense = 0
    do i = 1, n
      dense(i, i) = 5 + phase
      dense(i, modulo(i, n) + 1) = -2 * phase
      dense(modulo(i, n) + 1, i) = -1
      exact(i, :) = [i + phase, 1 - i * phase]
    end do
    call test_matrices()
    call test_solves()
    call test_callbacks(merge(RESOLVENT_MEMORY_DEVICE, RESOLVENT_MEMORY_HOST, device == RESOLVENT_DEVICE_SIMULATED))
    call test_hints()
    call test_null_spaces()
    call test_factors()
    call resolvent_destroy(context)
  end subroutine

  subroutine expect_close(found, expected, what)
    intent(in) :: found, expected
    dimension found(:, :), expected(:, :)
    character(*), intent(in) :: what
    call expect(all(abs(found - expected) < 2e-3), what)
  end subroutine

  ! Every entry, zeros too.
  type(resolvent_matrix) function matrix_of(a) result(matrix)
    intent(in) :: a
    dimension a(:, :)
    integer :: i
    call resolvent_create_coo(matrix, context, size(a, 1), spread([(i, i = 1, size(a, 1))], 2, size(a, 2)), &
        spread([(i, i = 1, size(a, 2))], 1, size(a, 1)), a, cols=size(a, 2))
  end function

  subroutine expect_solves(solver, what)
    type(resolvent_solver), intent(inout) :: solver
    character(*), intent(in) :: what
    x = 0
    call resolvent_solve(solver, matmul(dense, exact), x)
    call expect_close(x, exact, what)
    call resolvent_destroy(solver)
  end subroutine

  subroutine test_matrices()
    type(resolvent_matrix) :: matrices(5)
    integer :: offsets(n + 1), rows(n * n), columns(n * n), i, j
    dimension values(n * n)
    offsets = [(i * n + 1, i = 0, n)]
    rows = [((i, j = 1, n), i = 1, n)]
    columns = [((j, j = 1, n), i = 1, n)]
    values = [transpose(dense)]
    call resolvent_create_csr(matrices(1), context, offsets, columns, values)
    call resolvent_create_csr(matrices(2), context, int(offsets - 1, c_int64_t), columns - 1, values, index_base=0)
    call resolvent_create_csr(matrices(3), context, int(offsets, c_int64_t), int(columns, c_int64_t), values, n, n)
    call resolvent_create_coo(matrices(4), context, n, rows(n * n:1:-1), columns(n * n:1:-1), values(n * n:1:-1))
    call resolvent_create_coo(matrices(5), context, n, int([rows, rows, -1], c_int64_t), &
        int([columns, columns, 1], c_int64_t), [values / 4, 3 * values / 4, phase])
    do i = 1, 5
      call resolvent_multiply(matrices(i), exact, b)
      call expect_close(b, matmul(dense, exact), "a product")
      if (i < 4) then
        call resolvent_set_values(matrices(i), 2 * values)
        call resolvent_add_values(matrices(i), values)
        call resolvent_multiply(matrices(i), exact, b, RESOLVENT_TRANSPOSED)
        call expect_close(b, 3 * matmul(transpose(dense), exact), "a product with new values")
      end if
      call resolvent_destroy(matrices(i))
    end do
  end subroutine

  subroutine test_solves()
    type(resolvent_matrix) :: matrix
    type(resolvent_solver) :: solver
    type(resolvent_report) :: report, reports(2)
    integer :: stat
    dimension wide(2, 2 * n), grid(2, 3), grids(0:3, 0:4, 2, 2)
    matrix = matrix_of(dense)
    call resolvent_create(solver, matrix, "-ksp_type gmres -pc_type lu")
    call resolvent_set_up(solver, RESOLVENT_TRANSPOSED, count=2)
    call resolvent_solve(solver, matmul(transpose(dense), exact), x, RESOLVENT_TRANSPOSED, reports=reports)
    call expect_close(x, exact, "a transposed solve")
    call expect(all(reports%reason == RESOLVENT_REASON_CONVERGED), "its reports")

    b = matmul(dense, exact)
    wide = 0
    call resolvent_solve(solver, b(:, 2), wide(2, ::2), report=report)
    call expect(all(abs(wide(2, ::2) - exact(:, 2)) < 2e-3) .and. count(abs(wide) > 0) <= n, "a solve into a section")
    call expect(resolvent_text(report%preconditioner) == "lu", "its report")
    call resolvent_solve(solver, reshape(b(:, 1), [2, 3]), grid)
    call expect_close(grid, reshape(exact(:, 1), [2, 3]), "a grid as one vector")
    grids = 0
    call resolvent_solve(solver, reshape(b, [2, 3, 2]), grids(1:2, 1:3, :, 1))
    call expect_close(reshape(grids(1:2, 1:3, :, 1), [n, 2]), exact, "two grids inside their ghost cells")
    call resolvent_multiply(matrix, grids(1:2, 1:3, :, :1), grids(1:2, 1:3, :, 2:), stat=stat)
    call expect_failure(stat, "y has the shape (2, 3, 2, 1)")
    call resolvent_multiply(matrix, grids(1:2, 1:3, 1:1, :1), grids(1:2, 1:3, 1:1, 2:))
    call expect_close(reshape(grids(1:2, 1:3, 1, 2), [n, 1]), b(:, :1), "sections of four dimensions")
    x = 0
    call resolvent_precondition(solver, b(:, 2:1:-1), x(:, 2:1:-1))
    call expect_close(x, exact, "the preconditioner alone")
    call resolvent_destroy(solver)
    call resolvent_destroy(matrix)
  end subroutine

  subroutine product(x, y, data, stat)
    dimension x(:), y(:)
    intent(in) :: x
    intent(out) :: y
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    y = matmul(dense, x)
    stat = 0
    select type (data)
    type is (integer)
      data = data + 1
      if (data < 0) stat = 11
    end select
  end subroutine

  subroutine adjoint_product(x, y, data, stat)
    dimension x(:), y(:)
    intent(in) :: x
    intent(out) :: y
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    integer :: i
    y = [(dot_product(dense(:, i), x), i = 1, n)]
    stat = merge(0, 1, storage_size(data) > 0)
  end subroutine

  ! A preconditioner that is itself a solve.
  subroutine inner_solve(x, y, data, stat)
    dimension x(:), y(:)
    intent(in) :: x
    intent(out) :: y
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    stat = 1
    select type (data)
    type is (resolvent_solver)
      call resolvent_solve(data, x, y, stat=stat)
    end select
  end subroutine

  subroutine test_callbacks(memory)
    integer, intent(in) :: memory
    type(resolvent_matrix) :: matrix
    type(resolvent_solver) :: solver
    type(resolvent_solver), target :: inner
    type(resolvent_report) :: reports(2)
    integer, target :: calls
    integer :: stat
    matrix = matrix_of(dense)
    calls = -3
    call resolvent_create(solver, context, operator_of(product, adjoint_product, calls, memory), n)
    call resolvent_solve(solver, exact, x, stat=stat)
    call expect_failure(stat, "the operator's callback returned 11", RESOLVENT_CALLBACK_FAILED)
    calls = 0
    b = matmul(transpose(dense), exact)
    call resolvent_solve(solver, b, x, RESOLVENT_TRANSPOSED, memory)
    call expect_close(x, exact, "an operator's adjoint")

    call resolvent_create(inner, matrix, "-ksp_type preonly")
    call resolvent_set_preconditioner(solver, operator_of(product))
    call resolvent_set_preconditioner(solver, operator_of(inner_solve, data=inner))
    call resolvent_solve(solver, matmul(dense, exact), x, reports=reports)
    call expect(all(reports%iterations <= 2) .and. calls > 0, "an exact preconditioner's iterations")
    call expect_solves(solver, "a preconditioner that solves")
    call resolvent_destroy(inner)

    call resolvent_create(solver, context, operator_of(product), n, "-pc_type lu")
    call resolvent_set_preconditioner(solver, matrix)
    call expect_solves(solver, "a preconditioner matrix")
    call resolvent_destroy(matrix)
  end subroutine

  subroutine test_hints()
    type(resolvent_matrix) :: matrix, other
    type(resolvent_solver) :: solver
    integer :: i
    dimension places(n, 2)
    matrix = matrix_of(dense)
    places(:, 1) = [0, 1, 2, 2, 1, 0]
    places(:, 2) = [1, 0, 1, 2, 3, 2]
    call resolvent_create(solver, matrix, "-pc_type gamg -mat_block_size 2")
    call resolvent_set_near_null_space(solver, places)
    call resolvent_set_coordinates(solver, places(:3, :))
    call resolvent_set_reuse(solver, RESOLVENT_REUSE_REBUILD)
    call expect_solves(solver, "multigrid")

    call resolvent_create(solver, matrix, "-fieldsplit_p_pc_type lu")
    call resolvent_set_fields(solver, "u,p", [1, 1, 2, 1, 1, 2])
    other = matrix_of(dense(3::3, 3::3))
    call resolvent_set_schur_matrix(solver, other)
    call resolvent_destroy(other)
    call expect_solves(solver, "field split")

    call resolvent_create(solver, matrix, "-pc_type vpbjacobi")
    call resolvent_set_block_sizes(solver, [n])
    call resolvent_precondition(solver, matmul(dense, exact), x)
    call expect_close(x, exact, "one block")
    call resolvent_destroy(solver)

    ! The edges of a hexagon.
    b(:, 1) = 1
    call resolvent_create_coo(other, context, n, [(i, i, i = 1, n)], [(i, modulo(i, n) + 1, i = 1, n)], &
        [(-b(i, 1), b(i, 1), i = 1, n)])
    call resolvent_create(solver, matrix, "-pc_type ams")
    call resolvent_set_discrete_gradient(solver, other, places)
    call expect_solves(solver, "ams")
    call resolvent_destroy(other)
    call resolvent_destroy(matrix)
  end subroutine

  subroutine test_null_spaces()
    type(resolvent_matrix) :: matrix
    type(resolvent_solver) :: solver
    integer :: weight
    dimension a(2, 2), right(2), left(2), load(2), found(2)
    right = 1
    do weight = 1, 2
      a = reshape([1, -weight, -1, weight], [2, 2])
      left = [weight, 1]
      load = [2, -2 * weight] + left
      matrix = matrix_of(a)
      call resolvent_create(solver, matrix, "-ksp_type gmres -pc_type none")
      if (weight == 1) call resolvent_set_null_space(solver, right)
      if (weight == 2) call resolvent_set_null_spaces(solver, right, left)
      call resolvent_solve(solver, load, found)
      call expect(all(abs(found - [1, -1]) < 1e-4), "a singular system")
      call resolvent_destroy(solver)
      call resolvent_destroy(matrix)
    end do
  end subroutine

  subroutine test_factors()
    type(resolvent_matrix) :: matrix
    type(resolvent_factors) :: factors
    type(resolvent_factor_summary) :: summary
    type(resolvent_info) :: info
    real(c_double) :: logarithm
    integer :: stat
    dimension a(2, 2)
    matrix = matrix_of(dense)
    call resolvent_create(factors, matrix, RESOLVENT_LU, "-pc_factor_mat_ordering_type amd")
    call resolvent_factor(factors)
    call resolvent_solve(factors, matmul(transpose(dense), exact), x, RESOLVENT_TRANSPOSED)
    call expect_close(x, exact, "a solve by factors")
    call resolvent_get_info(factors, info)
    call expect(info%rows == n .and. info%local_cols == n, "the sizes of factors")
    call resolvent_destroy(factors)
    call resolvent_destroy(matrix)

    a = reshape([1, 2, 2, 1], [2, 2])
    matrix = matrix_of(a)
    call resolvent_create(factors, matrix, RESOLVENT_LDLT)
    call resolvent_get_summary(factors, summary)
    call expect(summary%positive == 1 .and. summary%negative == 1, "the inertia")
    call resolvent_log_determinant(factors, found_sign, logarithm)
    call expect(abs(found_sign * exp(logarithm) + 3) < 1e-5, "the determinant")
    call resolvent_destroy(factors)
    call resolvent_create(factors, matrix, RESOLVENT_CHOLESKY)
    call resolvent_factor(factors, stat)
    call expect(stat == RESOLVENT_BAD_PIVOT, "Cholesky of an indefinite matrix")
    call resolvent_destroy(factors)
    call resolvent_destroy(matrix)
  end subroutine
