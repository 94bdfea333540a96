! Arrays on a real GPU, which the host must never read, and the user's stream.
module on_gpu
  use, intrinsic :: iso_c_binding
  use expectations
  implicit none

  integer(c_int), parameter :: in_any_direction = 4, non_blocking = 1
  integer, parameter :: n = 4
  integer(c_size_t), parameter :: bytes = 8 * n

  interface
    integer(c_int) function cuda_malloc(address, size) bind(c, name="cudaMalloc")
      import
      type(c_ptr), intent(out) :: address
      integer(c_size_t), value :: size
    end function

    integer(c_int) function cuda_copy(to, from, size, direction, stream) bind(c, name="cudaMemcpyAsync")
      import
      type(c_ptr), value :: to, from, stream
      integer(c_size_t), value :: size
      integer(c_int), value :: direction
    end function

    integer(c_int) function cuda_create_stream(stream, flags) bind(c, name="cudaStreamCreateWithFlags")
      import
      type(c_ptr), intent(out) :: stream
      integer(c_int), value :: flags
    end function

    integer(c_int) function cuda_wait(stream) bind(c, name="cudaStreamSynchronize")
      import
      type(c_ptr), value :: stream
    end function
  end interface

  type(c_ptr) :: stream

contains

  function uploaded(values) result(array)
    real(c_double), target, intent(in) :: values(n)
    real(c_double), pointer :: array(:)
    type(c_ptr) :: address
    call expect(cuda_malloc(address, bytes) == 0, "an allocation")
    call expect(cuda_copy(address, c_loc(values), bytes, in_any_direction, stream) == 0, "an upload")
    call c_f_pointer(address, array, [n])
  end function

  integer function copied(to, from)
    real(c_double), target :: to(:)
    real(c_double), target, intent(in) :: from(:)
    copied = cuda_copy(c_loc(to), c_loc(from), bytes, in_any_direction, stream)
  end function

  subroutine identity(x, y, data, stat)
    real(c_double), intent(in) :: x(:)
    real(c_double), intent(out) :: y(:)
    class(*), intent(inout) :: data
    integer, intent(out) :: stat
    stat = copied(y, x)
    select type (data)
    type is (integer)
      data = data + 1
    end select
  end subroutine

end module

program gpu_test
  use on_gpu
  implicit none
  type(resolvent_context) :: context
  type(resolvent_matrix) :: matrix
  type(resolvent_solver) :: solver
  real(c_double), pointer :: values(:), b(:), x(:)
  real(c_double), target :: found(n) = 1
  integer, target :: calls = 0
  integer :: stat

  call resolvent_create(context, RESOLVENT_DEVICE_GPU, stat=stat)
  if (stat /= RESOLVENT_SUCCESS) then
    print "(2a)", "SKIPPED: ", resolvent_last_error()
    stop
  end if
  call resolvent_destroy(context)
  call expect(cuda_create_stream(stream, non_blocking) == 0, "a stream")
  call resolvent_create(context, RESOLVENT_DEVICE_GPU, stream=stream)
  call resolvent_create_coo(matrix, context, n, [1, 2, 3, 4], [1, 2, 3, 4], found)
  call resolvent_create(solver, matrix)
  call resolvent_set_preconditioner(solver, &
      resolvent_double_operator(identity, data=calls, memory=RESOLVENT_MEMORY_DEVICE))

  values => uploaded([1d0, 2d0, 4d0, 8d0])
  b => uploaded([8d0, 8d0, 8d0, 8d0])
  x => uploaded(found)
  call resolvent_set_values(matrix, values, RESOLVENT_MEMORY_DEVICE)
  call resolvent_solve(solver, b, x, memory=RESOLVENT_MEMORY_DEVICE)
  call expect(copied(found, x) == 0, "a download")
  call expect(cuda_wait(stream) == 0, "its end")
  call expect(all(abs(found - [8, 4, 2, 1]) < 1d-6) .and. calls > 0, "a solve on the GPU")
  call resolvent_solve(solver, b, x, stat=stat)
  call expect_failure(stat, "a pointer given as host memory is on the GPU")
  call resolvent_destroy(solver)
  call resolvent_destroy(matrix)
  call resolvent_destroy(context)
  print "(a)", "PASSED"
end program
