! What a program holds, and the records through which C reaches the program's procedures.

  use, intrinsic :: iso_c_binding
  use resolvent_c
  implicit none

  ! Each handle is C's, so a program in both languages can pass it on. Assignment copies only the handle.
  type :: resolvent_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: resolvent_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: resolvent_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! The program's procedures for y = A x and its adjoint, and the functions through which C calls them.
  type :: resolvent_operator
    type(c_funptr) :: apply = c_null_funptr, adjoint = c_null_funptr
    type(c_funptr) :: apply_from_c = c_null_funptr, adjoint_from_c = c_null_funptr
    class(*), pointer :: data => null()
    integer(c_int) :: scalar_type = 0, memory = RESOLVENT_MEMORY_HOST
  end type

  ! C's user pointer is the address of one of these. A monitor's procedure stands in `apply`.
  type :: callback
    type(resolvent_operator) :: procedures
    character(:), allocatable :: place  ! A solver has one callback for each.
    integer :: no_data = 0
    type(callback), pointer :: next => null()
  end type

  type :: resolvent_solver
    type(c_ptr) :: handle = c_null_ptr
    type(callback), pointer, private :: callbacks => null()
  end type

contains

  function new_callback(place, procedures) result(record)
    character(*), intent(in) :: place
    type(resolvent_operator), intent(in) :: procedures
    type(callback), pointer :: record
    allocate (record)
    record%place = place
    record%procedures = procedures
    if (.not. associated(procedures%data)) record%procedures%data => record%no_data
  end function

  type(c_operator) function c_operator_of(record)
    type(callback), pointer, intent(in) :: record
    c_operator_of = c_operator(record%procedures%apply_from_c, record%procedures%adjoint_from_c, c_loc(record), &
        record%procedures%memory)
  end function

  ! If C took the record, it replaces the solver's earlier one for that place. Otherwise it is freed.
  subroutine keep_callback(solver, record, status)
    type(resolvent_solver), intent(inout) :: solver
    type(callback), pointer, intent(inout) :: record
    integer(c_int), intent(in) :: status
    type(callback), pointer :: before, earlier
    if (status /= RESOLVENT_SUCCESS) then
      deallocate (record)
      return
    end if
    record%next => solver%callbacks
    solver%callbacks => record
    before => record
    do while (associated(before%next))
      earlier => before%next
      if (earlier%place == record%place) then
        before%next => earlier%next
        deallocate (earlier)
        return
      end if
      before => earlier
    end do
  end subroutine

  subroutine free_callbacks(solver)
    type(resolvent_solver), intent(inout) :: solver
    type(callback), pointer :: first
    do while (associated(solver%callbacks))
      first => solver%callbacks
      solver%callbacks => first%next
      deallocate (first)
    end do
  end subroutine
