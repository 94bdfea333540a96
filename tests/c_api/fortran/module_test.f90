! Calls every procedure of the module `resolvent`, but those with C's arguments, which tests/package has.

module tests_in_float
  use, intrinsic :: iso_c_binding
  use expectations, operator_of => resolvent_float_operator
  implicit real(c_float) (a-z)
  parameter (phase = 1)
  include "typed_tests.inc"
end module

module tests_in_double
  use, intrinsic :: iso_c_binding
  use expectations, operator_of => resolvent_double_operator
  implicit real(c_double) (a-z)
  parameter (phase = 1)
  include "typed_tests.inc"
end module

module tests_in_complex_float
  use, intrinsic :: iso_c_binding
  use expectations, operator_of => resolvent_complex_float_operator
  implicit complex(c_float_complex) (a-z)
  parameter (phase = (0, 1))
  include "typed_tests.inc"
end module

module tests_in_complex_double
  use, intrinsic :: iso_c_binding
  use expectations, operator_of => resolvent_complex_double_operator
  implicit complex(c_double_complex) (a-z)
  parameter (phase = (0, 1))
  include "typed_tests.inc"
end module

module untyped_tests
  use, intrinsic :: iso_c_binding
  use expectations
  implicit none

  type :: history
    integer :: calls = 0, last_column = 0, stop_at = -1, answer = 6
    logical :: has_true_residuals = .true.
  end type

  type(resolvent_context) :: context
  type(resolvent_matrix) :: matrix
  type(resolvent_solver) :: solver
  double precision :: b(3, 2) = 1, x(3, 2) = 0
  integer :: stat

