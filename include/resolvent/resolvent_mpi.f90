! Contexts on several ranks, for Fortran 2018. Compile this file after resolvent.f90, with MPI's compiler, and link
! libresolvent_mpi too. resolvent_mpi.h describes the arguments. A communicator is mpi_f08's, or an integer.
module resolvent_mpi
  use mpi_f08, only: MPI_Comm
  use resolvent_checks
  implicit none
  private
  public :: resolvent_create_mpi, resolvent_join_mpi

  interface resolvent_create_mpi
    module procedure create_on_handle, create_on_communicator
  end interface

  interface resolvent_join_mpi
    module procedure join_on_handle, join_on_communicator
  end interface

  interface
    integer(c_int) function resolvent_context_create_mpi_f(communicator, device, transport, context) bind(c)
      import
      integer(c_int), value :: communicator, device
      character(kind=c_char), intent(in) :: transport(*)
      type(c_ptr), intent(out) :: context
    end function

    integer(c_int) function resolvent_context_join_mpi_f(communicator, local, transport, context) bind(c)
      import
      integer(c_int), value :: communicator
      type(c_ptr), value :: local
      character(kind=c_char), intent(in) :: transport(*)
      type(c_ptr), intent(out) :: context
    end function
  end interface

contains

  subroutine create_on_handle(context, communicator, device, transport, stat)
    type(resolvent_context), intent(out) :: context
    integer, intent(in) :: communicator
    integer, intent(in), optional :: device
    character(*), intent(in), optional :: transport
    integer, intent(out), optional :: stat
    call finish(resolvent_context_create_mpi_f(int(communicator, c_int), given_or(device, RESOLVENT_DEVICE_AUTO), &
        c_text(transport), context%handle), stat)
  end subroutine

  subroutine create_on_communicator(context, communicator, device, transport, stat)
    type(resolvent_context), intent(out) :: context
    type(MPI_Comm), intent(in) :: communicator
    integer, intent(in), optional :: device
    character(*), intent(in), optional :: transport
    integer, intent(out), optional :: stat
    call create_on_handle(context, int(communicator%MPI_VAL), device, transport, stat)
  end subroutine

  subroutine join_on_handle(context, communicator, local, transport, stat)
    type(resolvent_context), intent(out) :: context
    integer, intent(in) :: communicator
    type(resolvent_context), intent(in) :: local
    character(*), intent(in), optional :: transport
    integer, intent(out), optional :: stat
    call finish(resolvent_context_join_mpi_f(int(communicator, c_int), local%handle, c_text(transport), &
        context%handle), stat)
  end subroutine

  subroutine join_on_communicator(context, communicator, local, transport, stat)
    type(resolvent_context), intent(out) :: context
    type(MPI_Comm), intent(in) :: communicator
    type(resolvent_context), intent(in) :: local
    character(*), intent(in), optional :: transport
    integer, intent(out), optional :: stat
    call join_on_handle(context, int(communicator%MPI_VAL), local, transport, stat)
  end subroutine

end module
