! The tests' assertions.
module expectations
  use resolvent
  implicit none
contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "FAILED: " // what
  end subroutine

  ! The status is RESOLVENT_BAD_INPUT unless another is given.
  subroutine expect_failure(stat, cause, expected)
    integer, intent(in) :: stat
    character(*), intent(in) :: cause
    integer, intent(in), optional :: expected
    character(:), allocatable :: message
    integer :: status
    message = resolvent_last_error()
    status = RESOLVENT_BAD_INPUT
    if (present(expected)) status = expected
    call expect(stat == status .and. index(message, cause) > 0, "'" // cause // "' is not the cause in: " // message)
  end subroutine

end module