contains

  subroutine run()
    call resolvent_create(context, RESOLVENT_DEVICE_CPU, gpu=0, stream=c_null_ptr)
    call resolvent_create_csr(matrix, context, [1, 2, 3, 4], [1, 2, 3], [1d0, 2d0, 4d0])
    call resolvent_create(solver, matrix, "-ksp_type cg -pc_type none   ")
    call test_information()
    call test_components()
    call test_wide_integers()
    call test_monitor_and_tolerances()
    call test_wrong_arrays(b)
    call test_wrong_hints()
    call resolvent_destroy(context)
    call resolvent_destroy(matrix)
    call resolvent_destroy(solver)
    call test_destroyed_objects()
  end subroutine

  subroutine test_information()
    type(resolvent_info) :: info
    character(:), allocatable :: view
    call expect(index(resolvent_version(), ".") > 1, "the version")
    call resolvent_get_info(context, info)
    call expect(info%device == RESOLVENT_DEVICE_CPU .and. info%ranks == 1, "a context's information")
    call resolvent_get_info(matrix, info)
    call expect(info%entries == 3 .and. info%scalar_type == RESOLVENT_DOUBLE, "a matrix's")
    call resolvent_get_info(solver, info)
    call expect(info%rows == 3 .and. info%rows_before == 0, "a solver's")
    call resolvent_set_up(solver)
    call resolvent_get_view(solver, view)
    call expect(index(view, "cg") > 0, "the view")
    call resolvent_agree(context, "  ")
    call resolvent_agree(context, "no mesh", stat)
    call expect_failure(stat, "no mesh")
  end subroutine

  subroutine test_components()
    type :: node
      integer :: number
      double precision :: load, u
    end type
    type(node) :: nodes(3)
    nodes = [node(1, 3, 0), node(2, 4, 0), node(3, 4, 0)]
    call resolvent_solve(solver, nodes%load, nodes%u)
    call expect(all(abs(nodes%u - [3, 2, 1]) < 1d-9) .and. all(nodes%number == [1, 2, 3]), "components as vectors")
  end subroutine

  subroutine test_wide_integers()
    integer(c_int64_t), parameter :: n = 2, swapped(2) = [2, 1]
    type(resolvent_matrix) :: wide
    double precision :: y(2)
    call resolvent_create_csr(wide, context, [1, 2, 3], swapped, [2d0, 3d0])
    call resolvent_multiply(wide, [1d0, 10d0], y)
    call expect(all(abs(y - [20, 3]) < 1d-14), "narrow offsets with wide columns")
    call resolvent_destroy(wide)
    call resolvent_create_coo(wide, context, n, swapped, swapped + 1, [2d0, 3d0], cols=n + 1)
    call resolvent_multiply(wide, [1d0, 10d0, 100d0], y)
    call expect(all(abs(y - [30, 200]) < 1d-14), "wide sizes")
    call resolvent_destroy(wide)
  end subroutine

  subroutine watch(iterate, data, stat)
    type(resolvent_iterate), intent(in) :: iterate
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    stat = 1
    select type (data)
    type is (history)
      data%calls = data%calls + 1
      data%last_column = max(data%last_column, int(iterate%column))
      if (.not. abs(iterate%true_relative_residual - iterate%relative_residual) < 1d-9) &
          data%has_true_residuals = .false.
      stat = merge(data%answer, 0, iterate%iteration == data%stop_at)
    end select
  end subroutine

  subroutine test_monitor_and_tolerances()
    type(history), target :: seen
    type(resolvent_report) :: reports(2)
    call resolvent_set_monitor(solver, watch, seen, RESOLVENT_RESIDUALS_RECOMPUTED)
    call resolvent_solve(solver, b, x, reports=reports)
    call expect(seen%calls == sum(reports%iterations + 1) .and. seen%last_column == 2, "a monitor's calls")
    call expect(seen%has_true_residuals, "its residuals")
    seen%stop_at = 1
    call resolvent_solve(solver, b, x, stat=stat)
    call expect_failure(stat, "the monitor's callback returned 6", RESOLVENT_CALLBACK_FAILED)
    seen%answer = RESOLVENT_STOP
    call resolvent_solve(solver, b(:, 1), x(:, 1), report=reports(1), stat=stat)
    call expect_failure(stat, "stopped on request", RESOLVENT_NOT_CONVERGED)
    call expect(reports(1)%reason == RESOLVENT_REASON_INTERRUPTED .and. all(abs(x(:, 1) - 3d0 / 7) < 1d-14), &
        "the first iterate of CG")
    call resolvent_set_monitor(solver)

    call resolvent_set_tolerances(solver, max_iterations=1)
    call resolvent_set_tolerances(solver, relative=1d-10, absolute=0d0)
    call resolvent_solve(solver, b, x, reports=reports, stat=stat)
    call expect(stat == RESOLVENT_NOT_CONVERGED .and. all(reports%iterations == 1), "a limit that is kept")
  end subroutine

  subroutine create_of_assumed_size(made, indices, values)
    type(resolvent_matrix), intent(out) :: made
    integer, intent(in) :: indices(*)
    double precision, intent(in) :: values(*)
    call resolvent_create_coo(made, context, 2, indices, indices, values, stat=stat)
  end subroutine

  subroutine test_wrong_arrays(of_assumed_size)
    double precision, intent(in) :: of_assumed_size(3, *)
    type(resolvent_matrix) :: refused
    type(resolvent_report) :: report, reports(3)
    double precision, pointer :: unreadable(:)
    real :: single(3)
    integer :: before
    single = 1
    call resolvent_solve(solver, b(:2, 1), x(:, 1), report=report, stat=stat)
    call expect_failure(stat, "resolvent_solve: b has the shape (2), but a vector has 3 entries")
    call expect(report%reason == RESOLVENT_REASON_ERROR, "the report of a refusal")
    call resolvent_solve(solver, b, x(:, 1), stat=stat)
    call expect_failure(stat, "b has 2 vectors, but x has 1")
    call resolvent_solve(solver, transpose(b), x, stat=stat)
    call expect_failure(stat, "b has the shape (2, 3)")
    call resolvent_solve(solver, of_assumed_size, x, stat=stat)
    call expect_failure(stat, "b has an assumed size")
    ! gfortran gives this section the extents -3 and -1, whose product is a vector's length.
    before = -1
    call resolvent_solve(solver, b(3:before, 2:before + 1), x(:, 1), stat=stat)
    call expect_failure(stat, "b has the shape (0, 0)")
    call create_of_assumed_size(refused, [1, 2], [1d0, 1d0])
    call expect_failure(stat, "row_indices has an assumed size")
    call resolvent_solve(solver, b, x, report=report, stat=stat)
    call expect_failure(stat, "give `reports`")
    call resolvent_solve(solver, b, x, reports=reports, stat=stat)
    call expect_failure(stat, "reports has 3 elements")
    call resolvent_solve(solver, 2 * single, single, stat=stat)
    call expect_failure(stat, "b is real(c_float), but the matrix is real(c_double)")
    call resolvent_solve(solver, b(3:1:-1, :), x, memory=RESOLVENT_MEMORY_DEVICE, stat=stat)
    call expect_failure(stat, "b must be contiguous")
    ! No one may read a device's array on the host, and nothing can be read at this address.
    call c_f_pointer(transfer(16_c_intptr_t, c_null_ptr), unreadable, [3])
    call resolvent_solve(solver, unreadable, x(:, 1), memory=RESOLVENT_MEMORY_DEVICE, stat=stat)
    call expect_failure(stat, "the context is on the CPU")
    call resolvent_solve(solver, b, x, form=RESOLVENT_LU, stat=stat)
    call expect_failure(stat, "form is 700")
    call resolvent_set_values(matrix, b, stat=stat)
    call expect_failure(stat, "values has the shape (3, 2), but must have 3 elements")
    call resolvent_create_csr(refused, context, [1, 2], [1], [1d0, 2d0], stat=stat)
    call expect_failure(stat, "values has the shape (2), but must have 1 elements")
    call resolvent_create_coo(refused, context, 1, [1], [1, 1], [1d0], stat=stat)
    call expect_failure(stat, "columns has the shape (2)")
    call resolvent_create_coo(refused, context, 1, [1], [0], [1d0], stat=stat)
    call expect_failure(stat, "entry 1 has the column 0")
  end subroutine

  subroutine test_wrong_hints()
    type(resolvent_operator) :: unmade
    call resolvent_set_preconditioner(solver, unmade, stat=stat)
    call expect_failure(stat, "the operator is not made")
    call resolvent_set_fields(solver, "u,p", [1, 2, 3], stat)
    call expect_failure(stat, "field(3) is 3, not from 1 to 2")
    call resolvent_set_fields(solver, "u,p", [1, 2], stat)
    call expect_failure(stat, "field has 2 elements")
    call resolvent_set_coordinates(solver, b(:, :1), stat=stat)
    call expect_failure(stat, "a column for each of 2 or 3 axes")
    call resolvent_set_discrete_gradient(solver, matrix, b(:2, :), stat=stat)
    call expect_failure(stat, "a row for each of the 3 nodes")
  end subroutine

  subroutine test_destroyed_objects()
    type(resolvent_factors) :: factors
    call resolvent_destroy(solver)
    call resolvent_solve(solver, b, x, stat=stat)
    call expect_failure(stat, "the solver was not created, or was destroyed")
    call resolvent_multiply(matrix, b, x, stat=stat)
    call expect_failure(stat, "the matrix was not created")
    call resolvent_create(solver, matrix, stat=stat)
    call expect_failure(stat, "resolvent_create: the matrix was not created, or was destroyed")
    call resolvent_factor(factors, stat)
    call expect_failure(stat, "factors is NULL")
  end subroutine

end module

program module_test
  use resolvent
  use tests_in_float, only: run_float => run
  use tests_in_double, only: run_double => run
  use tests_in_complex_float, only: run_complex_float => run
  use tests_in_complex_double, only: run_complex_double => run
  use untyped_tests, only: run, solver, b, x
  implicit none
  integer, parameter :: devices(3) = [RESOLVENT_DEVICE_CPU, RESOLVENT_DEVICE_SIMULATED, RESOLVENT_DEVICE_AUTO]
  character(20) :: argument
  integer :: k

  call get_command_argument(1, argument)
  if (argument == "without_stat") call resolvent_solve(solver, b, x)
  call run()
  do k = 1, size(devices)
    call run_float(devices(k))
    call run_double(devices(k))
    call run_complex_float(devices(k))
    call run_complex_double(devices(k))
  end do
  print "(a)", "PASSED"
end program
